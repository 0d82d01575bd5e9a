/* SPDX-License-Identifier: MIT */
#include "masked_hash.h"
#include "../../common/wipe.h"
#include "../../common/yield.h"

KF_NOINLINE void kf_masked_permute(kf_masked_sponge *sponge)
{
    KF_ROLLED
    for (unsigned round = 0; round < 24; round++) {
        KF_YIELD_IF(round % 8 == 0);
        kf_masked_theta_rho_pi(&sponge->keccak);
        kf_masked_chi_iota(&sponge->keccak, round);
    }
}

KF_NOINLINE void kf_masked_hash(kf_masked_sponge *sponge, kf_masks *masks, unsigned function,
                                const kf_shared secret[KF_SEED_WORDS], const uint8_t *rest, size_t length)
{
    kf_masked_keccak *const k = &sponge->keccak;
    kf_sponge *const block = &sponge->block;
    const size_t rate = function & 0xff;
    size_t used = 4 * KF_SEED_WORDS;
    kf_wipe(k->state, sizeof k->state); /* chi needs every word to be uniformly shared, those of the padding too */
    kf_shared_refresh(masks, k->state, 50);
    k->spare = 0;
    kf_masked_xor_words(&k->spare, kf_masks_take(masks, 1), 1);
    kf_shared_xor(k->state, secret, KF_SEED_WORDS);
    for (int is_last = 0; !is_last; used = 0) {
        const size_t step = KF_MIN(length, rate - used);
        is_last = used + step < rate;
        kf_sponge_start(block, function);
        block->used = (uint8_t)used;
        kf_sponge_fill(block, rest, step);
        if (is_last)
            kf_sponge_finish(block);
        kf_masked_xor_words(&k->state->side[0], &block->state->even, rate / 4);
        kf_masked_permute(sponge);
        rest += step, length -= step;
    }
}

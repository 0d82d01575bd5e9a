/* SPDX-License-Identifier: MIT */
#include "masks.h"
#include "../../common/declassify.h"
#include "../../common/random.h"
#include "../../common/wipe.h"
#include "../ml_kem/mod3329.h"

#define BLOCK_WORDS 16

KF_DEFINE_SCRUBBER(scrub, KF_MAX(KF_ASM_MOD3329_NTT_STACK, KF_ASM_MOD3329_PRODUCT_STACK))

KF_NOINLINE void kf_forget_share(void)
{
    scrub();
}

int kf_masks_start(kf_masks *masks, const kf_rng *rng)
{
    kf_wipe(masks->input, sizeof masks->input);
    kf_copy(masks->input, "expand 32-byte k", 16);
    masks->next = masks->end = masks->words;
    const int status = kf_random(rng, (uint8_t *)(masks->input + 4), 32);
    kf_forget_share();
    return status;
}

KF_NOINLINE const uint32_t *kf_masks_take(kf_masks *masks, size_t count)
{
    if (count > (size_t)(masks->words + sizeof masks->words / 4 - masks->next))
        masks->next = masks->end = masks->words;
    for (; (size_t)(masks->end - masks->next) < count; masks->end += BLOCK_WORDS)
        kf_masked_chacha(masks->end, masks->input);
    masks->next += count;
    return masks->next - count;
}

/* Fisher and Yates's. One word serves for four choices, whose bias is then below 2^-16. */
KF_NOINLINE void kf_masks_shuffle(kf_masks *masks, uint8_t *order, unsigned count)
{
    uint32_t word = 0;
    KF_ROLLED
    for (unsigned n = 0; n < count; n++) {
        if (n % 4 == 0)
            word = *kf_masks_take(masks, 1);
#ifdef KF_NO_SHUFFLING
        uint32_t other = n;
#else
        uint32_t other = (uint32_t)((uint64_t)word * (n + 1) >> 32);
#endif
        word *= n + 1;
        KF_DECLASSIFY_WORD(other); /* the order is independent of every secret, and changes only addresses in RAM */
        order[n] = (uint8_t)n;
        order[n] = order[other];
        order[other] = (uint8_t)n;
    }
}

void kf_shared_refresh(kf_masks *masks, kf_shared *x, size_t count)
{
    const uint32_t *const fresh = kf_masks_take(masks, count);
    for (unsigned side = 0; side < 2; side++)
        kf_masked_xor_words(&x->side[side], fresh, count);
}

void kf_shared_xor(kf_shared *x, const kf_shared *y, size_t count)
{
    for (unsigned side = 0; side < 2; side++)
        kf_masked_xor_side(&x->side[side], &y->side[side], count);
}

void kf_shared_copy(kf_shared *x, const kf_shared *y, size_t count)
{
    kf_wipe(x, count * sizeof *x);
    kf_shared_xor(x, y, count);
}

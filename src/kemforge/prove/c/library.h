/* SPDX-License-Identifier: MIT */
/* Follows each file of the library in a proof. It holds what the library's own headers cannot say. */
#include <kemforge/kem.h>

/* The user's functions are assumed to keep these. */
#define kf_user_yield_contract KF_REQUIRES(1)
#define kf_user_workspace_done_contract KF_REQUIRES(workspace != 0)
#define kf_user_keccak_f1600_contract KF_WRITES(lanes, 200)
#define kf_user_sha3_start_contract KF_WRITES(state, KF_USER_SHA3_STATE_BYTES)
#define kf_user_sha3_absorb_contract           \
    KF_WRITES(state, KF_USER_SHA3_STATE_BYTES) \
    KF_READS(in, length)
#define kf_user_sha3_squeeze_contract          \
    KF_WRITES(state, KF_USER_SHA3_STATE_BYTES) \
    KF_WRITES(out, length)
#define kf_user_sha3_end_contract KF_WRITES(state, KF_USER_SHA3_STATE_BYTES)

#ifdef KF_USER_WORKSPACE
void *kf_user_workspace(size_t bytes)
{
    return kf_any_size() ? __CPROVER_allocate(bytes, 0) : 0;
}
#endif

/* Inline assembly clears registers, and calls kf_user_yield(). */
#define kf_wipe_registers_contract KF_REQUIRES(1)
#define kf_yield_contract KF_REQUIRES(1)

/* Arguments that no clause gives a size. */
#define kf_ml_kem_reject_setup                                        \
    kf_coefficient kf_row[256 + 15];                                  \
    const size_t kf_kept = kf_any_size(), kf_few = kf_any_size() % 2; \
    __CPROVER_assume(kf_kept < 256);                                  \
    out = kf_row + kf_kept;                                           \
    full = kf_row + 256;                                              \
    kf_lane kf_block[21];                                             \
    lanes = kf_block + 18 * kf_few;                                   \
    spent = kf_block + 21;

/* A coefficient in a constant array is what the array holds. */
#define decode_as_product_setup               \
    if (KF_IS_FOLLOWED(zero.at, sizeof zero)) \
        kf_value = zero.at[kf_offset / 2];

/* What the public prototypes leave unsaid, by the ends of their names. A prepared key or a state is taken to be as the
 * library wrote it, but by the functions that check one. */
#define ROWS(key, count) KF_TAKES((key)->opaque + 1, (count)*K * KF_N, 0, KF_FIELD_MAX)
#define WROTE(at, count) KF_ENSURES(kf_result || KF_WITHIN(at, (count)*K * KF_N, 0, KF_FIELD_MAX))
#ifdef KF_ML_KEM_WORKSPACE_H
#if !defined(K) && defined(KF_HYBRID_HALVES_H)
#define K 3
#endif
#endif
#if defined(K) && defined(KF_ML_KEM_WORKSPACE_H)
#define KEPT_ROWS (KF_EXCHANGE_ROW_WORDS(K) ? K : 0)
#define prepare_pk_contract WROTE(out->opaque + 1, K + 1)
#define prepare_sk_contract WROTE(out->opaque + 1, K + 1) WROTE(out->opaque + KF_PREPARED_S(K), 1)
#define encaps_prepared_contract ROWS(pk, K + 1)
#define decaps_prepared_contract ROWS(sk, K + 1) KF_TAKES(sk->opaque + KF_PREPARED_S(K), K * KF_N, 0, KF_FIELD_MAX)
#define exchange_start_contract WROTE(state->opaque + 1, KEPT_ROWS)
#define exchange_finish_contract ROWS(state, KEPT_ROWS)
#endif

/* So is a hash under way, unless it is erased. */
#ifdef ENDLESS
#define IS_SOUND(h) \
    (h->phase == ERASED || (KF_IS_RATE(h->sponge.rate) && h->sponge.used < h->sponge.rate + (h->phase == SQUEEZING)))
#define sha3_start_contract KF_ENSURES(kf_result || IS_SOUND(((hash *)state)))
#define sha3_absorb_contract               \
    KF_REQUIRES(IS_SOUND(((hash *)state))) \
    sha3_start_contract
#define sha3_squeeze_contract sha3_absorb_contract
#endif

/* The workspace of this file's set, for the proofs of the functions that take one. */
#if defined(K) && defined(KF_ML_KEM_PREPARED_H) && !defined(KF_HYBRID_HALVES_H)
#if K == 2
#define OF_SET(name) kf_ml_kem_512_##name
#elif K == 3
#define OF_SET(name) kf_ml_kem_768_##name
#else
#define OF_SET(name) kf_ml_kem_1024_##name
#endif

kf_ml_kem_workspace kf_opened;

void kf_proof_open(void)
{
    OF_SET(room) room;
    kf_opened = *OF_SET(open)(&room);
    kf_opened.vector = 0, kf_opened.row = 0;
}

#define SAME(member) (w->member == kf_opened.member)
int kf_proof_is_open(const kf_ml_kem_workspace *w)
{
    return SAME(k) & SAME(eta1) & SAME(du) & SAME(dv) & SAME(sample_cbd_eta1) & SAME(compress_du) & SAME(compress_dv) &
#ifndef KF_SMALL
           SAME(multiply_k) &
#endif
           SAME(decompress_du) & SAME(subtract_dv);
}
#endif

/* SPDX-License-Identifier: MIT */
/* Rows times the vector (see workspace.inc), in little stack: the vector stays encoded, and a row is used as it is
 * squeezed. */

#define COMPARED 64                    /* coefficients of a ciphertext that are compared at once */
#define STEP 16                        /* coefficients that are multiplied at once */
#define DECODED (Q_BITS % 2 ? 32 : 16) /* and those that fill whole words */

typedef struct {
    kf_lane seed[4];
    uint8_t m[32];
    element sum;
    uint8_t vector[K * POLY_BYTES];
} workspace;

static KF_INLINE ring_element *vector_slot(workspace *w, unsigned j)
{
    (void)j;
    return &w->sum.f;
}

static KF_INLINE void keep_in_vector(workspace *w, unsigned j, const ntt_element *f_hat)
{
    byte_encode(w->vector + j * POLY_BYTES, f_hat, KF_TIMES_ONE);
}

static KF_INLINE void encode_vector(uint8_t *out, const workspace *w)
{
    kf_copy(out, w->vector, sizeof w->vector);
}

/* MultiplyNTTs (algorithm 11) for STEP coefficients of a row, from `at` on. The weight is for the row's first entry:
 * the others add to the sum. */
static KF_NOINLINE void multiply_step(workspace *w, const kf_coefficient *row, unsigned at, int32_t weight)
{
    KF_COEFFICIENTS(DECODED) decoded;
    const unsigned skipped = at % DECODED / STEP * STEP;
    RING(unpack)(decoded.at, w->vector + (at - skipped) / 8 * Q_BITS, DECODED);
    RING(piece)
    (w->sum.f_hat.at + at % KF_N, row, decoded.at + skipped, RING(gammas) + at % KF_N / 4,
     at < KF_N ? weight : KF_PLANTARD_R);
}

static KF_NOINLINE void times_encoded(workspace *w, const uint8_t *row)
{
    KF_COEFFICIENTS(4 * STEP) decoded;
    KF_ROLLED
    for (unsigned at = 0; at < K * KF_N; at += STEP) {
        if (at % (4 * STEP) == 0)
            kf_decode_anywhere(RING(unpack), Q_BITS, decoded.at, row + at / 8 * Q_BITS, 4 * STEP);
        multiply_step(w, decoded.at + at % (4 * STEP), at, REPLACE_SUM);
    }
}

/* SampleNTT (algorithm 7) of each entry, STEP coefficients at a time. */
static KF_NOINLINE void times_matrix(workspace *w, const uint8_t *rho, unsigned i, int which, int32_t weight)
{
    kf_lane state[25];
    union {
        kf_coefficient at[2 * STEP];
        kf_word pairs[STEP];
    } sampled;
    KF_ROLLED
    for (unsigned at = 0; at < K * KF_N;) {
        const unsigned j = at / KF_N;
        kf_seed_lanes(state, rho);
        kf_shake_of_seed(state, state, which == TRANSPOSE ? matrix_suffix(j, i) : matrix_suffix(i, j),
                         KF_SHAKE128_RATE);
        const kf_lane *lanes = state;
        kf_coefficient *end = sampled.at;
        do {
            for (; end < sampled.at + STEP; lanes += KF_GROUP_LANES) {
                if (lanes == state + KF_SHAKE128_RATE / 8) {
                    kf_keccak_permute(state);
                    lanes = state;
                }
                end = KEEP_CANDIDATES(end, sampled.at + STEP, lanes, lanes + KF_GROUP_LANES);
            }
            multiply_step(w, sampled.at, at, weight);
            end -= STEP;
            kf_word *const p = sampled.pairs; /* what was sampled beyond this step starts the next */
            p[0] = p[8], p[1] = p[9], p[2] = p[10], p[3] = p[11];
            p[4] = p[12], p[5] = p[13], p[6] = p[14], p[7] = p[15];
        } while ((at += STEP) % KF_N);
    }
}

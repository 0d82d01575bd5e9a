/* SPDX-License-Identifier: MIT */
/* Rows times the vector (see workspace.inc), for speed: a row is made whole, so that each sum stays in registers. */

#define COMPARED KF_N /* coefficients of a ciphertext that are compared at once */

typedef struct {
    kf_lane seed[4], rho[4];
    uint8_t m[32];
    element sum, vector[K], row[K];
    kf_coefficient overrun[KF_OVERRUN]; /* of sample_ntt() */
} workspace;

static KF_INLINE ring_element *vector_slot(workspace *w, unsigned j)
{
    return &w->vector[j].f;
}

static KF_INLINE void keep_in_vector(workspace *w, unsigned j, const ntt_element *f_hat)
{
    (void)w, (void)j, (void)f_hat; /* it is in its place already */
}

static KF_INLINE void encode_vector(uint8_t *out, const workspace *w)
{
    KF_ROLLED
    for (unsigned j = 0; j < K; j++)
        byte_encode(out + j * POLY_BYTES, &w->vector[j].f_hat, KF_TIMES_ONE);
}

/* MultiplyNTTs (algorithm 11), summed over a row. */
static KF_INLINE void multiply_ntts(workspace *w, const ntt_element *row, int32_t weight)
{
    RING_SIZED(row, K)
    (w->sum.f_hat.at, (const kf_coefficient *)row, (const kf_coefficient *)w->vector, RING(gammas), weight);
}

static KF_INLINE void times_elements(workspace *w, const ntt_element *row)
{
    multiply_ntts(w, row, REPLACE_SUM);
}

static KF_INLINE void times_encoded(workspace *w, const uint8_t *row)
{
    KF_ROLLED
    for (unsigned j = 0; j < K; j++)
        kf_decode_anywhere(RING(unpack), Q_BITS, w->row[j].f_hat.at, row + j * POLY_BYTES, KF_N);
    times_elements(w, (ntt_element *)w->row);
}

static KF_NOINLINE void times_matrix(workspace *w, const uint8_t *rho, unsigned i, int which, int32_t weight)
{
    if (i == 0)
        kf_seed_lanes(w->rho, rho);
    KF_ROLLED
    for (unsigned j = 0; j < K; j++)
        sample_ntt(&w->row[j].f_hat, w->rho, which == TRANSPOSE ? matrix_suffix(j, i) : matrix_suffix(i, j));
    multiply_ntts(w, (ntt_element *)w->row, weight);
}

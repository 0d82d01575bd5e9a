/* Rows times the secret vector, for speed: a row is made whole, so that each sum stays in registers. */

#define PIECE KF_N /* coefficients of a ciphertext that are compared at once */

typedef struct {
    KF_COEFFICIENTS(K *KF_N) secret;
    KF_COEFFICIENTS(K *KF_N + KF_OVERRUN) row;
    kf_poly sum;
    kf_lane seed[4], rho[4];
    uint8_t message[32];
} workspace;

static kf_coefficient *new_secret(workspace *w, unsigned j)
{
    return w->secret.at + j * KF_N;
}

static void keep_secret(workspace *w, unsigned j)
{
    (void)w, (void)j;
}

static void times_polys(workspace *w, const kf_coefficient *row, int32_t weight)
{
    KERNEL(row, K)(w->sum.at, row, w->secret.at, RING(gammas), weight);
}

static void times_packed(workspace *w, const uint8_t *row)
{
    RING(unpack)(w->row.at, row, K * KF_N);
    times_polys(w, w->row.at, 0);
}

static void times_matrix(workspace *w, const uint8_t *rho, unsigned i, int transposed, int32_t weight)
{
    if (i == 0)
        kf_seed_lanes(w->rho, rho);
    for (unsigned j = 0; j < K; j++)
        sample_entry(w->row.at + j * KF_N, w->rho, ENTRY_SUFFIX(i, j, transposed));
    times_polys(w, w->row.at, weight);
}

#if VERSION == 1
static void times_compressed(workspace *w, const uint8_t *row)
{
    for (unsigned j = 0; j < K; j++)
        decompress_to_ntt(w->row.at + j * KF_N, row + j * 32 * DU);
    times_polys(w, w->row.at, 0);
}
#endif

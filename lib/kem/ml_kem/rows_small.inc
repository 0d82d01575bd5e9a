/* Rows times the secret vector, in little stack: the vector stays packed, and a row is used as it is squeezed. */

#define PIECE 32 /* coefficients of a ciphertext that are compared at once */
#define STEP 16  /* and of a product */

typedef struct {
    uint8_t secret[K * POLY_BYTES];
    kf_poly sum;
    kf_lane seed[4];
    union { /* the message is spent before the first row of the matrix is made */
        uint8_t message[32];
        KF_COEFFICIENTS(2 * STEP) sampled;
    } shared;
} workspace;
#define message shared.message

static kf_coefficient *new_secret(workspace *w, unsigned j)
{
    (void)j;
    return w->sum.at;
}

static void keep_secret(workspace *w, unsigned j)
{
    RING(pack)(w->secret + j * POLY_BYTES, w->sum.at, TIMES_ONE);
}

/* Adds the product of STEP coefficients of a row, from `at` on. The weight is for the row's first polynomial. */
static KF_NOINLINE void step(workspace *w, const kf_coefficient *row, unsigned at, int32_t weight)
{
    KF_COEFFICIENTS(2 * STEP) secret;
    const unsigned from = at & -KF_CODEC_STEP(Q_BITS);
    RING(unpack)(secret.at, w->secret + from * Q_BITS / 8, KF_CODEC_STEP(Q_BITS));
    RING(piece)
    (w->sum.at + at % KF_N, row, secret.at + (at - from), RING(gammas) + at % KF_N / 4, at < KF_N ? weight : UNFACTOR);
}

static inline void times_polys(workspace *w, const kf_coefficient *row, int32_t weight)
{
    for (unsigned at = 0; at < K * KF_N; at += STEP)
        step(w, row + at, at, weight);
}

static KF_NOINLINE void times_packed(workspace *w, const uint8_t *row)
{
    KF_COEFFICIENTS(2 * STEP) piece;
    KF_ROLLED
    for (unsigned at = 0; at < K * KF_N; at += 2 * STEP) {
        RING(unpack)(piece.at, row + at * Q_BITS / 8, 2 * STEP);
        step(w, piece.at, at, 0);
        step(w, piece.at + STEP, at + STEP, 0);
    }
}

static KF_NOINLINE void times_matrix(workspace *w, const uint8_t *rho, unsigned i, int transposed, int32_t weight)
{
    kf_lane state[25];
    kf_coefficient *const sampled = w->shared.sampled.at;
    KF_ROLLED
    for (unsigned at = 0; at < K * KF_N;) {
        kf_seed_lanes(state, rho);
        kf_shake_of_seed(state, state, ENTRY_SUFFIX(i, at / KF_N, transposed), KF_SHAKE128_RATE);
        const kf_lane *lanes = state;
        kf_coefficient *end = sampled;
        do {
            for (; end < sampled + STEP; lanes += KF_GROUP_LANES) {
                if (lanes == state + KF_SHAKE128_RATE / 8) {
                    kf_keccak_permute(state);
                    lanes = state;
                }
                end = REJECT(end, sampled + STEP, lanes, lanes + KF_GROUP_LANES);
            }
            step(w, sampled, at, weight);
            end -= STEP;
            kf_copy(sampled, sampled + STEP, 2 * STEP);
        } while ((at += STEP) % KF_N);
    }
}

#if VERSION == 1
static KF_NOINLINE void times_compressed(workspace *w, const uint8_t *row)
{
    kf_poly t;
    KF_ROLLED
    for (unsigned at = 0; at < K * KF_N; at += STEP) {
        if (at % KF_N == 0)
            decompress_to_ntt(t.at, row + at * DU / 8);
        step(w, t.at + at % KF_N, at, 0);
    }
}
#endif

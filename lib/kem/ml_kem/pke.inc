/* K-PKE (FIPS 203, 5), for ML-KEM and both rounds of Kyber. A set's file includes its ring's header and defines
 *   VERSION                  1 or 2 for a round of Kyber, 3 for ML-KEM
 *   K, ETA1, ETA2, DU, DV    as in the specification; round 1 compresses its public key to DU bits too
 * and the names that entry.inc needs. */
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "../../common/random.h"
#include "../../common/wipe.h"
#include "ml_kem_sample.h"

#define POLY_BYTES (32 * Q_BITS)
#define T_BYTES (K * 32 * (VERSION == 1 ? DU : Q_BITS)) /* pk = t | rho */
#define U_BYTES (K * 32 * DU)                           /* ct = u | v */
#define SK_PK(sk) ((sk) + K * POLY_BYTES)               /* sk = s | pk | H(pk) | z */
#define SK_HASH(sk) ((sk) + (BYTES(SK) - 64))
#define SK_Z(sk) ((sk) + (BYTES(SK) - 32))

#define JOINED(name, number) RING(name##number)
#define KERNEL(name, number) JOINED(name, number)

#if VERSION == 1
#define REJECT kf_ml_kem_reject_r1
#elif VERSION == 2
#define REJECT kf_ml_kem_reject_r2
#else
#define REJECT kf_ml_kem_reject
#endif

/* What follows rho for entry (i, j) of the matrix or its transpose: the column, the row, and SHAKE's padding. */
#define ENTRY_SUFFIX(i, j, transposed) (((transposed) ? (i) | (j) << 8 : (j) | (i) << 8) | 0x1f0000)

/* SampleNTT (algorithm 7). It may write KF_OVERRUN coefficients more. */
static inline void sample_entry(kf_coefficient *out, const kf_lane rho[4], uint32_t suffix)
{
    kf_lane state[25];
    const kf_coefficient *const full = out + KF_N;
    kf_shake_of_seed(state, rho, suffix, KF_SHAKE128_RATE);
    while ((out = REJECT(out, full, state, state + KF_SHAKE128_RATE / 8)) < full)
        kf_keccak_permute(state);
}

static void decompress_to_ntt(kf_coefficient *poly, const uint8_t *in)
{
    KERNEL(decompress, DU)(poly, in, KF_N);
    RING(forward)(poly, RING(forward_roots));
}

#include "noise.inc"

/* A profile gives a `workspace`, where the caller makes each polynomial of the secret vector in new_secret() and
 * then calls keep_secret(). Each times_*() sets `sum` to a row times that vector, as the product of ring.inc does.
 * Rows of the matrix must be asked for in order. */
#ifdef KF_SMALL
#include "rows_small.inc"
#else
#include "rows_speed.inc"
#endif

/* G (4.1) of `first` and then `second`. Its first half goes to `out`, and its second stays in lanes as the seed. */
static KF_NOINLINE void hash_to_seed(workspace *w, uint8_t *out, const uint8_t *first, const uint8_t *second,
                                     size_t second_bytes)
{
    kf_sponge sponge;
    kf_sponge_start(&sponge, KF_SHA3_512);
    kf_sponge_absorb(&sponge, first, 32);
    kf_sponge_absorb(&sponge, second, second_bytes);
    kf_sponge_finish(&sponge);
    kf_sponge_squeeze(&sponge, out, 32);
    kf_copy(w->seed, sponge.state + 4, sizeof w->seed);
}

static kf_coefficient *noise_to_ntt(kf_coefficient *poly, const workspace *w, unsigned nonce)
{
    noise(poly, w->seed, nonce, 0);
    RING(forward)(poly, RING(forward_roots));
    return poly;
}

/* Algorithm 13, and all of sk but z. */
static KF_NOINLINE void generate(uint8_t *pk, uint8_t *sk, const uint8_t d[32])
{
    static const uint8_t rank = K;
    workspace w;
    uint8_t *const rho = pk + T_BYTES;
    hash_to_seed(&w, rho, d, &rank, VERSION == 3);
    KF_DECLASSIFY(rho, 32); /* it is part of the public key */

    KF_ROLLED
    for (unsigned j = 0; j < K; j++) {
        RING(pack)(sk + j * POLY_BYTES, noise_to_ntt(new_secret(&w, j), &w, j), TIMES_ONE);
        keep_secret(&w, j);
    }
    KF_ROLLED
    for (unsigned i = 0; i < K; i++) {
#if VERSION == 1
        times_matrix(&w, rho, i, 0, 0);
        RING(inverse)(w.sum.at, RING(inverse_roots));
        noise(w.sum.at, w.seed, K + i, 1);
        KERNEL(compress, DU)(pk + i * 32 * DU, w.sum.at, KF_N);
#else
        noise_to_ntt(w.sum.at, &w, K + i);
        times_matrix(&w, rho, i, 0, 1);
        RING(pack)(pk + i * POLY_BYTES, w.sum.at, TIMES_UNFACTOR);
#endif
    }
    kf_copy(SK_PK(sk), pk, BYTES(PK));
    kf_hash(KF_SHA3_256, SK_HASH(sk), 32, pk, BYTES(PK));
}

/* Compresses `sum` as polynomial i of a ciphertext. Writes it to `out`, or if that is null returns the mask of its
 * differing from `expected`. */
static KF_NOINLINE uint32_t emit(const workspace *w, unsigned i, uint8_t *out, const uint8_t *expected)
{
    uint8_t piece[PIECE * DU / 8];
    const size_t bytes = PIECE * (i < K ? DU : DV) / 8;
    uint32_t differs = 0;
    KF_ROLLED
    for (size_t from = 0, at = i * 32 * DU; from < KF_N; from += PIECE, at += bytes) {
        (i < K ? KERNEL(compress, DU) : KERNEL(compress, DV))(out ? out + at : piece, w->sum.at + from, PIECE);
        if (!out)
            differs |= kf_differ(piece, expected + at, bytes);
    }
    return differs;
}

/* A key is its bytes, or if `prepared` is set the polynomials that prepare_pk() or prepare_sk() made of them. */
typedef union {
    const uint8_t *bytes;
    const kf_coefficient *polys;
} key;

/* Algorithm 14, of the message and seed in the workspace; emit() says where it goes. v comes first. */
static KF_INLINE uint32_t encrypt(workspace *w, uint8_t *out, const uint8_t *expected, key pk, int prepared)
{
    uint32_t differs = 0;
    KF_ROLLED
    for (unsigned j = 0; j < K; j++) {
        noise_to_ntt(new_secret(w, j), w, j);
        keep_secret(w, j);
    }
    KF_ROLLED
    for (unsigned n = 0; n <= K; n++) {
        const unsigned i = n ? n - 1 : K;
        if (prepared)
            times_polys(w, pk.polys + i * K * KF_N, 0);
        else if (i < K)
            times_matrix(w, pk.bytes + T_BYTES, i, 1, 0);
        else
#if VERSION == 1
            times_compressed(w, pk.bytes);
#else
            times_packed(w, pk.bytes);
#endif
        RING(inverse)(w->sum.at, RING(inverse_roots));
        noise(w->sum.at, w->seed, K + i, 1);
        if (i == K)
            RING(add1)(w->sum.at, w->message, KF_N);
        differs |= emit(w, i, out, expected);
    }
    return differs;
}

/* Algorithm 15, into the workspace's message. Compress_1 is the same for x and -x, so the sign is free. */
static KF_INLINE void decrypt(workspace *w, const uint8_t *ct, key s, int prepared)
{
    KF_ROLLED
    for (unsigned j = 0; j < K; j++) {
        decompress_to_ntt(new_secret(w, j), ct + j * 32 * DU);
        keep_secret(w, j);
    }
    if (prepared)
        times_polys(w, s.polys, 0);
    else
        times_packed(w, s.bytes);
    RING(inverse)(w->sum.at, RING(inverse_roots));
    KERNEL(subtract, DV)(w->sum.at, ct + U_BYTES, KF_N);
    RING(compress1)(w->message, w->sum.at, KF_N);
}

/* The deepest chain of calls holds the workspace and a sponge, or a piece of ciphertext. The small profile allows
 * less for frames than wipe.h does; with GCC and an FPU, where they are least, ML-KEM-512 then fits in 2 KB. */
#if !defined(KF_SMALL) || KF_FRAME_BYTES > KF_LEAST_FRAME_BYTES
#define PKE_STACK (sizeof(workspace) + 256 + KF_FRAME_BYTES)
#elif K == 2 && VERSION == 3 && KF_FPU && !defined(__clang__)
#define PKE_STACK (sizeof(workspace) + 648)
#else
#define PKE_STACK (sizeof(workspace) + (VERSION == 1 ? 888 : 776))
#endif
#define KEYPAIR_STACK PKE_STACK
#define ENCAPS_STACK PKE_STACK
#define DECAPS_STACK PKE_STACK

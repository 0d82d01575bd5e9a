/* SPDX-License-Identifier: MIT */
/* Kyber's samplers, each with the hash that feeds it. Algorithms have the numbers of their heirs in FIPS 203. */
#include "../../hash/sponge.h"
#include "kyber_sample.h"

/* What follows rho in the XOF's input for entry (i, j) of the matrix: j, then i, then SHAKE's padding. */
static KF_INLINE uint32_t matrix_suffix(unsigned i, unsigned j)
{
    return j | i << 8 | 0x1f0000;
}

/* SampleNTT (algorithm 7) of rho and a suffix. It may write KF_OVERRUN coefficients past the element. */
static inline void sample_ntt(ntt_element *a_hat, const kf_lane rho[4], uint32_t suffix)
{
    kf_lane state[25];
    kf_coefficient *out = (kf_coefficient *)a_hat;
    const kf_coefficient *const full = out + KF_N;
    kf_shake_of_seed(state, rho, suffix, KF_SHAKE128_RATE);
    while ((out = KEEP_CANDIDATES(out, full, state, state + KF_SHAKE128_RATE / 8)) < full)
        kf_keccak_permute(state);
}

#if ETA > 4
typedef uint64_t noise_bits;
#else
typedef uint32_t noise_bits;
#endif

/* ETA bytes make four coefficients, each from two fields of ETA bits. */
static void cbd_from_sponge(kf_coefficient *poly, kf_sponge *sponge, int adds)
{
    const uint32_t field = (1u << ETA) - 1;
    const noise_bits lowest = (noise_bits)(((1ull << 8 * ETA) - 1) / ((1u << ETA) - 1)); /* bit of each field */
    uint8_t piece[8 * ETA];
    const size_t length = adds ? sizeof piece : 64 * ETA;
    uint8_t *const bytes = adds ? piece : (uint8_t *)(poly + KF_N) - length; /* writing never overtakes reading */
    KF_ROLLED
    for (const kf_coefficient *end = poly + KF_N; poly < end;) {
        kf_sponge_squeeze(sponge, bytes, length);
        KF_ROLLED
        for (const uint8_t *in = bytes; in < bytes + length; in += ETA) {
            noise_bits bits = 0, ones = 0;
            for (unsigned i = ETA; i--;)
                bits = bits << 8 | in[i];
            for (unsigned i = 0; i < ETA; i++, bits >>= 1)
                ones += bits & lowest;
            for (unsigned i = 0; i < 4; i++, poly++, ones >>= 2 * ETA)
                *poly = (int16_t)((adds ? *poly : 0) + (int32_t)(ones & field) - (int32_t)(ones >> ETA & field));
        }
    }
}

static KF_NOINLINE void cbd_of_prf(kf_coefficient *poly, const kf_lane seed[4], unsigned n, int adds)
{
    kf_sponge sponge;
    kf_shake_of_seed(sponge.state, seed, n | 0x1f00, KF_SHAKE256_RATE);
    if (adds && ETA == 2) {
        kf_ml_kem_add_noise2(poly, sponge.state);
    } else if (ETA == 2) {
        kf_ml_kem_noise2(poly, sponge.state);
    } else {
        sponge.rate = KF_SHAKE256_RATE, sponge.used = 0;
        cbd_from_sponge(poly, &sponge, adds);
    }
}

/* f = SamplePolyCBD_eta(PRF_eta(seed, n)) (algorithm 8). */
static KF_INLINE ring_element *sample_poly_cbd(ring_element *f, const kf_lane seed[4], unsigned n)
{
    cbd_of_prf(f->at, seed, n, 0);
    return f;
}

/* f += SamplePolyCBD_eta(PRF_eta(seed, n)). */
static KF_INLINE void add_poly_cbd(ring_element *f, const kf_lane seed[4], unsigned n)
{
    cbd_of_prf(f->at, seed, n, 1);
}

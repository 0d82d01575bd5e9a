/* Noise: SamplePolyCBD of PRF(seed, nonce) (FIPS 203, algorithm 8). */

#if ETA1 > 4
typedef uint64_t noise_bits;
#else
typedef uint32_t noise_bits;
#endif

/* ETA1 bytes make four coefficients, each from two fields of ETA1 bits. */
static void wide_noise(kf_coefficient *poly, kf_sponge *sponge, int adds)
{
    const uint32_t field = (1u << ETA1) - 1;
    const noise_bits lowest = (noise_bits)(((1ull << 8 * ETA1) - 1) / field); /* bit of each field */
    uint8_t bytes[8 * ETA1];
    KF_ROLLED
    for (const kf_coefficient *end = poly + KF_N; poly < end;) {
        kf_sponge_squeeze(sponge, bytes, sizeof bytes);
        KF_ROLLED
        for (const uint8_t *in = bytes; in < bytes + sizeof bytes; in += ETA1) {
            noise_bits bits = 0, ones = 0;
            for (unsigned i = ETA1; i--;)
                bits = bits << 8 | in[i];
            for (unsigned i = 0; i < ETA1; i++, bits >>= 1)
                ones += bits & lowest;
            for (unsigned i = 0; i < 4; i++, poly++, ones >>= 2 * ETA1)
                *poly = (int16_t)((adds ? *poly : 0) + (int32_t)(ones & field) - (int32_t)(ones >> ETA1 & field));
        }
    }
}

/* Sets a polynomial to noise with ETA1, or adds noise with ETA2. Only those two uses exist. */
static KF_NOINLINE void noise(kf_coefficient *poly, const kf_lane seed[4], unsigned nonce, int adds)
{
    kf_sponge sponge;
    kf_shake_of_seed(sponge.state, seed, nonce | 0x1f00, KF_SHAKE256_RATE);
    if (adds && ETA2 == 2) {
        kf_ml_kem_add_noise2(poly, sponge.state);
    } else if (ETA1 == 2) {
        kf_ml_kem_noise2(poly, sponge.state);
    } else {
        sponge.rate = KF_SHAKE256_RATE, sponge.used = 0;
        wide_noise(poly, &sponge, ETA1 == ETA2 && adds);
    }
}

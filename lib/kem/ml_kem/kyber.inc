/* Kyber as submitted to rounds 1 and 2: the transform around K-PKE. */
#include "pke.inc"

/* ss = KDF(ss | H(ct)) */
static KF_NOINLINE void derive(uint8_t *ss, const uint8_t *ct)
{
    uint8_t both[64];
    kf_copy(both, ss, 32);
    kf_hash(KF_SHA3_256, both + 32, 32, ct, BYTES(CT));
    kf_hash(VERSION == 1 ? KF_SHA3_256 : KF_SHAKE256, ss, 32, both, sizeof both);
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    if (kf_random(rng, SK_Z(sk), 32)) /* d waits where z will go */
        return KF_ERROR_RNG;
    generate(pk, sk, SK_Z(sk));
    return kf_random(rng, SK_Z(sk), 32);
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    workspace w;
    if (kf_random(rng, w.message, 32))
        return KF_ERROR_RNG;
    kf_hash(KF_SHA3_256, w.message, 32, w.message, 32);
    kf_hash(KF_SHA3_256, ss, 32, pk, BYTES(PK));
    hash_to_seed(&w, ss, w.message, ss, 32);
    encrypt(&w, ct, NULL, (key){.bytes = pk}, 0);
    derive(ss, ct);
    return KF_OK;
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    workspace w;
    decrypt(&w, ct, (key){.bytes = sk}, 0);
    hash_to_seed(&w, ss, w.message, SK_HASH(sk), 32);
    kf_copy_if(encrypt(&w, NULL, ct, (key){.bytes = SK_PK(sk)}, 0), ss, SK_Z(sk), 32);
    derive(ss, ct);
    return KF_OK;
}

#include "../entry.inc"

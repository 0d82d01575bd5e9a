/* SPDX-License-Identifier: MIT */
#include "tls_hybrid.h"
#include "../../common/random.h"

KF_STATIC_ASSERT(exchange_fits, sizeof(kf_x25519_ml_kem_768_exchange) == 4 * KF_EXCHANGE_WORDS(3) + 32);

static KF_NOINLINE int draw_scalar(kf_hybrid_room *room, uint8_t point[32], uint8_t scalar[32], const kf_rng *rng)
{
    if (kf_random(rng, scalar, 32))
        return KF_ERROR_RNG;
    kf_x25519_base_in(&room->half.x25519, point, scalar);
    return KF_OK;
}

static int stored_scalar(kf_hybrid_room *room, uint8_t point[32], const uint8_t scalar[32])
{
    if (kf_has_blank(scalar, 32))
        return KF_ERROR_SECRET_KEY;
    kf_x25519_base_in(&room->half.x25519, point, scalar);
    return KF_OK;
}

/* Ends a decapsulation, given the status of ML-KEM's half. `ss` gets nothing until both halves have succeeded. */
static KF_NOINLINE int second_half(kf_hybrid_room *room, int status, uint8_t ss[64], const uint8_t *ct,
                                   const uint8_t scalar[32])
{
    if (status || kf_has_blank(scalar, 32))
        return KF_ERROR_SECRET_KEY;
    if (kf_x25519_in(&room->half.x25519, room->secrets + 32, scalar, KF_CT_POINT(ct)))
        return KF_ERROR_CIPHERTEXT;
    kf_copy(ss, room->secrets, 64);
    return KF_OK;
}

KF_NOINLINE int kf_tls_hybrid_keygen(kf_hybrid_room *room, uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    const int status = kf_ml_kem_keygen(kf_ml_kem_half(room), pk, sk, rng, NULL);
    return status ? status : draw_scalar(room, KF_PK_POINT(pk), KF_SK_SCALAR(sk), rng);
}

KF_NOINLINE int kf_tls_hybrid_encaps(kf_hybrid_room *room, uint8_t *ct, uint8_t ss[64], const uint8_t *pk,
                                     const kf_rng *rng)
{
    int status = kf_ml_kem_encaps(kf_ml_kem_half(room), ct, ss, pk, rng);
    if (!status)
        status = draw_scalar(room, KF_CT_POINT(ct), room->coins, rng);
    return status ? status : kf_x25519_in(&room->half.x25519, ss + 32, room->coins, KF_PK_POINT(pk));
}

KF_NOINLINE int kf_tls_hybrid_decaps(kf_hybrid_room *room, uint8_t ss[64], const uint8_t *ct, const uint8_t *sk)
{
    const int status = kf_ml_kem_decaps(kf_ml_kem_half(room), room->secrets, ct, sk, NULL);
    return second_half(room, status, ss, ct, KF_SK_SCALAR(sk));
}

KF_NOINLINE int kf_tls_hybrid_exchange_start(kf_hybrid_room *room, uint8_t *pk, kf_x25519_ml_kem_768_exchange *state,
                                             const kf_rng *rng)
{
    const int status = kf_ml_kem_exchange_start(kf_ml_kem_half(room), pk, state->opaque, rng);
    return status ? status : draw_scalar(room, KF_PK_POINT(pk), (uint8_t *)KF_STATE_SCALAR(state), rng);
}

KF_NOINLINE int kf_tls_hybrid_exchange_finish(kf_hybrid_room *room, uint8_t ss[64], const uint8_t *ct,
                                              const kf_x25519_ml_kem_768_exchange *state)
{
    const int status = kf_ml_kem_exchange_finish(kf_ml_kem_half(room), room->secrets, ct, state->opaque);
    return second_half(room, status, ss, ct, (const uint8_t *)KF_STATE_SCALAR(state));
}

KF_NOINLINE int kf_tls_hybrid_keygen_from_seed(kf_hybrid_room *room, uint8_t *pk, uint8_t *sk, const uint8_t seed[96])
{
    const int status = kf_ml_kem_keygen_internal(kf_ml_kem_half(room), pk, sk, seed, NULL);
    kf_copy(KF_SK_SCALAR(sk), seed + 64, 32);
    return status ? status : stored_scalar(room, KF_PK_POINT(pk), seed + 64);
}

KF_NOINLINE int kf_tls_hybrid_decaps_from_seed(kf_hybrid_key_room *room, uint8_t ss[64], const uint8_t *ct,
                                               const uint8_t seed[96])
{
    const int status = kf_ml_kem_decaps_from_seed(kf_ml_kem_half(&room->work), room->work.secrets, ct, seed, room->sk);
    return second_half(&room->work, status, ss, ct, seed + 64);
}

KF_NOINLINE int kf_tls_hybrid_pk_from_sk(kf_hybrid_room *room, uint8_t *pk, const uint8_t *sk)
{
    const int status = kf_ml_kem_ek_from_dk(kf_ml_kem_half(room), pk, sk);
    return status ? status : stored_scalar(room, KF_PK_POINT(pk), KF_SK_SCALAR(sk));
}

/* SPDX-License-Identifier: MIT */
#include "xwing.h"
#include "../../common/random.h"

KF_STATIC_ASSERT(exchange_fits, sizeof(kf_x_wing_exchange) == 4 * KF_EXCHANGE_WORDS(3) + 64);

/* The draft's expandDecapsulationKey, up to ML-KEM's KeyGen. It leaves d | z in the coins, and writes the scalar and
 * its point. `sk` may be the coins. */
static KF_NOINLINE void derive(kf_hybrid_room *room, uint8_t scalar_and_point[64], const uint8_t sk[32])
{
    kf_hasher_start(&room->half.hasher, KF_SHAKE256);
    kf_hasher_absorb(&room->half.hasher, sk, 32);
    kf_hasher_result(&room->half.hasher, room->coins, 96);
    kf_copy(scalar_and_point, room->coins + 64, 32);
    kf_x25519_base_in(&room->half.x25519, scalar_and_point + 32, scalar_and_point);
}

/* The draft's Combiner, of the two secrets and the two points. */
static KF_NOINLINE void combine(kf_hybrid_room *room, uint8_t ss[32], const uint8_t *ct, const uint8_t point[32])
{
    static const uint8_t label[6] = {'\\', '.', '/', '/', '^', '\\'};
    kf_hasher *const hasher = &room->half.hasher;
    kf_hasher_start(hasher, KF_SHA3_256);
    kf_hasher_absorb(hasher, room->secrets, 64);
    kf_hasher_absorb(hasher, KF_CT_POINT(ct), 32);
    kf_hasher_absorb(hasher, point, 32);
    kf_hasher_absorb(hasher, label, sizeof label);
    kf_hasher_result(hasher, ss, 32);
}

/* Ends a decapsulation, given the status of ML-KEM's half. The draft takes an all-zero X25519 secret like any other. */
static int second_half(kf_hybrid_room *room, int status, uint8_t ss[32], const uint8_t *ct,
                       const uint8_t scalar_and_point[64])
{
    if (status || kf_has_blank(scalar_and_point, 32) || kf_has_blank(scalar_and_point + 32, 32))
        return KF_ERROR_SECRET_KEY;
    (void)kf_x25519_in(&room->half.x25519, room->secrets + 32, scalar_and_point, KF_CT_POINT(ct));
    combine(room, ss, ct, scalar_and_point + 32);
    return KF_OK;
}

/* A generator that gives ML-KEM its part of the coins. */
static int replay(void *coins, uint8_t *out, size_t length)
{
    kf_copy(out, coins, length);
    return 0;
}

KF_NOINLINE int kf_xwing_expand(kf_hybrid_room *room, uint8_t *expanded, const uint8_t sk[32])
{
    if (kf_has_blank(sk, 32))
        return KF_ERROR_SECRET_KEY;
    derive(room, KF_SK_SCALAR(expanded), sk);
    return kf_ml_kem_keygen_internal(kf_ml_kem_half(room), KF_SK_EK(expanded), expanded, room->coins, NULL);
}

KF_NOINLINE int kf_xwing_pk_from_sk(kf_hybrid_key_room *room, uint8_t *pk, const uint8_t sk[32])
{
    const int status = kf_xwing_expand(&room->work, room->sk, sk);
    if (status)
        return status;
    kf_copy(pk, KF_SK_EK(room->sk), KF_ML_KEM_768_PK_BYTES);
    kf_copy(KF_PK_POINT(pk), KF_SK_SCALAR(room->sk) + 32, 32);
    return KF_OK;
}

KF_NOINLINE int kf_xwing_keygen(kf_hybrid_key_room *room, uint8_t *pk, uint8_t sk[32], const kf_rng *rng)
{
    return kf_random(rng, sk, 32) ? KF_ERROR_RNG : kf_xwing_pk_from_sk(room, pk, sk);
}

KF_NOINLINE int kf_xwing_encaps(kf_hybrid_room *room, uint8_t *ct, uint8_t ss[32], const uint8_t *pk, const kf_rng *rng)
{
    const kf_rng drawn = {replay, room->coins};
    const uint8_t *const scalar = room->coins + 32;
    if (kf_random(rng, room->coins, 64))
        return KF_ERROR_RNG;
    const int status = kf_ml_kem_encaps(kf_ml_kem_half(room), ct, room->secrets, pk, &drawn);
    if (status)
        return status;
    kf_x25519_base_in(&room->half.x25519, KF_CT_POINT(ct), scalar);
    (void)kf_x25519_in(&room->half.x25519, room->secrets + 32, scalar, KF_PK_POINT(pk));
    combine(room, ss, ct, KF_PK_POINT(pk));
    return KF_OK;
}

KF_NOINLINE int kf_xwing_decaps_expanded(kf_hybrid_room *room, uint8_t ss[32], const uint8_t *ct,
                                         const uint8_t *expanded)
{
    const int status = kf_ml_kem_decaps(kf_ml_kem_half(room), room->secrets, ct, expanded, NULL);
    return second_half(room, status, ss, ct, KF_SK_SCALAR(expanded));
}

KF_NOINLINE int kf_xwing_decaps(kf_hybrid_key_room *room, uint8_t ss[32], const uint8_t *ct, const uint8_t sk[32])
{
    const int status = kf_xwing_expand(&room->work, room->sk, sk);
    return status ? status : kf_xwing_decaps_expanded(&room->work, ss, ct, room->sk);
}

KF_NOINLINE int kf_xwing_exchange_start(kf_hybrid_room *room, uint8_t *pk, kf_x_wing_exchange *state, const kf_rng *rng)
{
    const kf_rng derived = {replay, room->coins};
    uint8_t *const scalar_and_point = (uint8_t *)KF_STATE_SCALAR(state);
    if (kf_random(rng, room->coins, 32))
        return KF_ERROR_RNG;
    derive(room, scalar_and_point, room->coins);
    kf_copy(KF_PK_POINT(pk), scalar_and_point + 32, 32);
    return kf_ml_kem_exchange_start(kf_ml_kem_half(room), pk, state->opaque, &derived);
}

KF_NOINLINE int kf_xwing_exchange_finish(kf_hybrid_room *room, uint8_t ss[32], const uint8_t *ct,
                                         const kf_x_wing_exchange *state)
{
    const int status = kf_ml_kem_exchange_finish(kf_ml_kem_half(room), room->secrets, ct, state->opaque);
    return second_half(room, status, ss, ct, (const uint8_t *)KF_STATE_SCALAR(state));
}

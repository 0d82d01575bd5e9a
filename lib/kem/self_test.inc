/* SPDX-License-Identifier: MIT */
/* The known-answer test of a set, for entry.inc. It runs an exchange and a rejection on fixed, public randomness, and
 * compares a checksum of every output with SELF_TEST_ANSWER, which comes from the set's model (tests/models).
 *
 * A set that works in a room (common/room.h) names its type as SELF_TEST_ROOM, and gives the three calls that work in
 * t->room. The whole test then takes one loan. */
#include "../common/yield.h"

#ifndef SELF_TEST_ROOM
#define TEST_KEYPAIR ENTRY(keypair)
#define TEST_ENCAPS ENTRY(encaps)
#define TEST_DECAPS ENTRY(decaps)
#endif

/* Marsaglia's xorshift32. It gives test data, and nothing secret. */
static int fixed_bytes(void *context, uint8_t *out, size_t length)
{
    uint32_t *const state = context;
    KF_ROLLED
    while (length--) {
        *state ^= *state << 13, *state ^= *state >> 17, *state ^= *state << 5;
        *out++ = (uint8_t)(*state >> 24);
    }
    return 0;
}

/* FNV-1a. */
static uint32_t checksum(const uint8_t *in, size_t length)
{
    uint32_t hash = 0x811c9dc5u;
    KF_ROLLED
    while (length--) {
        KF_YIELD_IF(length % 512 == 0);
        hash = (hash ^ *in++) * 0x01000193u;
    }
    return hash;
}

typedef struct {
    uint8_t sent[BYTES(SS)], received[BYTES(SS)], rejected[BYTES(SS)], pk[BYTES(PK)], sk[BYTES(SK)], ct[BYTES(CT)];
#ifdef SELF_TEST_ROOM
    SELF_TEST_ROOM room;
#endif
} test_outputs;

static KF_NOINLINE int gives_the_answer(test_outputs *t)
{
    uint32_t state = 1;
    const kf_rng rng = {fixed_bytes, &state};
    if (TEST_KEYPAIR(t->pk, t->sk, &rng) || TEST_ENCAPS(t->ct, t->sent, t->pk, &rng) ||
        TEST_DECAPS(t->received, t->ct, t->sk))
        return 0;
    t->ct[0] ^= 0x80;
    (void)TEST_DECAPS(t->rejected, t->ct, t->sk); /* an explicit rejection shows as zeros */
    return checksum((const uint8_t *)t, 3 * BYTES(SS) + BYTES(PK) + BYTES(SK) + BYTES(CT)) == SELF_TEST_ANSWER;
}

/* It stores nothing itself: GCC 12 for RISC-V may move a store above the growth of so large a frame. */
KF_ENTRY int ENTRY(self_test)(void)
{
#ifdef SELF_TEST_ROOM
    KF_BORROW(test_outputs, t);
    return leave(t, sizeof *t, !t ? KF_ERROR_WORKSPACE : gives_the_answer(t) ? KF_OK : KF_ERROR_SELF_TEST);
#else
    test_outputs t;
    return gives_the_answer(&t) ? KF_OK : KF_ERROR_SELF_TEST;
#endif
}

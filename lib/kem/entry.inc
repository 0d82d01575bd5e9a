/* SPDX-License-Identifier: MIT */
/* The three entry points of a set: refuse a blank key, run the operation, scrub its stack, and zero the outputs
 * after an error.
 *
 * The includer defines KF_NOINLINE functions `keypair`, `encaps` and `decaps` with the public prototypes, and
 *   KEYPAIR_STACK, ENCAPS_STACK, DECAPS_STACK   the arrays and the kernel of each one's deepest chain (see wipe.h)
 *   ENTRY(operation)                            its public name, such as kf_saber_##operation
 *   BYTES(object)                               the size of PK, SK, CT or SS, such as KF_SABER_##object##_BYTES
 *   SELF_TEST_ANSWER                            the checksum that self_test.inc must find
 * and, if a key has a short part in its middle or a part that does not look random (see blank.h),
 *   BLANK_PK(pk), BLANK_SK(sk)                  whether any part of it is blank
 * `decaps` writes nothing to `ss` but its final value. Any other, read during the call or after a reset, could tell
 * an attacker what a rejected ciphertext decrypts to. */
#include "../common/blank.h"
#include "../common/wipe.h"

#ifndef BLANK_PK
#define BLANK_PK(pk) kf_has_blank(pk, BYTES(PK))
#endif
#ifndef BLANK_SK
#define BLANK_SK(sk) kf_has_blank(sk, BYTES(SK))
#endif

KF_DEFINE_SCRUBBER(scrub_keypair, KEYPAIR_STACK + KF_VECTOR_FRAME_BYTES)
KF_DEFINE_SCRUBBER(scrub_encaps, ENCAPS_STACK + KF_VECTOR_FRAME_BYTES)
KF_DEFINE_SCRUBBER(scrub_decaps, DECAPS_STACK + KF_VECTOR_FRAME_BYTES)

KF_ENTRY int ENTRY(keypair)(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    const int status = keypair(pk, sk, rng);
    if (status) {
        kf_wipe(pk, BYTES(PK));
        kf_wipe(sk, BYTES(SK));
    }
    scrub_keypair();
    return status;
}

KF_ENTRY int ENTRY(encaps)(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    const int status = BLANK_PK(pk) ? KF_ERROR_PUBLIC_KEY : encaps(ct, ss, pk, rng);
    if (status) {
        kf_wipe(ct, BYTES(CT));
        kf_wipe(ss, BYTES(SS));
    }
    scrub_encaps();
    return status;
}

KF_ENTRY int ENTRY(decaps)(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    const int status = BLANK_SK(sk) ? KF_ERROR_SECRET_KEY : decaps(ss, ct, sk);
    if (status)
        kf_wipe(ss, BYTES(SS));
    scrub_decaps();
    return status;
}

#include "self_test.inc"

/* SPDX-License-Identifier: MIT */
/* What K-PKE works in. Each of its algorithms makes one vector (s, y or u) and multiplies rows by it, so the matrix is
 * never whole in memory. A set's file defines K, ETA, DU and DV as the specification does, and the names that
 * entry.inc needs. Its round gives the ring, KEEP_CANDIDATES and T_BYTES. */
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "../../common/random.h"
#include "../../common/wipe.h"
#include "elements.inc"
#include "sample.inc"

#define U_BYTES (K * 32 * DU)             /* ct = u | v, and pk = t | rho */
#define SK_PK(sk) ((sk) + K * POLY_BYTES) /* sk = s | pk | H(pk) | z */
#define SK_HASH(sk) ((sk) + (BYTES(SK) - 64))
#define SK_Z(sk) ((sk) + (BYTES(SK) - 32))

enum { REPLACE_SUM, ADD_TO_SUM }; /* the weight that a product gives to the old sum */
enum { MATRIX, TRANSPOSE };

/* A profile chooses how the vector is held. It gives a `workspace` with the members
 *   sum    an `element`, which receives each product
 *   seed   sigma or r, as lanes
 *   m      the message
 * and these functions:
 *   vector_slot(w, j)                      where to make entry j of the vector
 *   keep_in_vector(w, j, f_hat)            takes that entry, once it is transformed
 *   encode_vector(out, w)                  ByteEncode_12 of the vector
 *   times_encoded(w, bytes)                sum = ByteDecode_12(bytes) . vector
 *   times_matrix(w, rho, i, which, weight) sum = (row i of A_hat or its transpose) . vector + weight sum, from i = 0 */
#ifdef KF_SMALL
#include "rows_small.inc"
#else
#include "rows_speed.inc"
#endif

/* (out, w->seed) = G(first | second). */
static KF_NOINLINE void hash_g(workspace *w, uint8_t out[32], const uint8_t first[32], const uint8_t *second,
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

/* out = H(in). */
static KF_INLINE void hash_h(uint8_t out[32], const uint8_t *in, size_t length)
{
    kf_hash(KF_SHA3_256, out, 32, in, length);
}

/* Makes the vector s_hat (algorithm 13, lines 8 to 11 and 16) or y_hat (algorithm 14, lines 9 to 12 and 18). */
static void sample_vector(workspace *w)
{
    KF_ROLLED
    for (unsigned j = 0; j < K; j++)
        keep_in_vector(w, j, ntt(sample_poly_cbd(vector_slot(w, j), w->seed, j)));
}

#ifndef ROW_STACK
#define ROW_STACK 0
#endif

/* The deepest chain holds the workspace, and then a sponge, an encoded polynomial, or what a row needs. */
#define CODING_STACK (POLY_BYTES + RING_STACK(CODEC))
#define ARITHMETIC_STACK (ROW_STACK + KF_MAX(RING_STACK(NTT), RING_STACK(PRODUCT)))
#define PKE_STACK (sizeof(workspace) + KF_MAX(KF_HASH_STACK, KF_MAX(CODING_STACK, ARITHMETIC_STACK)))
#define KEYPAIR_STACK PKE_STACK
#define ENCAPS_STACK PKE_STACK
#define DECAPS_STACK PKE_STACK

/* SPDX-License-Identifier: MIT */
/* X25519MLKEM768, TLS 1.3's group 0x11ec (RFC 10024). sk = dk | scalar, and ss is the two secrets.
 * Each function is the one of <kemforge/x25519_ml_kem_768.h>, in a room. */
#ifndef KF_HYBRID_TLS_HYBRID_H
#define KF_HYBRID_TLS_HYBRID_H

#include <kemforge/x25519_ml_kem_768.h>
#include "halves.h"

int kf_tls_hybrid_keygen(kf_hybrid_room *room, uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_tls_hybrid_encaps(kf_hybrid_room *room, uint8_t *ct, uint8_t ss[64], const uint8_t *pk, const kf_rng *rng);
int kf_tls_hybrid_decaps(kf_hybrid_room *room, uint8_t ss[64], const uint8_t *ct, const uint8_t *sk);
int kf_tls_hybrid_exchange_start(kf_hybrid_room *room, uint8_t *pk, kf_x25519_ml_kem_768_exchange *state,
                                 const kf_rng *rng);
int kf_tls_hybrid_exchange_finish(kf_hybrid_room *room, uint8_t ss[64], const uint8_t *ct,
                                  const kf_x25519_ml_kem_768_exchange *state);
int kf_tls_hybrid_keygen_from_seed(kf_hybrid_room *room, uint8_t *pk, uint8_t *sk, const uint8_t seed[96]);
int kf_tls_hybrid_decaps_from_seed(kf_hybrid_key_room *room, uint8_t ss[64], const uint8_t *ct, const uint8_t seed[96]);
int kf_tls_hybrid_pk_from_sk(kf_hybrid_room *room, uint8_t *pk, const uint8_t *sk);

#endif

/* SPDX-License-Identifier: MIT */
/* X-Wing (draft-connolly-cfrg-xwing-kem). sk is a seed, which expands to dk | scalar | the scalar's point.
 * Each function is the one of <kemforge/x_wing.h>, in a room. */
#ifndef KF_HYBRID_XWING_H
#define KF_HYBRID_XWING_H

#include <kemforge/x_wing.h>
#include "halves.h"

int kf_xwing_keygen(kf_hybrid_key_room *room, uint8_t *pk, uint8_t sk[32], const kf_rng *rng);
int kf_xwing_encaps(kf_hybrid_room *room, uint8_t *ct, uint8_t ss[32], const uint8_t *pk, const kf_rng *rng);
int kf_xwing_decaps(kf_hybrid_key_room *room, uint8_t ss[32], const uint8_t *ct, const uint8_t sk[32]);
int kf_xwing_exchange_start(kf_hybrid_room *room, uint8_t *pk, kf_x_wing_exchange *state, const kf_rng *rng);
int kf_xwing_exchange_finish(kf_hybrid_room *room, uint8_t ss[32], const uint8_t *ct, const kf_x_wing_exchange *state);
int kf_xwing_pk_from_sk(kf_hybrid_key_room *room, uint8_t *pk, const uint8_t sk[32]);
int kf_xwing_expand(kf_hybrid_room *room, uint8_t *expanded, const uint8_t sk[32]);
int kf_xwing_decaps_expanded(kf_hybrid_room *room, uint8_t ss[32], const uint8_t *ct, const uint8_t *expanded);

#endif

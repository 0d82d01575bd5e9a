/* SPDX-License-Identifier: MIT */
/* What FrodoKEM's matrix needs of four Keccak states side by side. These exist only under KF_FOUR_WAYS. */
#ifndef KF_KEM_FRODO_X4_H
#define KF_KEM_FRODO_X4_H

#include "../../arch/guards/frodo_x4.h"
#include "../../hash/keccak_x4.h"

void kf_swap_states_x4(kf_lane_x4 a[25], kf_lane_x4 b[25]);

/* The bytes of a block of SHAKE128 from each state. The rows are word-aligned. */
void kf_rows_of_states_x4(uint8_t rows[KF_WAYS][KF_SHAKE128_RATE], const kf_lane_x4 state[25]);

#endif

/* SPDX-License-Identifier: MIT */
#include "frodo_x4.h"

#if KF_FOUR_WAYS && !KF_ASM_FRODO_X4

void kf_swap_states_x4(kf_lane_x4 a[25], kf_lane_x4 b[25])
{
    for (unsigned i = 0; i < 25; i++) {
        const kf_lane_x4 held = a[i];
        a[i] = b[i], b[i] = held;
    }
}

void kf_rows_of_states_x4(uint8_t rows[KF_WAYS][KF_SHAKE128_RATE], const kf_lane_x4 state[25])
{
    for (unsigned way = 0; way < KF_WAYS; way++) {
        for (unsigned i = 0; i < KF_SHAKE128_RATE / 8; i++) {
            const kf_lane lane = {state[i].even[way], state[i].odd[way]};
            kf_keccak_extract(rows[way] + 8 * i, &lane, 1);
        }
    }
}

#endif

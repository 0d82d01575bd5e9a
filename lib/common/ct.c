/* SPDX-License-Identifier: MIT */
#include "ct.h"
#include "bytes.h"

uint32_t kf_differ(const uint8_t *a, const uint8_t *b, size_t length)
{
    uint32_t seen = 0;
    if (kf_has_words(a) && kf_has_words(b)) {
        KF_INVARIANT(KF_ADVANCES(a, length) && KF_ADVANCES(b, length), length, a, b, seen);
        KF_ROLLED
        for (; length >= 16; length -= 16, a += 16, b += 16) {
            seen |= (kf_load_word(a) ^ kf_load_word(b)) | (kf_load_word(a + 4) ^ kf_load_word(b + 4));
            seen |= (kf_load_word(a + 8) ^ kf_load_word(b + 8)) | (kf_load_word(a + 12) ^ kf_load_word(b + 12));
            seen = kf_opaque(seen);
        }
    }
    KF_INVARIANT(KF_ADVANCES(a, length) && KF_ADVANCES(b, length), length, a, b, seen);
    KF_ROLLED
    while (length--)
        seen = kf_opaque(seen | (uint32_t)(*a++ ^ *b++));
    return kf_mask_nonzero(seen);
}

void kf_select_bytes(uint8_t *out, uint32_t mask, const uint8_t *if_set, const uint8_t *if_clear, size_t length)
{
    KF_INVARIANT(i <= length, i, KF_ALL_OF(out));
    KF_ROLLED
    for (size_t i = 0; i < length; i++)
        out[i] = (uint8_t)kf_opaque(kf_select(mask, if_set[i], if_clear[i]));
}

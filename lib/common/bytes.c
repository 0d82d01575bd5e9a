/* SPDX-License-Identifier: MIT */
#include "bytes.h"

#define COPYING KF_INVARIANT(KF_ADVANCES(to, length) && KF_ADVANCES(from, length), length, to, from, KF_ALL_OF(out))

/* kf_opaque keeps these loops from becoming a call to memcpy, which the firmware may not have. */
void kf_copy(void *out, const void *in, size_t length)
{
    uint8_t *to = out;
    const uint8_t *from = in;
    if (kf_has_words(to) && kf_has_words(from)) {
        COPYING;
        KF_ROLLED
        for (; length >= 16; length -= 16, to += 16, from += 16) {
            const uint32_t a = kf_load_word(from), b = kf_load_word(from + 4);
            const uint32_t c = kf_load_word(from + 8), d = kf_load_word(from + 12);
            kf_store_word(to, kf_opaque(a)), kf_store_word(to + 4, b);
            kf_store_word(to + 8, c), kf_store_word(to + 12, d);
        }
    }
    COPYING;
    KF_ROLLED
    while (length--)
        *to++ = (uint8_t)kf_opaque(*from++);
}

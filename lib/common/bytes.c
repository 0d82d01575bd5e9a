#include "bytes.h"
#include "ct.h"

/* kf_opaque keeps these loops from becoming a call to memcpy, which the firmware may not have. */
void kf_copy(void *out, const void *in, size_t length)
{
    uint8_t *to = out;
    const uint8_t *from = in;
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
        for (; length >= 8; length -= 8, to += 8, from += 8) {
            const uint32_t low = ((const kf_word *)from)[0], high = ((const kf_word *)from)[1];
            ((kf_word *)to)[0] = kf_opaque(low);
            ((kf_word *)to)[1] = high;
        }
    }
    while (length--)
        *to++ = (uint8_t)kf_opaque(*from++);
}

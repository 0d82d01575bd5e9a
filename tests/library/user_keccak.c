/* Keccak-f[1600] straight from FIPS 202, 3.2, standing in for a user's hardware. */
#include <kemforge/kem.h>

static uint64_t rotate(uint64_t lane, unsigned by)
{
    return lane << by % 64 | lane >> (64 - by % 64) % 64;
}

void kf_user_keccak_f1600(uint64_t a[25])
{
    unsigned lfsr = 1;
    for (int round = 0; round < 24; round++) {
        uint64_t c[5], b[25];
        for (int x = 0; x < 5; x++)
            c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
        for (int i = 0; i < 25; i++)
            a[i] ^= c[(i + 4) % 5] ^ rotate(c[(i + 1) % 5], 1);
        b[0] = a[0];
        for (unsigned t = 0, x = 1, y = 0; t < 24; t++) {
            const unsigned next = (2 * x + 3 * y) % 5;
            b[y + 5 * next] = rotate(a[x + 5 * y], (t + 1) * (t + 2) / 2);
            x = y, y = next;
        }
        for (int row = 0; row < 25; row += 5)
            for (int x = 0; x < 5; x++)
                a[row + x] = b[row + x] ^ (~b[row + (x + 1) % 5] & b[row + (x + 2) % 5]);
        for (int j = 0; j < 7; j++, lfsr = lfsr << 1 ^ (lfsr >> 7) * 0x171)
            a[0] ^= (uint64_t)(lfsr & 1) << ((1 << j) - 1);
    }
}

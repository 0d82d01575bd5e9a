/* Runs ML-KEM on a list of records, which `records` holds, while SysTick's handler spoils the vector registers.
 * A record is a letter and its fields: K seed pk sk, E pk m ct ss, or D sk ct ss. A zero ends the list. */
#include "common/compiler.h"

#define WORD(address) (*(volatile uint32_t *)(uintptr_t)kf_opaque(address))
#define SYST_CSR 0xe000e010u
#define SYST_RVR 0xe000e014u
#define VTOR 0xe000ed08u
#define VECTORS 0x20000000u
#define TICKS 0x20000100u

extern const uint8_t records[];

static void tick(void)
{
    __asm__ volatile("vmov.i8 q0, #1\n vmov.i8 q1, #2\n vmov.i8 q2, #3\n vmov.i8 q3, #4\n vpnot"
                     :
                     :
                     : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7");
    WORD(SYST_RVR) = 20 + ++WORD(TICKS) % 199;
}

/* The generator gives the record's next bytes. */
static int fill(void *context, uint8_t *out, size_t length)
{
    for (const uint8_t **at = context; length--;)
        *out++ = (uint8_t)kf_opaque(*(*at)++);
    return 0;
}

static uint32_t differs(const uint8_t **at, const uint8_t *found, size_t length)
{
    uint32_t seen = 0;
    while (length--)
        seen |= kf_opaque(*(*at)++ ^ *found++);
    return seen;
}

int check(void);
int check(void)
{
    uint8_t pk[BYTES(PK)], sk[BYTES(SK)], ct[BYTES(CT)], ss[BYTES(SS)];
    const uint8_t *at = records;
    const kf_rng rng = {fill, &at};
    WORD(VECTORS + 4 * 15) = (uint32_t)(uintptr_t)tick, WORD(VTOR) = VECTORS;
    WORD(TICKS) = 0, WORD(SYST_RVR) = 5, WORD(SYST_CSR) = 7;
    int bad = ENTRY(self_test)();
    while (!bad && *at) {
        const uint8_t kind = *at++, *const key = at;
        if (kind == 'K') {
            bad = ENTRY(keypair)(pk, sk, &rng) || differs(&at, pk, sizeof pk) || differs(&at, sk, sizeof sk);
        } else if (kind == 'E') {
            at += sizeof pk;
            bad = ENTRY(encaps)(ct, ss, key, &rng) || differs(&at, ct, sizeof ct) || differs(&at, ss, sizeof ss);
        } else {
            at += sizeof sk + sizeof ct;
            bad = ENTRY(decaps)(ss, key + sizeof sk, key) || differs(&at, ss, sizeof ss);
        }
    }
    WORD(SYST_CSR) = 0;
    return bad || WORD(TICKS) < 100;
}

/* Under frequent SysTick interrupts, an operation must leave nothing in the dead stack that looks like its data. */
#include "common/compiler.h"

#define DEAD_WORDS 8192
#define WORD(address) (*(volatile uint32_t *)(uintptr_t)kf_opaque(address))
#define SYST_CSR 0xe000e010u
#define SYST_RVR 0xe000e014u
#define VTOR 0xe000ed08u
#define VECTORS 0x20000000u
#define XPSR_FIXED 0x01e001ffu /* the bits that are the same in any saved xPSR */
#define TICKS 0x20000100u

typedef struct {
    uint8_t pk[BYTES(PK)], sk[BYTES(SK)], ct[BYTES(CT)], ss[BYTES(SS)];
    uint32_t state;
} memory;

static int fill(void *context, uint8_t *out, size_t length)
{
    for (uint32_t *state = context; length--;)
        *out++ = (uint8_t)((*state = *state * 1664525 + 1013904223) >> 24);
    return 0;
}

/* Like most handlers, it saves some of the interrupted code's registers beside those that the core saves. */
static void tick(void)
{
    __asm__ volatile("" ::: "r4", "r5", "r6");
    WORD(TICKS)++;
}

/* Whether a word is a small number, an address, a saved xPSR, or a constant of this file. */
static KF_INLINE int is_plain(uint32_t word)
{
    return word + 0x40000 < 0x80000 || word - 0x20000000 <= 0x40000 || (word & XPSR_FIXED) == 0x01000000 ||
           word == XPSR_FIXED || word >> 16 == SYST_CSR >> 16;
}

/* Out of line, so that no tick can save the constants of the search that follows. */
static KF_NOINLINE void stop_ticks(void)
{
    WORD(SYST_CSR) = 0;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

static KF_NOINLINE int leaves_data(int operation, memory *m, uint32_t period)
{
    const kf_rng rng = {fill, &m->state};
    volatile uint32_t *sp;
    __asm__ volatile("mov %0, sp" : "=r"(sp));
    for (int i = 1; i <= DEAD_WORDS; i++)
        sp[-i] = 0;
    WORD(TICKS) = 0, WORD(SYST_RVR) = period, WORD(SYST_CSR) = 7;
    int bad = operation == 0   ? ENTRY(keypair)(m->pk, m->sk, &rng)
              : operation == 1 ? ENTRY(encaps)(m->ct, m->ss, m->pk, &rng)
                               : ENTRY(decaps)(m->ss, m->ct, m->sk);
    stop_ticks();
    for (int i = 1; i <= DEAD_WORDS; i++)
        bad |= !is_plain(sp[-i]);
    return bad || WORD(TICKS) < 100;
}

int check(void);
int check(void)
{
    memory m;
    m.state = 1;
    WORD(VECTORS + 4 * 15) = (uint32_t)(uintptr_t)tick, WORD(VTOR) = VECTORS;
    for (uint32_t period = 6; period < 60; period += period / 2)
        for (int operation = 0; operation < 3; operation++)
            if (leaves_data(operation, &m, period))
                return 1;
    return 0;
}

/* Keeps two of the registers that it was called with in a global, as a switch of tasks would keep them all. */
#include <kemforge/kem.h>

volatile uintptr_t saved_context[2];

void kf_user_yield(void)
{
    uintptr_t first = 0, second = 0;
#if defined(__thumb__)
    __asm__ volatile("mov %0, r5\n mov %1, r10" : "=l"(first), "=l"(second));
#elif defined(__riscv)
    __asm__ volatile("mv %0, s1\n mv %1, s2" : "=r"(first), "=r"(second));
#endif
    saved_context[0] = first, saved_context[1] = second;
}

/* A lender with one buffer. It traps if a loan is nested or comes back unwiped, and hands out memory that is dirty. */
#include <kemforge/kem.h>

static uint64_t memory[2560];
static size_t lent;
uint32_t largest_loan, lending_mode; /* 1 refuses, and 2 lends a misaligned address */

void *kf_user_workspace(size_t bytes)
{
    if (lent || bytes + 4 > sizeof memory)
        __builtin_trap();
    if (lending_mode == 1)
        return NULL;
    for (size_t i = 0; i < (bytes + 7) / 8; i++)
        ((volatile uint64_t *)memory)[i] = 0xa5a5a5a5a5a5a5a5;
    lent = bytes;
    largest_loan = bytes > largest_loan ? (uint32_t)bytes : largest_loan;
    return (uint8_t *)memory + (lending_mode == 2 ? 4 : 0);
}

void kf_user_workspace_done(void *workspace)
{
    uint32_t seen = !lent;
    for (size_t i = 0; i < lent / 4; i++)
        seen |= ((volatile uint32_t *)workspace)[i];
    if (seen)
        __builtin_trap();
    lent = 0;
}

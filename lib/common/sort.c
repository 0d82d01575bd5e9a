#include "sort.h"
#include "ct.h"

/* Puts the smaller word in *low. Bit 31 of `borrow` is the borrow out of b - a. */
static inline void exchange(uint32_t *low, uint32_t *high)
{
    const uint32_t a = *low, b = *high, differ = a ^ b, difference = b - a;
    const uint32_t borrow = difference ^ (differ & (difference ^ a));
    const uint32_t swap = differ & kf_mask_negative(borrow);
    *low = a ^ swap;
    *high = b ^ swap;
}

/* Exchanges words i and i + distance, for every i in alternate runs of `run` indices from `first` on. */
static void exchange_runs(uint32_t *words, size_t count, size_t first, size_t run, size_t distance)
{
    for (size_t i = first; i + distance < count; i++, i += (i ^ first) & run)
        exchange(words + i, words + i + distance);
}

/* Batcher's merge exchange (Knuth, vol. 3, algorithm 5.2.2M). */
void kf_sort(uint32_t *words, size_t count)
{
    size_t top = 1;
    while (2 * top < count)
        top *= 2;
    for (size_t run = top; run; run /= 2) {
        exchange_runs(words, count, 0, run, run);
        for (size_t span = top; span > run; span /= 2)
            exchange_runs(words, count, run, run, span - run);
    }
}

#include "leakage.h"

#include <stdlib.h>

/* Adds the distances between one class's words and those at b, which moves by `step` with each eight. */
static void add_distances(uint32_t *sum, uint32_t *squares, const uint32_t *a, const uint32_t *b, unsigned step)
{
    for (unsigned t = 0; t < HALF; t++) {
        const uint32_t distance = (uint32_t)__builtin_popcount(a[t] ^ b[t / 8 * step + t % 8]);
        *sum += distance, *squares += distance * distance;
    }
}

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#include <immintrin.h>

/* The weight of each pair of bytes, from a table of nibbles. */
__attribute__((target("avx2"))) static inline __m256i half_weights(const uint32_t *a, const uint32_t *b)
{
    const __m256i table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i x = _mm256_loadu_si256((const __m256i *)a) ^ _mm256_loadu_si256((const __m256i *)b);
    const __m256i low = x & _mm256_set1_epi8(15), high = _mm256_srli_epi16(x, 4) & _mm256_set1_epi8(15);
    const __m256i bytes = _mm256_add_epi8(_mm256_shuffle_epi8(table, low), _mm256_shuffle_epi8(table, high));
    return _mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1));
}

__attribute__((target("avx2"))) static void add_distances_avx2(uint32_t *sum, uint32_t *squares, const uint32_t *a,
                                                               const uint32_t *b, unsigned step)
{
    __m256i sums = _mm256_setzero_si256(), squared = sums;
    for (const uint32_t *end = a + HALF; a < end; a += 16, b += 2 * step) {
        const __m256i halves = _mm256_packus_epi16(half_weights(a, b), half_weights(a + 8, b + step));
        const __m256i distances = _mm256_maddubs_epi16(halves, _mm256_set1_epi8(1));
        sums = _mm256_add_epi16(sums, distances);
        squared = _mm256_add_epi32(squared, _mm256_madd_epi16(distances, distances));
    }
    __m256i both = _mm256_hadd_epi32(_mm256_madd_epi16(sums, _mm256_set1_epi16(1)), squared);
    both = _mm256_hadd_epi32(both, both);
    const __m128i totals = _mm_add_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
    *sum += (uint32_t)_mm_extract_epi32(totals, 0), *squares += (uint32_t)_mm_extract_epi32(totals, 1);
}
#define ADD_DISTANCES (__builtin_cpu_supports("avx2") ? add_distances_avx2 : add_distances)
#else
#define ADD_DISTANCES add_distances
#endif

bool kfsim_add_point(struct sums *s, uint32_t address, enum element element, struct cell a, struct cell b)
{
    if (s->taken == s->known) {
        if (s->known == s->room &&
            !(s->samples = realloc(s->samples, (s->room = 2 * s->room + 4096) * sizeof *s->samples)))
            abort();
        s->samples[s->known++] = (struct sample){.address = address, .element = element};
    }
    struct sample *const sample = &s->samples[s->taken++];
    const struct cell other = a.all ? b : a;
    const uint32_t x = other.one, eight[8] = {x, x, x, x, x, x, x, x}, *const words = (a.all ? a : b).all->values;
    for (unsigned n = 0; n < 2; n++)
        ADD_DISTANCES(&sample->sums[n], &sample->squares[n], words + n * HALF,
                      other.all ? other.all->values + n * HALF : eight, other.all ? 8 : 0);
    return sample->address == address && sample->element == element;
}

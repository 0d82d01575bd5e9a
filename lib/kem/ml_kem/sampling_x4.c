/* SPDX-License-Identifier: MIT */
/* Hashing and sampling with four states, which are permuted together.
 *
 * Whenever a result is wanted and not ready, step() gives each idle way a job and runs one block of them all. The long
 * hash, H or J, comes first, because its blocks must follow one another. Then come the noise and the entries of the
 * matrix, in the order in which they were expected. An entry that needs a fourth block simply keeps its way for longer.
 * Which job runs when depends only on the matrix, which is public. */
#include "sampling.h"

#if KF_FOUR_WAYS

#define RATE KF_SHAKE256_RATE /* of H, J and the PRF */

enum { IDLE, LONG_HASH, G, NOISE, ENTRY };

/* Where entry e of the matrix and the PRF's output for noise n wait. Both are rings in w->row. */
static KF_INLINE kf_coefficient *entry_place(kf_ml_kem_workspace *w, unsigned e)
{
    const unsigned held = KF_HELD_ROWS(w->k) * w->k; /* at least half of them */
    return w->row + (e < held ? e : e - held) * KF_N;
}

static KF_INLINE kf_lane *noise_place(kf_ml_kem_workspace *w, unsigned n)
{
    return (kf_lane *)(w->row + KF_HELD_ROWS(w->k) * w->k * KF_N) + n % KF_WAYS * 8 * w->eta1;
}

static KF_INLINE unsigned noise_lanes(const kf_ml_kem_workspace *w, unsigned n)
{
    return 8 * (n < w->sampler.with_eta1 ? w->eta1 : 2u);
}

/* The long hash moves to the hasher, so that it holds no way while it waits for more of its input. */
static KF_NOINLINE void rest_long_hash(kf_ml_kem_sampler *s)
{
    if (s->hash_way < KF_WAYS) {
        kf_keccak_x4_get(s->hasher.state, &s->x4, s->hash_way, 25);
        s->job[s->hash_way] = IDLE, s->hash_way = KF_WAYS;
    }
}

static KF_INLINE void consume(kf_ml_kem_sampler *s, size_t length)
{
    s->input += length, s->ready -= length, s->unread -= length;
}

static KF_INLINE unsigned idle_way(const kf_ml_kem_sampler *s)
{
    unsigned way = 0;
    while (way < KF_WAYS && s->job[way] != IDLE)
        way++;
    return way;
}

/* A whole block goes straight to the way of the one before it. Any other passes through the hasher. */
static KF_INLINE void start_long_block(kf_ml_kem_sampler *s)
{
    const size_t length = KF_MIN(s->ready, (size_t)(RATE - s->hasher.used));
    if (s->hash_way < KF_WAYS && length == RATE && !KF_MISALIGNED(s->input)) {
        kf_keccak_x4_absorb(s->x4.state, s->hash_way, s->input);
        consume(s, RATE);
        return;
    }
    rest_long_hash(s);
    const int is_last = s->hasher.used + length < RATE;
    const unsigned way = idle_way(s);
    if (!s->input || (is_last && length < s->unread) || way == KF_WAYS)
        return;
    kf_sponge_fill(&s->hasher, s->input, length);
    consume(s, length);
    if (is_last)
        kf_sponge_finish(&s->hasher), s->input = NULL;
    s->hasher.used = 0;
    kf_keccak_x4_put(&s->x4, way, s->hasher.state);
    s->job[way] = LONG_HASH, s->hash_way = (uint8_t)way;
}

static KF_INLINE int start_noise(kf_ml_kem_sampler *s, unsigned way)
{
    kf_ml_kem_queue *const noise = &s->noise;
    if (noise->started == noise->count || noise->started == noise->collected + KF_WAYS)
        return 0;
    const unsigned n = noise->started++;
    kf_keccak_x4_seed(&s->x4, way, s->noise_seed.lanes, n | 0x1fu << 8, RATE);
    s->job[way] = NOISE, s->number[way] = (uint8_t)n, s->filled[way] = 0;
    return 1;
}

/* Entry j of row i. That of A_hat[i, j] is SHAKE128(rho | j | i). */
static KF_INLINE int start_entry(kf_ml_kem_workspace *w, unsigned way)
{
    kf_ml_kem_sampler *const s = &w->sampler;
    const unsigned k = w->k;
    kf_ml_kem_queue *const entries = &s->entries;
    if (entries->started == entries->count || entries->started == entries->collected + KF_HELD_ROWS(k) * k)
        return 0;
    const unsigned e = entries->started++, i = e / k, j = e % k;
    const uint32_t suffix = (s->transposed ? i | j << 8 : j | i << 8) | 0x1fu << 16;
    kf_keccak_x4_seed(&s->x4, way, s->rho.lanes, suffix, KF_SHAKE128_RATE);
    s->job[way] = ENTRY, s->number[way] = (uint8_t)e, s->filled[way] = 0;
    return 1;
}

static KF_NOINLINE void start_sample(kf_ml_kem_workspace *w, unsigned way)
{
    if (!(w->sampler.noise_first && start_noise(&w->sampler, way)) && !start_entry(w, way))
        start_noise(&w->sampler, way);
}

/* Takes the last block of the PRF, and frees its way if that is all. */
static KF_NOINLINE void harvest_noise(kf_ml_kem_workspace *w, unsigned way)
{
    kf_ml_kem_sampler *const s = &w->sampler;
    const unsigned n = s->number[way], filled = s->filled[way], wanted = noise_lanes(w, n);
    const unsigned lanes = KF_MIN(wanted - filled, RATE / 8u);
    s->filled[way] = (uint16_t)(filled + lanes);
    if (filled + lanes == wanted)
        s->noise.done |= 1u << n, s->job[way] = IDLE;
    kf_keccak_x4_get(noise_place(w, n) + filled, &s->x4, way, lanes);
}

static KF_NOINLINE void step(kf_ml_kem_workspace *w)
{
    kf_ml_kem_sampler *const s = &w->sampler;
    unsigned busy = 0, last = 0;
    kf_coefficient *entries[KF_WAYS];
    int samples = 0;
    KF_YIELD();
    if (s->expects_hash)
        start_long_block(s);
    KF_WRITTEN_OUT
    for (unsigned way = 0; way < KF_WAYS; way++) {
        if (s->job[way] == IDLE)
            start_sample(w, way);
        entries[way] = NULL;
        if (s->job[way] == ENTRY)
            entries[way] = entry_place(w, s->number[way]), samples = 1;
        if (s->job[way] != IDLE)
            busy++, last = way;
    }
    if (busy > 1)
        kf_keccak_x4_permute(&s->x4);
    else
        kf_keccak_x4_permute_one(&s->x4, last);
    if (samples)
        kf_ml_kem_reject_x4(entries, s->filled, &s->x4);
    KF_WRITTEN_OUT
    for (unsigned way = 0; way < KF_WAYS; way++) {
        if (s->job[way] == ENTRY && s->filled[way] == KF_N)
            s->entries.done |= 1u << s->number[way], s->job[way] = IDLE;
        else if (s->job[way] == NOISE)
            harvest_noise(w, way);
    }
}

/* Runs until the next `count` jobs of a queue are done. Their places may be taken again from the next step on. */
static KF_NOINLINE void collect(kf_ml_kem_workspace *w, kf_ml_kem_queue *queue, unsigned count)
{
    const uint32_t wanted = ((1u << count) - 1) << queue->collected;
    while (~queue->done & wanted)
        step(w);
    queue->collected = (uint8_t)(queue->collected + count);
}

static KF_INLINE void expect(kf_ml_kem_queue *queue, unsigned count)
{
    queue->count = (uint8_t)count, queue->started = queue->collected = 0, queue->done = 0;
}

void kf_ml_kem_start_sampling(kf_ml_kem_workspace *w)
{
    kf_ml_kem_sampler *const s = &w->sampler;
    for (unsigned way = 0; way < KF_WAYS; way++)
        s->job[way] = IDLE, s->number[way] = 0, s->filled[way] = 0;
    expect(&s->noise, 0);
    expect(&s->entries, 0);
    s->input = NULL, s->ready = s->unread = 0;
    s->expects_hash = s->noise_first = s->hasher.used = 0;
    s->hash_way = KF_WAYS;
}

static void expect_long_hash(kf_ml_kem_sampler *s, unsigned function, const uint8_t *input, size_t length)
{
    kf_sponge_start(&s->hasher, function);
    s->input = input, s->unread = length, s->expects_hash = 1;
}

/* Whether no sample is under way or waiting. A hash then has nothing to share its permutations with. */
static KF_INLINE int has_no_samples(const kf_ml_kem_sampler *s)
{
    return s->noise.done == (1u << s->noise.count) - 1 && s->entries.done == (1u << s->entries.count) - 1;
}

static void collect_long_hash(kf_ml_kem_workspace *w, uint8_t out[32])
{
    kf_ml_kem_sampler *const s = &w->sampler;
    while (s->input && !has_no_samples(s))
        step(w);
    rest_long_hash(s);
    if (s->input) {
        kf_sponge_absorb(&s->hasher, s->input, s->unread);
        kf_sponge_finish(&s->hasher);
    }
    kf_sponge_squeeze(&s->hasher, out, 32);
    s->input = NULL, s->expects_hash = 0;
}

void kf_ml_kem_expect_h(kf_ml_kem_workspace *w, const uint8_t *ek, size_t ready)
{
    kf_ml_kem_sampler *const s = &w->sampler;
    if (!s->expects_hash)
        expect_long_hash(s, KF_SHA3_256, ek, KF_EK_BYTES(w->k));
    s->ready = ready - (KF_EK_BYTES(w->k) - s->unread);
}

void kf_ml_kem_expect_j(kf_ml_kem_workspace *w, const uint8_t z[32], const uint8_t *c)
{
    kf_ml_kem_sampler *const s = &w->sampler;
    expect_long_hash(s, KF_SHAKE256, c, KF_C_BYTES(w));
    kf_sponge_absorb(&s->hasher, z, 32);
    s->ready = s->unread;
}

void kf_ml_kem_expect_noise(kf_ml_kem_workspace *w, unsigned with_eta1, unsigned count)
{
    kf_ml_kem_sampler *const s = &w->sampler;
    expect(&s->noise, count);
    s->with_eta1 = (uint8_t)with_eta1, s->noise_first = s->entries.collected == s->entries.count;
}

void kf_ml_kem_expect_matrix(kf_ml_kem_workspace *w, const uint8_t rho[32], int which)
{
    kf_ml_kem_sampler *const s = &w->sampler;
    expect(&s->entries, (unsigned)w->k * w->k);
    s->transposed = which == KF_TRANSPOSE;
    kf_hasher_seed(&s->rho, rho);
}

void kf_ml_kem_h(kf_ml_kem_workspace *w, uint8_t out[32], const uint8_t *ek)
{
    KF_CHECK(kf_ml_kem_h);
    kf_ml_kem_expect_h(w, ek, KF_EK_BYTES(w->k));
    collect_long_hash(w, out);
}

void kf_ml_kem_j(kf_ml_kem_workspace *w, uint8_t out[32], const uint8_t z[32], const uint8_t *c)
{
    KF_CHECK(kf_ml_kem_j);
    if (!w->sampler.expects_hash)
        kf_ml_kem_expect_j(w, z, c);
    collect_long_hash(w, out);
}

/* It is one block. Its sponge borrows the permutation's scratch, before and after. */
void kf_ml_kem_g(kf_ml_kem_workspace *w, uint8_t out[32], const uint8_t first[32], const uint8_t *second,
                 size_t second_bytes)
{
    KF_CHECK(kf_ml_kem_g);
    kf_ml_kem_sampler *const s = &w->sampler;
    kf_sponge *const sponge = &s->x4.scratch.sponge;
    unsigned way;
    while ((way = idle_way(s)) == KF_WAYS)
        step(w);
    kf_sponge_start(sponge, KF_SHA3_512);
    kf_sponge_absorb(sponge, first, 32);
    kf_sponge_absorb(sponge, second, second_bytes);
    kf_sponge_finish(sponge);
    if (s->input || !has_no_samples(s)) {
        kf_keccak_x4_put(&s->x4, way, sponge->state);
        s->job[way] = G;
        step(w);
        s->job[way] = IDLE;
        kf_keccak_x4_get(sponge->state, &s->x4, way, 8);
        sponge->rate = 72, sponge->used = 0;
    }
    kf_sponge_squeeze(sponge, out, 32);
    kf_copy(s->noise_seed.lanes, sponge->state + 4, sizeof s->noise_seed.lanes);
}

static KF_INLINE const kf_lane *prf(kf_ml_kem_workspace *w, unsigned n)
{
    collect(w, &w->sampler.noise, 1);
    return noise_place(w, n);
}

void kf_ml_kem_sample_cbd2(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n)
{
    KF_CHECK(kf_ml_kem_sample_cbd2);
    kf_ml_kem_noise2(f->at, prf(w, n));
}

void kf_ml_kem_add_cbd2(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n)
{
    KF_CHECK(kf_ml_kem_add_cbd2);
    kf_ml_kem_add_noise2(f->at, prf(w, n));
}

void kf_ml_kem_sample_cbd3(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n)
{
    KF_CHECK(kf_ml_kem_sample_cbd3);
    kf_ml_kem_noise3_of_lanes(f->at, prf(w, n));
}

const kf_coefficient *kf_ml_kem_sample_row(kf_ml_kem_workspace *w, unsigned i, unsigned at)
{
    (void)at;
    collect(w, &w->sampler.entries, w->k);
    return entry_place(w, i * w->k);
}

#endif

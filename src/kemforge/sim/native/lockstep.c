#include "lockstep.h"

#include <stdlib.h>
#include <string.h>

/* The loops over traces are the whole cost, so they get the widest vectors that the host has. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIDE __attribute__((target_clones("avx2", "default"), optimize("O3")))
#else
#define WIDE
#endif
#define EACH for (unsigned t = 0; t < TRACES; t++)

/* Exact modulo 2^64, which is all that a scalar instruction needs. */
struct value {
    bool varies;
    int64_t all[TRACES]; /* only the first counts, unless it varies */
};

static void *allocate(size_t bytes)
{
    void *const memory = malloc(bytes);
    if (!memory)
        abort();
    return memory;
}

static struct vector *new_vector(struct lockstep *m)
{
    struct vector *v = m->free;
    if (v)
        m->free = v->next_free;
    else
        v = allocate(sizeof *v), v->next_made = m->made, m->made = v;
    v->users = 1;
    return v;
}

static void release(struct lockstep *m, struct cell cell)
{
    if (cell.all && !--cell.all->users)
        cell.all->next_free = m->free, m->free = cell.all;
}

static void assign(struct lockstep *m, struct cell *to, struct cell from)
{
    if (from.all)
        from.all->users++;
    release(m, *to);
    *to = from;
}

static uint32_t in_trace(struct cell cell, unsigned t)
{
    return cell.all ? cell.all->values[t] : cell.one;
}

static void leak(struct lockstep *m, enum element element, struct cell a, struct cell b)
{
    if (m->sampling && a.all != b.all && !kfsim_add_point(&m->sums, m->pc, element, a, b))
        m->ending = PATHS_PART;
}

static void drive(struct lockstep *m, enum element latch, struct cell value)
{
    leak(m, latch, m->latches[latch], value);
    assign(m, &m->latches[latch], value);
}

WIDE static void widen(struct value *v, struct cell cell)
{
    if ((v->varies = cell.all))
        EACH v->all[t] = cell.all->values[t];
    else
        v->all[0] = cell.one;
}

/* The caller releases it. */
WIDE static struct cell narrow(struct lockstep *m, const struct value *v)
{
    if (!v->varies)
        return (struct cell){(uint32_t)v->all[0], NULL};
    struct vector *const all = new_vector(m);
    EACH all->values[t] = (uint32_t)v->all[t];
    return (struct cell){0, all};
}

WIDE static const int64_t *spread(struct value *v)
{
    const int64_t one = v->all[0];
    if (!v->varies)
        EACH v->all[t] = one;
    return v->all;
}

#define COMPUTE(each)                                                           \
    switch (op->code) {                                                         \
    case OP_ADD:                                                                \
        each out[t] = (int64_t)((uint64_t)a[t] + (uint64_t)b[t]);               \
        break;                                                                  \
    case OP_SUB:                                                                \
        each out[t] = (int64_t)((uint64_t)a[t] - (uint64_t)b[t]);               \
        break;                                                                  \
    case OP_MUL:                                                                \
        each out[t] = (int64_t)((uint64_t)a[t] * (uint64_t)b[t]);               \
        break;                                                                  \
    case OP_AND:                                                                \
        each out[t] = a[t] & b[t];                                              \
        break;                                                                  \
    case OP_OR:                                                                 \
        each out[t] = a[t] | b[t];                                              \
        break;                                                                  \
    case OP_XOR:                                                                \
        each out[t] = a[t] ^ b[t];                                              \
        break;                                                                  \
    case OP_JOIN:                                                               \
        each out[t] = (int64_t)((uint64_t)a[t] | (uint64_t)b[t] << at);         \
        break;                                                                  \
    case OP_SELECT:                                                             \
        each out[t] = a[t] ? b[t] : c[t];                                       \
        break;                                                                  \
    case OP_FIELD:                                                              \
        if (op->b + op->c <= 64)                                                \
            each out[t] = (int64_t)((uint64_t)a[t] >> at & mask);               \
        else                                                                    \
            each out[t] = (int64_t)((uint64_t)(a[t] >> at) & mask);             \
        break;                                                                  \
    case OP_SIGNED:                                                             \
        each out[t] = (int64_t)((((uint64_t)(a[t] >> at) & mask) ^ top) - top); \
        break;                                                                  \
    }

WIDE static void compute(struct value *v, struct value *result, const struct operation *op)
{
    const bool is_field = op->code == OP_FIELD || op->code == OP_SIGNED;
    struct value *const x = &v[op->a], *const y = is_field ? x : &v[op->b],
                        *const z = op->code == OP_SELECT ? &v[op->c] : x;
    const unsigned from = is_field ? op->b : (unsigned)op->k, at = from < 63 ? from : 63;
    const uint64_t mask = op->c < 64 ? (UINT64_C(1) << op->c) - 1 : ~UINT64_C(0), top = mask ^ mask >> 1;
    int64_t *restrict const out = result->all;
    if ((result->varies = x->varies || y->varies || z->varies)) {
        const int64_t *const a = spread(x), *const b = spread(y), *const c = spread(z);
        COMPUTE(EACH)
    } else {
        const int64_t *const a = x->all, *const b = y->all, *const c = z->all;
        const unsigned t = 0;
        COMPUTE()
    }
}

/* What must be the same in every trace. */
static uint32_t common(struct lockstep *m, const struct value *v, enum ending otherwise)
{
    for (unsigned t = 1; v->varies && t <= PILOT; t++)
        if (v->all[t] != v->all[0])
            m->ending = otherwise;
    return (uint32_t)v->all[0];
}

static struct cell *find(struct lockstep *m, uint32_t address, bool writes)
{
    for (struct area *area = m->areas; area->words; area++)
        if ((address - area->start) / 4 < area->words && (area->writable || !writes))
            return &area->cells[(address - area->start) / 4];
    m->ending = CRASHED;
    return NULL;
}

/* An access moves each word that it touches over the bus, whole. */
static void load(struct lockstep *m, struct value *v, uint32_t address, unsigned size)
{
    const unsigned at = address % 4 * 8;
    const uint64_t mask = (UINT64_C(1) << 8 * size) - 1;
    struct cell *const low = find(m, address, false), *const high = find(m, address + size - 1, false);
    if (!low || !high)
        return;
    for (struct cell *cell = low; cell; cell = cell == high ? NULL : high) {
        leak(m, WEIGHT, *cell, (struct cell){0});
        drive(m, LOAD_BUS, *cell);
        drive(m, MEMORY_BUS, *cell);
    }
    if (size == 4 && low == high)
        return widen(v, *low);
    v->varies = low->all || high->all;
    for (unsigned t = 0; t < (v->varies ? TRACES : 1); t++)
        v->all[t] = (int64_t)((in_trace(*low, t) | (uint64_t)in_trace(*high, t) << 32) >> at & mask);
}

static struct cell merged(struct lockstep *m, struct cell old, struct cell data, int left, uint32_t mask)
{
    struct cell word = {0, old.all || data.all ? new_vector(m) : NULL};
    for (unsigned t = 0; t < (word.all ? TRACES : 1); t++) {
        const uint32_t moved = left < 0 ? in_trace(data, t) >> -left : in_trace(data, t) << left;
        *(word.all ? &word.all->values[t] : &word.one) = (in_trace(old, t) & ~mask) | (moved & mask);
    }
    return word;
}

static void store(struct lockstep *m, struct cell data, uint32_t address, unsigned size)
{
    const uint64_t mask = ((UINT64_C(1) << 8 * size) - 1) << address % 4 * 8;
    for (unsigned n = 0; n < 2 && mask >> 32 * n; n++) {
        struct cell *const cell = find(m, address + 4 * n, true), word = data;
        const bool whole = (uint32_t)(mask >> 32 * n) == UINT32_MAX;
        if (!cell)
            return;
        if (!whole)
            word = merged(m, *cell, data, (int)(address % 4 * 8) - 32 * (int)n, (uint32_t)(mask >> 32 * n));
        drive(m, STORE_BUS, word);
        drive(m, MEMORY_BUS, word);
        leak(m, MEMORY, *cell, word);
        assign(m, cell, word);
        if (!whole)
            release(m, word);
    }
}

WIDE static struct cell shifted(struct lockstep *m, struct cell cell, unsigned kind, unsigned n)
{
    struct cell result = {0, cell.all ? new_vector(m) : NULL};
    const uint32_t *const in = cell.all ? cell.all->values : &cell.one;
    uint32_t *const out = cell.all ? result.all->values : &result.one;
    const unsigned count = cell.all ? TRACES : 1, left = kind == SHIFT_LSL ? n : (32 - n) % 32, right = n < 32 ? n : 31;
    const uint32_t low = kind == SHIFT_LSL || n > 31 ? 0 : UINT32_MAX;
    const uint32_t high = kind == SHIFT_LSL || kind == SHIFT_ROR ? UINT32_MAX : 0;
    for (unsigned t = 0; t < count; t++)
        out[t] =
            kind == SHIFT_ASR ? (uint32_t)((int32_t)in[t] >> right) : (in[t] >> right & low) | (in[t] << left & high);
    return result;
}

static void read_operands(struct lockstep *m, const struct decoded *step)
{
    for (unsigned n = 0; n < 3; n++)
        if (step->ports[n] != UNDRIVEN)
            drive(m, OPERAND_A + n,
                  step->ports[n] < 0 ? (struct cell){step->constant, NULL} : m->words[step->ports[n]]);
    if (step->ports[0] >= 0 && step->ports[1] >= 0)
        leak(m, OPERANDS, m->latches[OPERAND_A], m->latches[OPERAND_B]);
    if (step->shift != UNSHIFTED && step->shift != SHIFT_RESULT) {
        const unsigned port = step->ports[1] >= 0 ? OPERAND_B : OPERAND_A;
        const struct cell out = shifted(m, m->latches[port], step->shift, step->amount);
        leak(m, WEIGHT, out, (struct cell){0});
        drive(m, SHIFTER, out);
        if (port == OPERAND_B)
            leak(m, OPERANDS, m->latches[OPERAND_A], out);
        release(m, out);
    }
}

/* Its flags say whether an instruction of an `it` block runs. It may differ between traces. */
static void test_condition(struct lockstep *m, const struct decoded *step, struct value *runs)
{
    runs->varies = false;
    for (unsigned n = 0; n < 4; n++)
        runs->varies |= m->words[m->flag_words[n]].all != NULL;
    for (unsigned t = 0; t < (runs->varies ? TRACES : 1); t++) {
        unsigned flags = 0;
        for (unsigned n = 0; n < 4; n++)
            flags = 2 * flags + in_trace(m->words[m->flag_words[n]], t);
        runs->all[t] = step->holds >> flags & 1;
    }
}

static void write_word(struct lockstep *m, const struct decoded *step, unsigned number, struct value *v,
                       const struct value *runs)
{
    struct cell *const cell = &m->words[number];
    if (runs->varies) {
        struct value *const chosen = (struct value *)runs + 1;
        const int64_t *const made = spread(v);
        EACH chosen->all[t] = runs->all[t] ? made[t] : in_trace(*cell, t);
        (v = chosen)->varies = true;
    }
    const struct cell made = narrow(m, v);
    leak(m, WEIGHT, made, (struct cell){0});
    if (number < m->flag_words[0])
        drive(m, RESULT_BUS, made);
    if (number < m->flag_words[0] && step->shift == SHIFT_RESULT)
        drive(m, SHIFTER, made);
    leak(m, REGISTER, *cell, made);
    assign(m, cell, made);
    release(m, made);
}

static void execute(struct lockstep *m, const struct decoded *step, uint32_t *next)
{
    const struct program *const program = step->program;
    struct value *const v = m->values, *const runs = v + MAX_SCALAR_VALUES;
    runs->varies = false;
    if (step->holds != UINT16_MAX && (test_condition(m, step, runs), !runs->varies && !runs->all[0]))
        return;
    if (m->sampling)
        read_operands(m, step);
    for (unsigned n = 0; n < program->length && m->ending == GOING; n++) {
        const struct operation *const op = &program->operations[n];
        if (op->code >= OP_LOAD && op->code != OP_WRITE && runs->varies) {
            const uint32_t all_run = common(m, runs, PATHS_PART);
            if (runs->varies = false, !all_run)
                return;
        }
        if (op->code == OP_CONSTANT) {
            v[n].varies = false, v[n].all[0] = op->k;
        } else if (op->code == OP_READ) {
            widen(&v[n], m->words[program->names[op->k]]);
        } else if (op->code == OP_LOAD) {
            load(m, &v[n], common(m, &v[op->a], ADDRESSES_PART), op->k ? (unsigned)op->k : 1);
        } else if (op->code == OP_STORE) {
            const struct cell data = narrow(m, &v[op->c]);
            store(m, data, common(m, &v[op->a], ADDRESSES_PART), (unsigned)op->k);
            release(m, data);
        } else if (op->code == OP_WRITE) {
            write_word(m, step, program->names[op->k], &v[op->a], runs);
        } else if (op->code == OP_JUMP) {
            if (common(m, &v[op->b], PATHS_PART))
                *next = common(m, &v[op->a], PATHS_PART) & ~1u, m->branched = step->labelled;
        } else if (op->code != OP_PLACE) {
            compute(v, &v[n], op);
        }
    }
}

static struct decoded *step_at(struct lockstep *m, uint32_t key)
{
    struct decoded **const bucket = &m->buckets[key / 2 % BUCKETS], *step = *bucket;
    while (step && step->key != key)
        step = step->chain;
    if (!step && (step = m->decode(key)))
        step->chain = *bucket, *bucket = step;
    return step;
}

void kfsim_lockstep(struct lockstep *m, uint64_t until, bool skips)
{
    if (!m->values)
        m->values = allocate((MAX_SCALAR_VALUES + 2) * sizeof(struct value));
    for (m->ending = GOING; m->ending == GOING; skips = false) {
        const struct decoded *step;
        if (m->pc == m->end || m->instructions >= until) {
            m->ending = m->pc == m->end ? RETURNED : WAITING;
        } else if (!(step = step_at(m, m->pc | (m->it_left != 0)))) {
            m->ending = CRASHED;
        } else if (step->served && !m->serve(m->pc, m->branched)) {
            m->ending = CALLBACK_FAILED;
        } else {
            uint32_t next = m->pc + step->size;
            if (m->path)
                m->path[m->instructions] = m->pc;
            m->words[m->pc_word].one = m->pc, m->branched = false, m->instructions++;
            if (!skips)
                execute(m, step, &next);
            m->it_left = next != m->pc + step->size ? 0 : m->it_left ? m->it_left - 1 : skips ? 0 : step->it_length;
            m->pc = m->ending == GOING ? next : m->pc;
        }
    }
}

bool kfsim_lockstep_write(struct lockstep *m, uint32_t address, const uint8_t *bytes, size_t length, size_t stride)
{
    for (size_t n = 0, size; n < length; n += size) {
        struct cell *const cell = find(m, address + (uint32_t)n, false), data = {0, stride ? new_vector(m) : NULL};
        const unsigned at = (address + n) % 4 * 8;
        size = 4 - at / 8 < length - n ? 4 - at / 8 : length - n;
        for (unsigned t = 0; t < (stride ? TRACES : 1); t++) {
            uint32_t word = 0;
            memcpy(&word, bytes + t * stride + n, size);
            *(stride ? &data.all->values[t] : &data.one) = word;
        }
        if (cell) {
            const struct cell old = size == 4 ? (struct cell){0} : *cell;
            const struct cell word = merged(m, old, data, (int)at, UINT32_MAX >> (32 - 8 * size) << at);
            assign(m, cell, word);
            release(m, word);
        }
        release(m, data);
        if (!cell)
            return false;
    }
    return true;
}

bool kfsim_lockstep_read(struct lockstep *m, uint32_t address, uint8_t *bytes, size_t length, size_t stride)
{
    for (size_t n = 0; n < length; n++) {
        const struct cell *const cell = find(m, address + (uint32_t)n, false);
        if (!cell)
            return false;
        for (unsigned t = 0; t < (stride ? TRACES : 1); t++)
            bytes[t * stride + n] = (uint8_t)(in_trace(*cell, stride ? t : PILOT) >> (address + n) % 4 * 8);
    }
    return true;
}

void kfsim_lockstep_unify(struct lockstep *m, struct cell *cell)
{
    assign(m, cell, (struct cell){in_trace(*cell, PILOT), NULL});
}

void kfsim_lockstep_clear(struct lockstep *m)
{
    memset(m->words, 0, sizeof m->words);
    memset(m->latches, 0, sizeof m->latches);
    for (struct area *area = m->areas; area->words; area++)
        if (area->writable)
            memset(area->cells, 0, area->words * sizeof *area->cells);
    m->free = m->made;
    for (struct vector *v = m->made; v; v = v->next_made)
        v->next_free = v->next_made;
}

void kfsim_lockstep_free(struct lockstep *m)
{
    for (struct vector *v = m->made, *next; v; v = next)
        next = v->next_made, free(v);
    free(m->sums.samples);
    free(m->values);
}

#include "execute.h"

#include <string.h>

/* Python has checked that no value that matters is wider. The host, like the guest, is little-endian. */
typedef __int128 value __attribute__((aligned(8)));
typedef unsigned __int128 bits;

/* Where an access falls in the host's memory, or else one of these. */
enum { NOWHERE, DEVICE };

static uintptr_t place(struct run *run, struct site *site, uint32_t address, uint32_t size, bool on)
{
    if (site->traits & BY_LANES) {
        run->live |= (uint32_t)on << run->lane_count;
        run->lanes[run->lane_count++] = address;
        run->address = run->lanes[0];
        if (on)
            kfsim_check(run, site, address, size);
    }
    const struct region *region = &run->regions[site->region];
    if (!on || run->stop != RUNNING)
        return NOWHERE;
    return region->bytes ? (uintptr_t)region->bytes + (address - region->start) : DEVICE;
}

static void copy(void *to, const void *from, uint32_t size)
{
    if (size == 4)
        memcpy(to, from, 4);
    else if (size == 2)
        memcpy(to, from, 2);
    else
        memcpy(to, from, 1);
}

static uint32_t load(struct run *run, struct site *site, uint32_t address, uint32_t size, bool on)
{
    const uintptr_t at = place(run, site, address, size, on);
    uint32_t word = 0;
    if (at > DEVICE)
        copy(&word, (void *)at, size);
    else if (at == DEVICE)
        run->read_memory(run->engine, address, &word, size);
    return word;
}

bool kfsim_compute(struct run *run, struct site *site)
{
    const struct program *program = site->program;
    value *const v = run->values;
    for (const struct exchange *each = program->in; each->number; each++)
        run->read_register(run->engine, each->number, &run->words[each->word]);
    run->words[run->pc_word] = site->address;
    run->lane_count = run->live = 0;
    for (unsigned n = 0, end = program->pure; n < end; n++) {
        const struct operation *op = &program->operations[n];
        /* clang-format off */
        switch (op->code) {
        case OP_CONSTANT: v[n] = op->k; break;
        case OP_READ: v[n] = run->words[program->names[op->k]]; break;
        case OP_ADD: v[n] = (bits)v[op->a] + v[op->b]; break;
        case OP_SUB: v[n] = (bits)v[op->a] - v[op->b]; break;
        case OP_MUL: v[n] = (bits)v[op->a] * v[op->b]; break;
        case OP_AND: v[n] = v[op->a] & v[op->b]; break;
        case OP_OR: v[n] = v[op->a] | v[op->b]; break;
        case OP_XOR: v[n] = v[op->a] ^ v[op->b]; break;
        case OP_FIELD: v[n] = v[op->a] >> op->b & ~(bits)0 >> (128 - op->c); break;
        case OP_SIGNED: v[n] = (value)((bits)v[op->a] << (128 - op->b - op->c)) >> (128 - op->c); break;
        case OP_JOIN: v[n] = v[op->a] | (bits)v[op->b] << op->k; break;
        case OP_SELECT: v[n] = v[op->a] ? v[op->b] : v[op->c]; break;
        case OP_LOAD: v[n] = load(run, site, v[op->a], op->k, v[op->b]); break;
        case OP_PLACE: v[n] = place(run, site, v[op->a], op->k, v[op->b]); break;
        }
        /* clang-format on */
    }
    return run->stop == RUNNING;
}

bool kfsim_commit(struct run *run, const struct site *site)
{
    const struct program *program = site->program;
    const value *const v = run->values;
    bool jumped = false;
    for (unsigned n = program->pure, end = program->length; n < end; n++) {
        const struct operation *op = &program->operations[n];
        if (op->code == OP_WRITE)
            run->words[program->names[op->k]] = v[op->a];
        else if (op->code == OP_STORE && v[op->b] > DEVICE)
            copy((void *)(uintptr_t)v[op->b], &v[op->c], op->k);
        else if (op->code == OP_STORE && v[op->b] == DEVICE)
            run->write_memory(run->engine, (uint32_t)v[op->a], &v[op->c], op->k);
        else if (op->code == OP_JUMP && (jumped = v[op->b]))
            run->write_register(run->engine, run->numbers[run->pc_word], &(uint32_t){(v[op->a] & ~1u) | run->code_bit});
    }
    for (const struct exchange *each = program->out; each->number; each++)
        run->write_register(run->engine, each->number, &run->words[each->word]);
    run->masked = run->words[run->masking_word] != 0;
    return jumped;
}

uint32_t kfsim_value(const struct run *run, unsigned number, unsigned at)
{
    return ((const value *)run->values)[number] >> at;
}

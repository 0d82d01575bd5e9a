/* Follows calls and the stack, and checks every access. Addresses are worked out from registers, because Unicorn's
 * memory hooks would slow it tenfold. */
#include "run.h"
#include "execute.h"

#include <stddef.h>

/* Inside an IT block Unicorn stops late, so the first reason is kept and later steps are ignored. */
void kfsim_stop(struct run *run, enum stop reason, uint32_t address)
{
    if (run->stop == RUNNING) {
        run->stop = reason;
        run->stop_address = address;
        run->stop_engine(run->engine);
    }
}

static inline uint32_t value_of(const struct run *run, unsigned word)
{
    uint32_t value = run->words[word];
    if (run->numbers[word])
        run->read_register(run->engine, run->numbers[word], &value);
    return value;
}

uint32_t kfsim_register(const struct run *run, unsigned word)
{
    return value_of(run, word);
}

static void record(struct run *run, uint32_t at, uint32_t address)
{
    uint64_t mixed = (run->trace + ((uint64_t)at << 32 | address)) * 0x9e3779b97f4a7c15u;
    run->trace = mixed ^ mixed >> 32;
}

static struct site *site_at(struct run *run, uint32_t address)
{
    const uint32_t key = address | run->masked;
    struct site **bucket = &run->buckets[key / 2 % BUCKETS], *site = *bucket;
    while (site && site->key != key)
        site = site->chain;
    if (!site && (site = run->decode(key))) {
        site->chain = *bucket;
        *bucket = site;
    }
    return site;
}

static struct site *site_after(struct run *run, struct site *site)
{
    if (!site->next || (site->next->key & 1) != run->masked)
        site->next = site_at(run, site->address + site->size);
    return site->next;
}

static bool holds(const struct region *region, uint32_t address, uint32_t span, uint32_t slack)
{
    return (uint64_t)(address - region->start) + span <= (uint64_t)region->size + slack;
}

static bool find_region(struct run *run, struct site *site, uint32_t address, uint32_t span)
{
    const uint32_t slack = site->traits & STORES ? 0 : run->overread; /* but not past the arguments on the stack */
    for (site->region = 0; site->region < run->region_count; site->region++)
        if (holds(&run->regions[site->region], address, span, site->region ? slack : 0))
            return true;
    site->region = 0;
    return false;
}

static inline void check(struct run *run, struct site *site, uint32_t address, uint32_t span)
{
    record(run, site->address, address);

    if (RARELY(!holds(&run->regions[site->region], address, span, 0)) && !find_region(run, site, address, span))
        kfsim_stop(run, site->traits & WRITES_SP && address < run->regions[0].start ? STACK_OVERFLOW : STRAY, address);
    else if (RARELY(site->traits & STORES && !run->regions[site->region].writable))
        kfsim_stop(run, READ_ONLY, address);
    else if (RARELY(site->region == 0 && address < run->sp && !(site->traits & WRITES_SP)))
        kfsim_stop(run, BELOW_SP, address);

    if (RARELY(address & (site->width - 1)) && site->traits & NEEDS_ALIGNMENT)
        kfsim_stop(run, MISALIGNED, address);
}

void kfsim_check(struct run *run, struct site *site, uint32_t address, uint32_t span)
{
    check(run, site, address, span);
}

/* Keeps the chain of calls, and returns whether this jump ends one. A `bl` need not return (Thumb-1 uses it for
 * far jumps and switches), so a frame also goes when a later call is made from no deeper in the stack. */
static bool track_calls(struct run *run, const struct site *from, uint32_t to)
{
    bool calls = from->traits & CALLS;
    while (run->depth && run->frames[run->depth - 1].sp < run->sp + calls)
        run->depth--;
    if (calls && run->depth < MAX_DEPTH)
        run->frames[run->depth++] = (struct frame){from->address, from->address + from->size, run->sp};
    else if (!calls && run->depth && run->frames[run->depth - 1].resume == to)
        return run->depth--, true;
    return false;
}

static bool jump(struct run *run, const struct site *from, const struct site *to)
{
    run->it_left = 0;
    if (!from->size) /* the host's call */
        return false;
    if (from == to && !to->span && !to->program)
        kfsim_stop(run, STUCK, to->address);
    if (from->traits & CALLS && to->traits & INTERFACE && run->sp & run->stack_bits)
        kfsim_stop(run, STACK_MISALIGNED, to->address);
    record(run, from->address, to->address);
    return track_calls(run, from, to->address);
}

static inline void show(struct run *run, struct site *site, bool executed)
{
    run->instructions++;
    for (struct observer *each = run->observers; each; each = each->next)
        each->see(each, run, site, executed);
}

/* Unicorn does not report an instruction whose condition fails. Returns the last of those before `address`. */
static struct site *skip_to(struct run *run, struct site *last, uint32_t address)
{
    for (; run->it_left && last->address + last->size != address; run->it_left--) {
        if (!(last = site_after(run, last)) || (last->traits & MARKED && !run->serve(last->address, false)))
            return NULL;
        show(run, last, false);
    }
    return last;
}

/* Returns whether the executor has moved the program counter. */
static inline bool execute(struct run *run, struct site *site)
{
    run->last = site;
    run->it_left = run->it_left ? run->it_left - 1 : site->it_length;
    if (site->span) {
        uint32_t address = site->offset + (site->base == run->sp_word ? run->sp : value_of(run, site->base));
        if (site->index != ZERO_WORD)
            address += value_of(run, site->index) << site->shift;
        check(run, site, run->address = address, site->span);
    }
    if (!RARELY(site->program))
        return show(run, site, true), false;
    if (!kfsim_compute(run, site))
        return false;
    show(run, site, true);
    return run->stop == RUNNING && kfsim_commit(run, site);
}

/* Everything but plain falling through to an instruction that has been seen before. */
static __attribute__((noinline)) void step_slowly(struct run *run, uint32_t address)
{
    struct site *last = run->last, *site;
    if (run->stop != RUNNING) {
        if (run->stop == RETRANSLATING) /* this step has been taken already */
            run->stop = RUNNING;
        return;
    }
    if (last->traits & WRITES_SP) {
        run->sp = value_of(run, run->sp_word);
        if (run->sp < run->lowest_sp)
            run->lowest_sp = run->sp;
        if (run->sp < run->regions[0].start)
            return kfsim_stop(run, STACK_OVERFLOW, run->sp);
    }
    if (run->instructions >= run->pause_at && !run->it_left)
        return kfsim_stop(run, PAUSED, address); /* this step is taken again on resuming */
    if (!(last = skip_to(run, last, address)))
        return kfsim_stop(run, HOST_FAILED, address);

    bool jumped = false;
    if (last->size && last->address + last->size == address) {
        site = site_after(run, last);
    } else {
        site = site_at(run, address);
        jumped = site && !jump(run, last, site);
    }
    if (run->stop != RUNNING)
        return;
    if (!site || (site->traits & (SERVED | MARKED) && !run->serve(address, jumped)))
        return kfsim_stop(run, HOST_FAILED, address);
    if (!execute(run, site) && site->traits & STALE && run->stop == RUNNING) {
        run->write_register(run->engine, run->numbers[run->pc_word], &(uint32_t){address | run->code_bit});
        run->stop = RETRANSLATING;
    }
    site->traits &= ~STALE;
}

void kfsim_step(void *engine, uint64_t address, uint32_t size, struct run *run)
{
    struct site *site = run->last->next;
    (void)engine, (void)size;
    if (RARELY(!site || site->key != (address | run->masked) || run->last->traits & (WRITES_SP | JUMPS) ||
               site->traits & (SERVED | MARKED | STALE) || run->stop != RUNNING))
        step_slowly(run, address);
    else
        execute(run, site);
}

/* A push may save a register that holds nothing, only to keep the stack aligned. */
void kfsim_see_unset(struct observer *self, struct run *run, struct site *site, bool executed)
{
    struct unset *unset = (struct unset *)self;
    const uint64_t read = unset->registers & site->reads;
    (void)run;
    if (executed && read && !(site->traits & STORES && site->traits & WRITES_SP))
        *unset = (struct unset){*self, 0, site->address, __builtin_ctzll(read)};
    if (executed)
        unset->registers &= ~site->writes;
}

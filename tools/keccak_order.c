/* Anneals the order of the steps of one Keccak round, for src/kemforge/kernels/keccak/orders.txt.
 *
 *   cc -O2 tools/keccak_order.c -lm -o keccak_order && ./keccak_order MODEL MOVES SEED [ORDER]
 *
 * MODEL is `stack`, `fpu`, `fewest`, `thumb1` or `rv32`. An order costs the loads and stores that the generator's
 * spilling adds to it, in a stream of equal rounds, and in the first two models a stall for each run of loads.
 * kernels/keccak/round.py says what the steps are. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Step 50 kind + 10 y + 5 half + x, for the first four kinds. A value has the number of the step that makes it. */
enum { THETA = 0, MASK = 50, CHI = 100, PARITY = 150, EFFECT = 200, CONSTANT = 210, IOTA = 212, STEPS = 214 };
enum { ROUNDS = 3, POINTER = ROUNDS * STEPS + STEPS, VALUES, NONE = -1, NEVER = 1 << 20 };

static int registers = 14, thumb1, fpu, runs;
static int needs[STEPS][2]; /* negative: step + STEPS of the round before */

static int word(int lane)
{
    return lane % 5 == 0 && lane < 10 ? IOTA + lane / 5 : CHI + lane;
}

static void connect(void)
{
    int rho[5][5] = {{0}};
    for (int t = 0, x = 1, y = 0; t < 24; t++) {
        const int next = (2 * x + 3 * y) % 5;
        rho[x][y] = (t + 1) * (t + 2) / 2;
        x = y, y = next;
    }
    for (int n = 0; n < 50; n++) {
        const int y = n / 10, half = n / 5 % 2, x = n % 5, column = (x + 3 * y) % 5;
        const int from = 5 * (half ^ rho[column][x] % 2) + column;
        needs[THETA + n][0] = word(10 * x + from) - STEPS, needs[THETA + n][1] = EFFECT + from;
        needs[MASK + n][0] = THETA + n - x + (x + 2) % 5, needs[MASK + n][1] = THETA + n - x + (x + 1) % 5;
        needs[CHI + n][0] = THETA + n, needs[CHI + n][1] = MASK + n;
        needs[PARITY + n][0] = needs[PARITY + n][1] = word(n);
    }
    for (int n = 0; n < 10; n++)
        needs[EFFECT + n][0] = needs[EFFECT + n][1] = NONE;
    for (int half = 0; half < 2; half++) {
        needs[CONSTANT + half][0] = needs[CONSTANT + half][1] = NONE;
        needs[IOTA + half][0] = CHI + 5 * half, needs[IOTA + half][1] = CONSTANT + half;
    }
}

/* Appends a step, after whatever it needs that is not there yet. So every permutation stands for a valid order. */
static void append(int step, char *done, int *order, int *length)
{
    if (step < 0 || done[step])
        return;
    done[step] = 1;
    append(needs[step][0], done, order, length);
    append(needs[step][1], done, order, length);
    order[(*length)++] = step;
}

typedef struct {
    int out, in[2], next[3]; /* next: the next use of each input, and of the result */
} instruction;

/* Lists the instructions of ROUNDS rounds, and returns how many each has. */
static int unroll(const int *order, instruction *code)
{
    int n = 0, parity[10], sum[10];
    for (int c = 0; c < 10; c++)
        parity[c] = PARITY + c;
    for (int base = STEPS; base <= ROUNDS * STEPS; base += STEPS) {
        memset(sum, NONE, sizeof sum);
        for (int p = 0; p < STEPS; p++) {
            const int step = order[p], c = step % 10;
            instruction i = {base + step, {base + needs[step][0], base + needs[step][1]}, {0}};
            if (step >= PARITY && step < EFFECT) {
                i.in[0] = sum[c];
                sum[c] = sum[c] == NONE ? i.in[1] : i.out;
                if (i.in[0] == NONE)
                    continue;
            } else if (step >= EFFECT && step < CONSTANT) {
                i.in[0] = parity[c / 5 * 5 + (c + 4) % 5], i.in[1] = parity[5 - c / 5 * 5 + (c + 1) % 5];
            } else if (step >= CONSTANT && step < IOTA) {
                i.in[0] = i.in[1] = POINTER;
            }
            code[n++] = i;
        }
        memcpy(parity, sum, sizeof sum);
    }
    int upcoming[VALUES];
    for (int v = 0; v < VALUES; v++)
        upcoming[v] = NEVER;
    for (int p = n - 1; p >= 0; p--) {
        instruction *i = &code[p];
        i->next[0] = upcoming[i->in[0]], i->next[1] = upcoming[i->in[1]], i->next[2] = upcoming[i->out];
        upcoming[i->in[0]] = upcoming[i->in[1]] = p;
    }
    return n / ROUNDS;
}

static int is_state(int value)
{
    const int step = value % STEPS;
    return value != POINTER && ((step >= CHI && step < PARITY) || step >= IOTA);
}

/* Walks round 0 to fill the registers, and prices round 1. */
static double cost(const int *order)
{
    static instruction code[ROUNDS * STEPS];
    const int length = unroll(order, code), end = 2 * length + 30;
    int value[32], next[32], clean[32], touched[32], idle[32], idles = 0;
    signed char place[VALUES];
    signed char change[ROUNDS * STEPS + 1] = {0}, loads[ROUNDS * STEPS] = {0};
    double total = 0;
    memset(place, NONE, sizeof place);
    for (int r = 0; r < registers; r++)
        idle[idles++] = r;

    for (int p = 0; p < end; p++) {
        const instruction *i = &code[p];
        const int priced = p >= length && p < 2 * length;
        for (int k = 0; k < 3; k++) {
            const int v = k < 2 ? i->in[k] : i->out;
            for (int j = 0; k == 2 && j < 2; j++) {
                const int r = place[i->in[j]];
                if (r != NONE && (next[r] = i->next[j]) == NEVER)
                    place[value[r]] = NONE, idle[idles++] = r, change[p + 1]--;
            }
            int r = place[v];
            if (r == NONE) {
                if (idles) {
                    r = idle[--idles];
                } else {
                    int furthest = 0;
                    for (int s = 0; s < registers; s++) { /* an input's next use is now */
                        const int score = (next[s] - p) << clean[s] << 5 | s;
                        furthest = score > furthest ? score : furthest;
                    }
                    r = furthest & 31;
                    place[value[r]] = NONE, change[touched[r] + 1]--;
                    total += (priced && !clean[r]) * (thumb1 && is_state(value[r]) ? 1.4 : 1);
                }
                value[r] = v, place[v] = r, clean[r] = k < 2, change[p + (k == 2)]++;
                total += (priced && k < 2) * (thumb1 && is_state(v) ? 1.4 : 1);
                /* With an FPU, the earlier ones come from there. */
                loads[p] += k < 2 && runs && (!fpu || p % length > 0.6 * length);
            }
            next[r] = k < 2 ? p : i->next[2], touched[r] = p;
        }
        if (thumb1 && priced && i->next[0] != NEVER && (i->next[1] != NEVER || i->out % STEPS / 50 == MASK / 50))
            total += 0.7; /* a copy, since the result overwrites an operand */
    }

    /* A load joins the run before it if a register is free all the way there. Each run costs one more cycle. */
    for (int p = 0, live = 0, most = NEVER; p < end; p++) {
        const int priced = p >= length && p < 2 * length;
        live += change[p];
        if (loads[p] && (most += loads[p]) > registers)
            total += priced * (fpu ? 0.5 : 1.1), most = 0; /* the FPU replaces half of them */
        most = live > most ? live : most;
        total += priced * live * 0.002; /* free registers make room for later gains */
    }
    return total;
}

static void mutate(int *order, int coarse)
{
    const int kind = rand() % (coarse ? 4 : 100), a = rand() % 10 * 5, b = rand() % 10 * 5;
    if (kind < 4) { /* exchange two half rows, or turn one */
        const int turn = 1 + rand() % 4;
        for (int p = 0; p < STEPS; p++) {
            const int x = order[p] % 5, row = order[p] % 50 - x;
            if (order[p] < EFFECT && kind < 2)
                order[p] += row == a ? b - a : row == b ? a - b : 0;
            else if (order[p] < EFFECT && row == a)
                order[p] += (x + turn) % 5 - x;
        }
        return;
    }
    const int count = kind < 60 ? 1 : 1 + rand() % 5, reach = kind % 8 ? 8 : 40;
    const int from = rand() % (STEPS - count + 1), to = from + rand() % (2 * reach + 1) - reach;
    if (to < 0 || to + count > STEPS)
        return;
    int moved[5];
    memcpy(moved, order + from, count * sizeof *order);
    memmove(order + from, order + from + count, (STEPS - from - count) * sizeof *order);
    memmove(order + to + count, order + to, (STEPS - to - count) * sizeof *order);
    memcpy(order + to, moved, count * sizeof *order);
}

static void repair(const int *wish, int *order)
{
    char done[STEPS] = {0};
    for (int p = 0, length = 0; p < STEPS; p++)
        append(wish[p], done, order, &length);
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 4 + STEPS)
        return fprintf(stderr, "usage: %s stack|fpu|fewest|thumb1|rv32 MOVES SEED [ORDER]\n", argv[0]), 2;
    thumb1 = !strcmp(argv[1], "thumb1"), fpu = !strcmp(argv[1], "fpu"), runs = fpu || !strcmp(argv[1], "stack");
    const int rv32 = !strcmp(argv[1], "rv32");
    registers = thumb1 ? 8 : rv32 ? 27 : 14; /* RV32 keeps one more for rotations and for loading ahead */
    const long moves = atol(argv[2]);
    srand((unsigned)atoi(argv[3]));
    connect();

    int wish[STEPS], now[STEPS], best[STEPS], trial[STEPS];
    for (int p = 0; p < STEPS; p++) /* all even halves, then all odd ones */
        wish[p] = argc > 4 ? atoi(argv[4 + p]) : p < 50 ? PARITY + p / 25 * 5 + p % 25 / 5 * 10 + p % 5 : PARITY;
    repair(wish, now);
    double price = cost(now), least = HUGE_VAL;
    for (long move = 0; move < moves; move++) {
        memcpy(wish, now, sizeof now);
        const int coarse = argc == 4 && move < moves / 20; /* settle the order of the half rows first */
        mutate(wish, coarse);
        repair(wish, trial);
        const double heat = coarse ? 1.0 - 16.0 * move / moves : 0.2 - 0.13 * move / moves;
        const double offer = memcmp(trial, now, sizeof now) ? cost(trial) : price;
        if (offer < price - heat * log((rand() + 1.0) / RAND_MAX))
            memcpy(now, trial, sizeof now), price = offer;
        if (price < least)
            memcpy(best, now, sizeof now), least = price;
    }
    fprintf(stderr, "%.1f extra cycles a round\n", least);
    for (int p = 0; p < STEPS; p++)
        printf("%d%c", best[p], p + 1 < STEPS ? ' ' : '\n');
    return 0;
}

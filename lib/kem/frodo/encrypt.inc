/* SPDX-License-Identifier: MIT */
/* FrodoKEM's encryption, B' = S' A + E' and C = S' B + E'' + Encode(u), a panel of B' at a time.
 *
 * A comes by rows, so a whole panel must stay in memory during one pass over it. Row i of A meets column i of S',
 * but S' comes by rows too: each row of the panel therefore reads its own copy of the noise stream. */

typedef struct {
    uint8_t message[SS_BYTES];
    const uint8_t *pk, *pk_hash, *salt;
    uint8_t *ct;             /* to be written, or NULL */
    const uint8_t *expected; /* to be compared with, if ct is NULL */
    uint32_t differs;        /* the mask of a mismatch so far */
} encryption;

/* The noise seed and then k are H(H(pk) | u | salt). Each is derived where it is used, which saves their stack. */
static KF_NOINLINE void derive(uint8_t out[NOISE_SEED_BYTES + SS_BYTES], const encryption *e, kf_sponge *sponge)
{
    kf_sponge_start(sponge, HASH);
    kf_sponge_absorb(sponge, e->pk_hash, SS_BYTES);
    kf_sponge_absorb(sponge, e->message, SS_BYTES);
    kf_sponge_absorb(sponge, e->salt, SALT_BYTES);
    kf_sponge_finish(sponge);
    kf_sponge_squeeze(sponge, out, NOISE_SEED_BYTES + SS_BYTES);
}

/* What a panel needs for each of its rows. */
#define PANEL_ROWS(rows)      \
    kf_sponge secret[rows];   \
    uint32_t c[(rows)*8 / 2]; \
    uint32_t s[(rows)*KF_TILE_ROWS / 2]

typedef struct {
    size_t row, rows;       /* of S', B' and C; a multiple of KF_TILE_GROUP */
    size_t column, columns; /* of A and B'; starts at an even tile, which is a multiple of 8 entries */
    uint8_t *sums;          /* the first `held` entries of the panel, by rows */
    size_t held;
    uint8_t *spill; /* the others, from the start of a tile */
    kf_sponge *secret;
    uint8_t *c, *s;
} panel;

static uint8_t *sums_at(const panel *p, size_t row, size_t column)
{
    const size_t index = row * p->columns + column;
    return index < p->held ? p->sums + 2 * index : p->spill + 2 * (index - p->held);
}

/* Reads on in the noise stream, which STREAM(a) holds, from sample `from` up to sample `to`. */
static KF_NOINLINE void skip(matrix *a, size_t from, size_t to)
{
    for (size_t step; from < to; from += step) {
        step = least(to - from, KF_TILE_COLUMNS);
        kf_sponge_squeeze(STREAM(a), TILE(a)->entries[0], 2 * step);
    }
}

/* Sets the panel to E' and its rows of C to E'' + Encode(u), and finds its rows of S'. */
static void start_panel(const encryption *e, const panel *p, matrix *a)
{
    size_t at = 0;
    uint8_t *const noise_input = TILE(a)->entries[0];
    *noise_input = 0x96;
    derive(noise_input + 1, e, STREAM(a));
    kf_sponge_of(STREAM(a), HASH, noise_input, 1 + NOISE_SEED_BYTES);
    KF_ROLLED
    for (size_t k = 0; k < p->rows; k++) {
        skip(a, at, (p->row + k) * N);
        at = (p->row + k) * N;
        kf_copy(&p->secret[k], STREAM(a), sizeof(kf_sponge));
    }
    KF_ROLLED
    for (size_t k = 0; k < p->rows; k++) {
        const size_t first = (8 + p->row + k) * N + p->column;
        skip(a, at, first);
        KF_ROLLED
        for (size_t j = 0; j < p->columns; j += KF_TILE_COLUMNS)
            sample(sums_at(p, k, j), STREAM(a), least(p->columns - j, KF_TILE_COLUMNS));
        at = first + p->columns;
    }
    skip(a, at, 16 * N + 8 * p->row);
    sample(p->c, STREAM(a), 8 * p->rows);
    KF_ROLLED
    for (size_t k = 0; k < p->rows; k++) {
        uint32_t digits = 0;
        for (size_t i = DIGIT_BITS; i--;)
            digits = digits << 8 | e->message[(p->row + k) * DIGIT_BITS + i];
        KF_ROLLED
        for (size_t j = 8 * k; j < 8 * k + 8; j++, digits >>= DIGIT_BITS)
            kf_set_entry(p->c, j, kf_entry(p->c, j) + (digits << (D - DIGIT_BITS)));
    }
}

/* Adds S' A to the panel and S' B to its rows of C. A row of A is hashed only as far as the panel reaches. */
static void multiply_panel(const uint8_t *pk, const panel *p, matrix *a)
{
    for (size_t i = 0; i < N; i += KF_TILE_ROWS) {
        KF_ROLLED
        for (size_t k = 0; k < p->rows; k++)
            sample(p->s + 2 * KF_TILE_ROWS * k, &p->secret[k], KF_TILE_ROWS);
        start_rows(a, pk, i);
        KF_ROLLED
        for (size_t j = 0; j < p->column + p->columns; j += KF_TILE_COLUMNS) {
            next_tile(a, j);
            if (j < p->column)
                continue;
            KF_ROLLED
            for (size_t k = 0; k < p->rows; k += KF_TILE_GROUP)
                kf_times_tile(sums_at(p, k, j - p->column), TILE(a), p->s + 2 * KF_TILE_ROWS * k, 2 * p->columns);
        }
        unpack_tile(TILE(a), pk + SEED_A_BYTES + D * i, D, 8);
        KF_ROLLED
        for (size_t k = 0; k < p->rows; k += KF_TILE_GROUP)
            kf_times_tile(p->c + 16 * k, TILE(a), p->s + 2 * KF_TILE_ROWS * k, 16);
    }
}

/* Writes or compares eight entries, from entry `index` of B' and C laid end to end. */
static KF_NOINLINE void emit(encryption *e, size_t index, const uint8_t *entries)
{
    uint8_t packed[D];
    pack8(e->ct ? e->ct + index / 8 * D : packed, entries);
    if (!e->ct)
        e->differs |= kf_differ(packed, e->expected + index / 8 * D, D);
}

static KF_NOINLINE void encrypt_panel(encryption *e, const panel *p)
{
    matrix a;
    start_panel(e, p, &a);
    multiply_panel(e->pk, p, &a);
    KF_ROLLED
    for (size_t k = 0; k < p->rows; k++) {
        KF_ROLLED
        for (size_t j = 0; j < p->columns; j += 8)
            emit(e, (p->row + k) * N + p->column + j, sums_at(p, k, j));
    }
    KF_ROLLED
    for (size_t k = 0; k < p->rows; k++)
        emit(e, 8 * (N + p->row + k), p->c + 16 * k);
}

#ifdef KF_SMALL
#define PANEL_HEIGHT 2
#define PANEL_WIDTH (6 * KF_TILE_COLUMNS)
#else
#define PANEL_HEIGHT 8
#define PANEL_WIDTH N
#endif

typedef struct {
    PANEL_ROWS(PANEL_HEIGHT);
    uint32_t sums[PANEL_HEIGHT * PANEL_WIDTH / 2];
} stack_panel;

/* The narrow panel goes on the left, where it needs the fewest blocks of A. */
#define ROW_TILES ((N + KF_TILE_COLUMNS - 1) / KF_TILE_COLUMNS)
#define FIRST_WIDTH (PANEL_WIDTH == N ? N : (ROW_TILES - 1) * KF_TILE_COLUMNS % PANEL_WIDTH + KF_TILE_COLUMNS)

static KF_NOINLINE void encrypt_on_stack(encryption *e)
{
    stack_panel room;
    panel p = {
        0, PANEL_HEIGHT, 0, 0, (uint8_t *)room.sums, 8 * N, NULL, room.secret, (uint8_t *)room.c, (uint8_t *)room.s};
    for (; p.row < 8; p.row += PANEL_HEIGHT) {
        for (p.column = 0; p.column < N; p.column += p.columns) {
            p.columns = least(N - p.column, p.column ? PANEL_WIDTH : FIRST_WIDTH);
            encrypt_panel(e, &p);
        }
    }
}

#ifdef KF_SMALL
/* Encapsulation needs one pass only, since B' can be summed in the ciphertext and packed in place. The room of C
 * allows for alignment. 15-bit entries leave too little room for the last row, whose end stays on the stack. */
#define HELD_IN_CT (D == 16 ? 8 * N : 7 * N + 4 * KF_TILE_COLUMNS)

typedef struct {
    PANEL_ROWS(8);
    uint32_t spill[(8 * N - HELD_IN_CT) / 2 + 1];
} ciphertext_panel;

static KF_NOINLINE void encrypt_to_ct(encryption *e)
{
    ciphertext_panel room;
    uint8_t *aligned = e->ct + (0 - (uintptr_t)e->ct) % 4;
    const panel p = {
        0, 8, 0, N, aligned, HELD_IN_CT, (uint8_t *)room.spill, room.secret, (uint8_t *)room.c, (uint8_t *)room.s};
    encrypt_panel(e, &p);
}
#else
#define encrypt_to_ct encrypt_on_stack
#endif

/* SPDX-License-Identifier: MIT */
/* Where FrodoKEM's matrices come from: the public one, the noise, and packed bytes. */

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* A `matrix` is KF_TILE_ROWS rows of A, each a SHAKE128 stream of its own, read side by side into TILE. Until the rows
 * start, STREAM is free for another use. next_tile() moves on to the tile that starts at `column`, which is the next
 * block of every row. */
#if KF_FOUR_WAYS && KF_TILE_ROWS == 2 * KF_WAYS

/* Four rows wait while the others are permuted, and the tile lends its room as scratch. */
typedef struct {
    union {
        kf_lane_x4 state[25];
        kf_sponge stream;
    } waiting;
    union {
        kf_keccak_x4 x4;
        struct {
            kf_lane_x4 state[25];
            kf_tile tile;
        } read;
    } active;
} matrix;
#define TILE(a) (&(a)->active.read.tile)
#define STREAM(a) (&(a)->waiting.stream)

static KF_NOINLINE void start_rows(matrix *a, const uint8_t seed[SEED_A_BYTES], size_t row)
{
    kf_keccak_x4 *const x4 = &a->active.x4;
    uint8_t input[2 + SEED_A_BYTES];
    kf_copy(input + 2, seed, SEED_A_BYTES);
    KF_ROLLED
    for (unsigned i = 0; i < KF_TILE_ROWS; i++) {
        if (i == KF_WAYS)
            kf_swap_states_x4(x4->state, a->waiting.state);
        kf_set_entry(input, 0, (uint32_t)(row + i));
        kf_sponge_of(&x4->scratch.sponge, KF_SHAKE128, input, sizeof input);
        kf_keccak_x4_put(x4, i % KF_WAYS, x4->scratch.sponge.state);
    }
}

/* The two fours change places once for each tile. */
static void next_tile(matrix *a, size_t column)
{
    const size_t first = column / KF_TILE_COLUMNS % 2 * KF_WAYS;
    kf_keccak_x4_permute(&a->active.x4);
    kf_swap_states_x4(a->active.x4.state, a->waiting.state);
    kf_keccak_x4_permute(&a->active.x4);
    TILE(a)->columns = (uint32_t)least(N - column, KF_TILE_COLUMNS);
    kf_rows_of_states_x4(TILE(a)->entries + first, a->active.x4.state);
    kf_rows_of_states_x4(TILE(a)->entries + KF_WAYS - first, a->waiting.state);
}

#else

typedef struct {
    kf_sponge rows[KF_TILE_ROWS];
    kf_tile tile;
} matrix;
#define TILE(a) (&(a)->tile)
#define STREAM(a) ((a)->rows)

static KF_NOINLINE void start_rows(matrix *a, const uint8_t seed[SEED_A_BYTES], size_t row)
{
    uint8_t input[2 + SEED_A_BYTES];
    kf_copy(input + 2, seed, SEED_A_BYTES);
    KF_ROLLED
    for (size_t i = 0; i < KF_TILE_ROWS; i++) {
        kf_set_entry(input, 0, (uint32_t)(row + i));
        kf_sponge_of(&a->rows[i], KF_SHAKE128, input, sizeof input);
    }
}

static void next_tile(matrix *a, size_t column)
{
    a->tile.columns = (uint32_t)least(N - column, KF_TILE_COLUMNS);
    KF_ROLLED
    for (size_t i = 0; i < KF_TILE_ROWS; i++) {
        kf_keccak_permute(a->rows[i].state);
        kf_keccak_extract(a->tile.entries[i], a->rows[i].state, a->tile.columns / 4);
    }
}

#endif

/* Draws an even number of samples, two to a word. A half of `size` is below 2^15, so adding 2^15 - 1 - threshold
 * sets its bit 15 exactly when it exceeds the threshold, and carries no further. */
static KF_NOINLINE void sample(uint8_t *out, kf_sponge *stream, size_t count)
{
    static const uint16_t thresholds[] = {THRESHOLDS};
    const uint32_t both = 0x10001, tops = 0x8000 * both;
    kf_sponge_squeeze(stream, out, 2 * count);
    KF_ROLLED
    for (const uint8_t *end = out + 2 * count; out != end; out += 4) {
        const uint32_t word = kf_load32(out), size = word >> 1 & ~tops, sign = kf_opaque(word & both);
        uint32_t magnitude = 0;
        for (size_t i = 0; i < sizeof thresholds / sizeof *thresholds; i++)
            magnitude += ((size + (0x7fffu - thresholds[i]) * both) & tops) >> 15;
        const uint32_t negative = kf_opaque(magnitude & ((sign << 8) - sign));
        kf_store32(out, ((magnitude | tops) - 2 * negative) ^ tops);
    }
}

/* Eight entries are D bytes, most significant bit first. `out` may overlap `in` if it starts no later. */
static KF_NOINLINE void pack8(uint8_t *out, const uint8_t *in)
{
    uint32_t pending = 0;
    for (unsigned i = 0, held = 0; i < 8; i++) {
        pending = pending << D | (kf_entry(in, i) & ((1u << D) - 1));
        for (held += D; held >= 8; held -= 8)
            *out++ = (uint8_t)(pending >> (held - 8));
    }
}

/* The inverse, except that bits above D hold junk. */
static KF_NOINLINE void unpack8(uint8_t *out, const uint8_t *in)
{
    uint32_t pending = 0;
    for (unsigned i = 0, held = 0; i < 8; i++) {
        for (; held < D; held += 8)
            pending = pending << 8 | *in++;
        held -= D;
        kf_set_entry(out, i, pending >> held);
    }
}

/* Fills a tile from a packed matrix whose rows are `stride` bytes apart. `columns` is a multiple of 8. */
static void unpack_tile(kf_tile *tile, const uint8_t *in, size_t stride, size_t columns)
{
    tile->columns = (uint32_t)columns;
    KF_ROLLED
    for (size_t i = 0; i < KF_TILE_ROWS; i++) {
        KF_ROLLED
        for (size_t j = 0; j < columns / 8; j++)
            unpack8(tile->entries[i] + 16 * j, in + i * stride + D * j);
    }
}

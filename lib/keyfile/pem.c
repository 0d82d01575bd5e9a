/* SPDX-License-Identifier: MIT */
/* PEM (RFC 7468). Which characters are base64 digits is public, as the file's layout; their values are secret. */
#include "pem.h"
#include "../common/ct.h"
#include "../common/declassify.h"
#include "../common/wipe.h"

#define LINE_BYTES 48

typedef struct {
    const char *bytes;
    size_t at, end;
} text;

#define TEXT(t)                \
    KF_READS(t->bytes, t->end) \
    KF_REQUIRES(t->at <= t->end)
#define MOVES_IN(t)                 \
    TEXT(t)                         \
    KF_WRITES(&t->at, sizeof t->at) \
    KF_ENSURES(KF_OLD(t->at) <= t->at && t->at <= t->end)
#define WORD(literal) literal, sizeof literal - 1

/* The mask of low <= x <= high, for bytes. */
static KF_INLINE uint32_t within(uint32_t x, uint32_t low, uint32_t high)
{
    return kf_opaque(kf_opaque(((x - low) | (high - x)) >> 31) - 1); /* with no `mvn`, for Armv8.1-M */
}

/* One more than the value of a base64 digit, or zero for any other character. */
static uint32_t decode_digit(uint32_t c)
{
    return (within(c, 'A', 'Z') & (c - 'A' + 1)) | (within(c, 'a', 'z') & (c - 'a' + 27)) |
           (within(c, '0', '9') & (c - '0' + 53)) | (within(c, '+', '+') & 63) | (within(c, '/', '/') & 64);
}

static KF_NOINLINE char encode_digit(uint32_t value)
{
    return (char)((within(value, 0, 25) & (value + 'A')) | (within(value, 26, 51) & (value - 26 + 'a')) |
                  (within(value, 52, 61) & (value - 52 + '0')) | (within(value, 62, 62) & '+') |
                  (within(value, 63, 63) & '/'));
}

/* The next character, or NUL at the end of the text. */
static uint32_t peek(const text *t)
{
    return t->at < t->end ? (uint8_t)t->bytes[t->at] : 0;
}

/* The same, but 'A' for every base64 digit. */
static KF_NOINLINE uint32_t peek_layout(const text *t)
{
    const uint32_t c = peek(t);
    uint32_t shown = kf_select(kf_mask_nonzero(decode_digit(c)), 'A', c);
    KF_DECLASSIFY_WORD(shown); /* it is the same for every key */
    return shown;
}

static int is_space(uint32_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static uint32_t upper(uint32_t c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

/* Moves past as much of a word as comes next, in either case, and tells whether that was all of it. */
#define follow_contract    \
    MOVES_IN(t)            \
    KF_READS(word, length) \
    KF_ENSURES(!kf_result || t->at - KF_OLD(t->at) == length)
static KF_NOINLINE int follow(text *t, const char *word, size_t length)
{
    size_t n = 0;
    KF_INVARIANT(n <= length && n <= t->end - t->at, n);
    while (n < length && n < t->end - t->at && upper((uint8_t)t->bytes[t->at + n]) == upper((uint8_t)word[n]))
        n++;
    t->at += n;
    return n == length;
}

/* Moves past a word if all of it comes next. */
static KF_NOINLINE int take(text *t, const char *word, size_t length)
{
    const size_t start = t->at;
    if (follow(t, word, length))
        return 1;
    t->at = start;
    return 0;
}

/* Moves to the dashes that end a label. */
#define pass_label_contract MOVES_IN(t)
static KF_NOINLINE void pass_label(text *t)
{
    KF_INVARIANT(KF_AT_FIRST(t->at) <= t->at && t->at <= t->end, t->at);
    while (peek(t) >= ' ' && peek(t) != '-')
        t->at++;
}

/* Moves past the next "-----BEGIN " that has only space, or the end of another block, before it on its line. */
#define find_block_contract \
    MOVES_IN(t)             \
    KF_ENSURES(!kf_result || t->at > KF_OLD(t->at))
static KF_NOINLINE int find_block(text *t, int line_is_blank)
{
    KF_INVARIANT(KF_AT_FIRST(t->at) <= t->at && t->at <= t->end, t->at, line_is_blank);
    while (peek_layout(t)) {
        const uint32_t c = peek_layout(t);
        if (c == '-' && line_is_blank && take(t, WORD("-----BEGIN ")))
            return 1;
        if (c == '-' && take(t, WORD("-----END "))) {
            pass_label(t);
            line_is_blank = take(t, WORD("-----"));
        } else if (c != 0xef || !take(t, WORD("\xef\xbb\xbf"))) {
            line_is_blank = c == '\n' || c == '\r' || (line_is_blank && is_space(c));
            t->at++;
        }
    }
    return 0;
}

/* Moves to the label of the first block that is a key, or if there is none, of the first block. */
#define find_key_contract MOVES_IN(t)
static KF_NOINLINE int find_key(text *t)
{
    if (!find_block(t, 1))
        return 0;
    const size_t first = t->at;
    KF_INVARIANT(first <= t->at && t->at <= t->end, t->at);
    for (;;) {
        const size_t label = t->at;
        pass_label(t);
        text last_word = {t->bytes, t->at - label < 4 ? t->at : t->at - 4, t->at};
        const int is_key = take(&last_word, WORD(" KEY"));
        if (is_key || !find_block(t, 0)) {
            t->at = is_key ? label : first;
            return 1;
        }
    }
}

/* Whether a text begins as UTF-16 and UTF-32 do: with their byte order mark, or with a character that is half zeros. */
static int is_wide(text *t)
{
    uint32_t c[4];
    KF_ROLLED
    for (t->at = 0; t->at < 4; t->at++)
        c[t->at] = t->at < t->end ? peek_layout(t) : 1;
    const int marked = (c[0] == 0xff && c[1] == 0xfe) || (c[0] == 0xfe && c[1] == 0xff);
    return marked || (!c[0] && !c[2] && c[1] && c[3]) || (!c[1] && !c[3] && c[0]) || (!c[0] && !c[1] && c[3] > 1);
}

/* The error for a text that does not go on as it should. */
static int unexpected(const text *t)
{
    return peek_layout(t) ? KF_ERROR_MALFORMED : KF_ERROR_TRUNCATED;
}

/* Decodes up to the dash that begins the last line. Spare bits before the padding are ignored. */
#define decode_body_contract          \
    MOVES_IN(t)                       \
    KF_WRITES(length, sizeof *length) \
    KF_WRITES(der, *length)           \
    KF_ENSURES(*length <= KF_OLD(*length))
static int decode_body(uint8_t *der, size_t *length, text *t)
{
    size_t written = 0;
    uint32_t held = 0, bits = 0, padding = 0;
    KF_INVARIANT(KF_AT_FIRST(t->at) <= t->at && t->at <= t->end && written <= *length && bits < 8, t->at, written, held,
                 bits, padding, KF_ALL_OF(der));
    for (; peek_layout(t) != '-'; t->at++) {
        const uint32_t c = peek_layout(t);
        if (c == 'A' && !padding) {
            held = held << 6 | (decode_digit(peek(t)) - 1);
            bits += 6;
        } else if (c == '=' && padding < 2) {
            padding++;
        } else if (!is_space(c)) {
            return unexpected(t);
        }
        if (bits >= 8) {
            if (written == *length)
                return KF_ERROR_NO_ROOM;
            der[written++] = (uint8_t)(held >> (bits -= 8));
        }
    }
    *length = written;
    return written && bits == 2 * padding ? KF_OK : KF_ERROR_MALFORMED;
}

static KF_NOINLINE int pem_to_der(uint8_t *der, size_t *length, const char *pem, size_t pem_length)
{
    text t = {pem, 0, pem_length};
    if (!find_key(&t))
        return is_wide(&t) ? KF_ERROR_NOT_UTF8 : KF_ERROR_NOT_PEM;
    text label = {pem, t.at, 0};
    pass_label(&t);
    label.end = t.at;
    if (!follow(&t, WORD("-----")))
        return unexpected(&t);

    const int status = decode_body(der, length, &t);
    if (status == KF_ERROR_NO_ROOM) /* a buffer that is sized for a key is too short for these, so say the cause */
        return take(&label, WORD("CERTIFICATE")) ? KF_ERROR_CERTIFICATE
               : take(&label, WORD("ENCRYPTED")) ? KF_ERROR_ENCRYPTED
                                                 : status;
    if (status)
        return status;
    if (take(&t, WORD("-TYPE: 4,ENCRYPTED"))) /* RFC 1421's Proc-Type, whose first letters passed for digits */
        return KF_ERROR_ENCRYPTED;
    const int ends = follow(&t, WORD("-----END ")) && follow(&t, pem + label.at, label.end - label.at);
    return ends && follow(&t, WORD("-----")) ? KF_OK : unexpected(&t);
}

/* It counts what it is given, and writes what fits. */
typedef struct {
    char *start;
    size_t used, room;
} writer;

static KF_NOINLINE void put(writer *w, char c)
{
    if (w->used < w->room)
        w->start[w->used] = c;
    w->used++;
}

#define put_text_contract        \
    KF_READS(words, length)      \
    KF_WRITES(w->start, w->room) \
    KF_WRITES(&w->used, sizeof w->used)
static KF_NOINLINE void put_text(writer *w, const char *words, size_t length)
{
    KF_INVARIANT(n <= length, n, w->used, KF_ALL_OF(w->start));
    for (size_t n = 0; n < length; n++)
        put(w, words[n]);
}

static KF_NOINLINE int der_to_pem(char *pem, size_t *length, const uint8_t *der, size_t der_length, const char *label,
                                  size_t label_length)
{
    writer w = {pem, 0, *length};
    put_text(&w, WORD("-----BEGIN ")), put_text(&w, label, label_length), put_text(&w, WORD("-----\n"));
    KF_INVARIANT(at <= der_length, at, in_line, w.used, KF_ALL_OF(pem));
    for (size_t at = 0, in_line = 0; at < der_length;) {
        const size_t count = der_length - at < 3 ? der_length - at : 3;
        const uint32_t group =
            (uint32_t)der[at] << 16 | (count > 1 ? (uint32_t)der[at + 1] << 8 : 0) | (count > 2 ? der[at + 2] : 0u);
        put(&w, encode_digit(group >> 18)), put(&w, encode_digit(group >> 12 & 63));
        put(&w, count > 1 ? encode_digit(group >> 6 & 63) : '='), put(&w, count > 2 ? encode_digit(group & 63) : '=');
        at += count, in_line += count;
        if (in_line == LINE_BYTES || at == der_length)
            put(&w, '\n'), in_line = 0;
    }
    put_text(&w, WORD("-----END ")), put_text(&w, label, label_length), put_text(&w, WORD("-----\n"));
    *length = w.used;
    put(&w, 0);
    return w.used <= w.room ? KF_OK : KF_ERROR_NO_ROOM;
}

KF_DEFINE_SCRUBBER(scrub, 128)

static KF_INLINE int finish(int status, void *out, size_t *length, size_t room)
{
    if (status) {
        kf_wipe(out, room);
        *length = 0;
    }
    scrub();
    return status;
}

KF_ENTRY int kf_pem_to_der(uint8_t *der, size_t *length, const char *pem, size_t pem_length)
{
    const size_t room = *length;
    if (kf_overlap(der, room, pem, pem_length))
        return KF_ERROR_OVERLAP;
    return finish(pem_to_der(der, length, pem, pem_length), der, length, room);
}

KF_ENTRY int kf_der_to_pem(char *pem, size_t *length, const uint8_t *der, size_t der_length, const char *label)
{
    const size_t room = *length;
    size_t label_length = 0;
    KF_INVARIANT(label_length < KF_BYTES_FROM(label), label_length);
    while (kf_opaque((uint8_t)label[label_length])) /* opaque, or this would become a call of strlen */
        label_length++;
    if (kf_overlap(pem, room, der, der_length) || kf_overlap(pem, room, label, label_length + 1))
        return KF_ERROR_OVERLAP;
    return finish(der_to_pem(pem, length, der, der_length, label, label_length), pem, length, room);
}

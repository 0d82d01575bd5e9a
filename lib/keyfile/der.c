/* SPDX-License-Identifier: MIT */
#include "der.h"
#include "../common/bytes.h"
#include "../common/ct.h"

enum { INTEGER = 2, BIT_STRING = 3, OCTET_STRING = 4, SEQUENCE = 0x30 };
enum { SEED = 0x80, PUBLIC_KEY = 0x81, ATTRIBUTES = 0xa0 };

/* An AlgorithmIdentifier with no parameters: 2.16.840.1.101.3.4.4, and then k - 1. */
static const uint8_t algorithm[12] = {SEQUENCE, 11, 6, 9, 0x60, 0x86, 0x48, 1, 0x65, 3, 4, 4};

typedef struct {
    const uint8_t *at;
    size_t left;
} span;

static int next_tag(const span *s)
{
    return s->left ? *s->at : 0;
}

/* Splits off the content of the next element, which must have this tag and a length below 2^16 in its shortest form. */
#define PART_OF_OLD(part) (KF_IS_IN(part->at, KF_OLD(s->at), KF_OLD(s->left)) && part->left <= KF_BYTES_FROM(part->at))
#define take_contract                   \
    KF_READS(s->at, s->left)            \
    KF_WRITES(s, sizeof *s)             \
    KF_WRITES(content, sizeof *content) \
    KF_ENSURES(PART_OF_OLD(s))          \
    KF_ENSURES(kf_result || PART_OF_OLD(content))
static KF_NOINLINE int take(span *content, span *s, int tag)
{
    if (s->left && *s->at != tag)
        return KF_ERROR_MALFORMED;
    if (s->left < 2)
        return KF_ERROR_TRUNCATED;
    size_t length = s->at[1], header = 2;
    if (length >= 0x80) {
        header += length - 0x80;
        if (header != 3 && header != 4)
            return KF_ERROR_MALFORMED;
        if (s->left < header)
            return KF_ERROR_TRUNCATED;
        length = header == 3 ? s->at[2] : (size_t)s->at[2] << 8 | s->at[3];
        if (length < (header == 3 ? 0x80u : 0x100u))
            return KF_ERROR_MALFORMED;
    }
    if (length > s->left - header)
        return KF_ERROR_TRUNCATED;
    content->at = s->at + header, content->left = length;
    s->at += header + length, s->left -= header + length;
    return KF_OK;
}

/* The content of the next element if it has this tag and length, or null. */
static const uint8_t *take_exactly(span *s, int tag, size_t length)
{
    span content;
    return take(&content, s, tag) == KF_OK && content.left == length ? content.at : NULL;
}

/* The public key in the content of a bit string, whose first byte counts the unused bits; or null. */
static const uint8_t *public_key_in(const span *bits, unsigned k)
{
    return bits->left == 1 + KF_DER_EK_BYTES(k) && *bits->at == 0 ? bits->at + 1 : NULL;
}

/* What may follow a secret key (RFC 5958): attributes, which we pass over, and in version 2 the public key. */
static int take_options(kf_der_parts *found, unsigned k, unsigned version, span *body)
{
    span option;
    if (next_tag(body) == ATTRIBUTES && take(&option, body, ATTRIBUTES))
        return KF_ERROR_MALFORMED;
    if (version == 1 && !take(&option, body, PUBLIC_KEY))
        found->public_key = public_key_in(&option, k);
    return version == 0 || found->public_key ? KF_OK : KF_ERROR_MALFORMED;
}

/* Finds the string that holds the key: a bit string in a public file, and an octet string in a secret one. */
static KF_NOINLINE int find_string(span *string, kf_der_parts *found, int tag, unsigned k, const uint8_t *der,
                                   size_t length)
{
    span file = {der, length}, body, name;
    found->seed = found->key = found->public_key = NULL;
    if (length && *der != SEQUENCE)
        return KF_ERROR_NOT_DER;
    const int status = take(&body, &file, SEQUENCE);
    if (status || file.left)
        return status ? status : KF_ERROR_MALFORMED;

    const int is_secret = next_tag(&body) == INTEGER;
    const uint8_t *const version = is_secret ? take_exactly(&body, INTEGER, 1) : NULL;
    if (is_secret && (next_tag(&body) == INTEGER || next_tag(&body) == OCTET_STRING))
        return KF_ERROR_WRONG_ALGORITHM; /* the older formats of RSA and of elliptic curves */
    if (take(&name, &body, SEQUENCE))
        return KF_ERROR_MALFORMED;
    if (!is_secret && next_tag(&body) == SEQUENCE)
        return KF_ERROR_CERTIFICATE;
    if (!is_secret && next_tag(&body) == OCTET_STRING)
        return KF_ERROR_ENCRYPTED;
    if (take(string, &body, is_secret ? OCTET_STRING : BIT_STRING))
        return KF_ERROR_MALFORMED;

    if (name.left < 11 || kf_differ(name.at, algorithm + 2, 10) || name.at[10] < 1 || name.at[10] > 3)
        return KF_ERROR_WRONG_ALGORITHM;
    if (is_secret != (tag == OCTET_STRING))
        return KF_ERROR_WRONG_KIND;
    if (name.at[10] != k - 1)
        return KF_ERROR_WRONG_SET;
    if (is_secret && (!version || take_options(found, k, *version, &body)))
        return KF_ERROR_MALFORMED;
    return name.left != 11 || body.left ? KF_ERROR_MALFORMED : KF_OK;
}

int kf_der_find_public(kf_der_parts *found, unsigned k, const uint8_t *der, size_t length)
{
    span bits;
    const int status = find_string(&bits, found, BIT_STRING, k, der, length);
    if (status)
        return status;
    found->key = public_key_in(&bits, k);
    return found->key ? KF_OK : KF_ERROR_MALFORMED;
}

/* Takes a seed, dk, or dk and then ek, by their lengths alone: the first bytes of these are secret. */
static KF_NOINLINE int take_bare(kf_der_parts *found, unsigned k, const span *s)
{
    if (s->left == 64) {
        found->seed = s->at;
    } else if (s->left == KF_DER_DK_BYTES(k)) {
        found->key = s->at;
    } else if (s->left == KF_DER_DK_BYTES(k) + KF_DER_EK_BYTES(k)) {
        const uint8_t *const ek = s->at + KF_DER_DK_BYTES(k);
        if (found->public_key && kf_differ(found->public_key, ek, KF_DER_EK_BYTES(k)))
            return KF_ERROR_SECRET_KEY;
        found->key = s->at, found->public_key = ek;
    } else {
        return KF_ERROR_MALFORMED;
    }
    return KF_OK;
}

/* RFC 9935 has a tagged seed, dk in an octet string, or both. Before it, software wrote what take_bare() reads, either
 * as it is or in an octet string. No two of these have the same length, but for the two seeds with a tag. */
int kf_der_find_secret(kf_der_parts *found, unsigned k, const uint8_t *der, size_t length)
{
    span choice, inner;
    int status = find_string(&choice, found, OCTET_STRING, k, der, length);
    if (status || (status = take_bare(found, k, &choice)) != KF_ERROR_MALFORMED)
        return status;
    const int tag = next_tag(&choice);
    if (take(&inner, &choice, tag) || choice.left)
        return KF_ERROR_MALFORMED;
    if (tag == OCTET_STRING || (tag == SEED && inner.left == 64))
        return take_bare(found, k, &inner);
    if (tag == SEQUENCE && (found->seed = take_exactly(&inner, OCTET_STRING, 64)) != NULL)
        found->key = take_exactly(&inner, OCTET_STRING, KF_DER_DK_BYTES(k));
    return found->key && !inner.left ? KF_OK : KF_ERROR_MALFORMED;
}

static uint8_t *put_long_header(uint8_t *out, int tag, size_t length)
{
    out[0] = (uint8_t)tag, out[1] = 0x82, out[2] = (uint8_t)(length >> 8), out[3] = (uint8_t)length;
    return out + 4;
}

static uint8_t *put(uint8_t *out, const uint8_t *bytes, size_t length)
{
    kf_copy(out, bytes, length);
    return out + length;
}

static uint8_t *put_algorithm(uint8_t *out, unsigned k)
{
    out = put(out, algorithm, sizeof algorithm);
    *out = (uint8_t)(k - 1);
    return out + 1;
}

void kf_der_write_public(uint8_t *der, unsigned k, const uint8_t *ek)
{
    der = put_algorithm(put_long_header(der, SEQUENCE, 18 + KF_DER_EK_BYTES(k)), k);
    der = put_long_header(der, BIT_STRING, 1 + KF_DER_EK_BYTES(k));
    *der = 0;
    put(der + 1, ek, KF_DER_EK_BYTES(k));
}

void kf_der_write_seed(uint8_t *der, unsigned k, const uint8_t seed[64])
{
    static const uint8_t version[] = {SEQUENCE, 84, INTEGER, 1, 0}, choice[] = {OCTET_STRING, 66, SEED, 64};
    der = put_algorithm(put(der, version, sizeof version), k);
    put(put(der, choice, sizeof choice), seed, 64);
}

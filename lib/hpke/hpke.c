/* SPDX-License-Identifier: MIT */
/* HPKE (RFC 9180, 4 to 5.3). Secrets here are only copied, XORed and handed on, and each function wipes its own. */
#include <kemforge/config.h>
#include "../common/bytes.h"

#ifdef KF_HPKE

#include <kemforge/hpke.h>
#include <psa/crypto.h>

#define SECRET_BYTES 32 /* of either KEM */
#define MAX_HASH_BYTES 64

enum { ERASED, SENDER, RECEIVER };
enum { KDF_AT = 7, AEAD_AT = 9 }; /* the low bytes of those identifiers in suite_id */

struct kf_hpke_kem {
    uint16_t id, enc_bytes, seed_bytes;
    int (*encaps)(uint8_t *enc, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);
    int (*decaps)(uint8_t *ss, const uint8_t *enc, const uint8_t *sk, size_t sk_length);
};

typedef struct {
    const void *bytes;
    size_t length;
} piece;

#define TEXT(literal) ((piece){literal, sizeof literal - 1})
#define COUNT(array) (sizeof(array) / sizeof *(array))

static int ml_kem_decaps(uint8_t *ss, const uint8_t *enc, const uint8_t *sk, size_t sk_length)
{
    if (sk_length == KF_ML_KEM_768_SK_BYTES)
        return kf_ml_kem_768_decaps(ss, enc, sk);
    return sk_length == 64 ? kf_ml_kem_768_decaps_from_seed(ss, enc, sk) : KF_ERROR_SECRET_KEY;
}

static int x_wing_decaps(uint8_t *ss, const uint8_t *enc, const uint8_t *sk, size_t sk_length)
{
    return sk_length == KF_X_WING_SK_BYTES ? kf_x_wing_decaps(ss, enc, sk) : KF_ERROR_SECRET_KEY;
}

const kf_hpke_kem kf_hpke_ml_kem_768 = {0x0041, KF_ML_KEM_768_CT_BYTES, 64, kf_ml_kem_768_encaps, ml_kem_decaps};
const kf_hpke_kem kf_hpke_x_wing = {0x647a, KF_X_WING_CT_BYTES, KF_X_WING_SK_BYTES, kf_x_wing_encaps, x_wing_decaps};

static size_t hash_bytes(const kf_hpke *context)
{
    return 16 + 16 * (size_t)context->suite_id[KDF_AT];
}

static size_t key_bytes(const kf_hpke *context)
{
    return context->suite_id[AEAD_AT] == KF_HPKE_AES_128_GCM ? 16 : 32;
}

/* A key stays in PSA for one operation, so that a context has nothing to release. */
static psa_status_t import(psa_key_id_t *key, psa_key_type_t type, psa_algorithm_t algorithm, psa_key_usage_t usage,
                           const uint8_t *bytes, size_t length)
{
    psa_key_attributes_t attributes = psa_key_attributes_init();
    psa_set_key_type(&attributes, type);
    psa_set_key_algorithm(&attributes, algorithm);
    psa_set_key_usage_flags(&attributes, usage);
    return psa_import_key(&attributes, bytes, length, key);
}

/* `out` may be one of the pieces. */
static int hmac(const kf_hpke *context, uint8_t *out, piece secret, const piece *pieces, size_t count)
{
    static const psa_algorithm_t hashes[] = {PSA_ALG_SHA_256, PSA_ALG_SHA_384, PSA_ALG_SHA_512};
    const psa_algorithm_t algorithm = PSA_ALG_HMAC(hashes[context->suite_id[KDF_AT] - 1]);
    psa_mac_operation_t mac = psa_mac_operation_init();
    psa_key_id_t key;
    size_t written;
    if (import(&key, PSA_KEY_TYPE_HMAC, algorithm, PSA_KEY_USAGE_SIGN_MESSAGE, secret.bytes, secret.length))
        return KF_ERROR_PSA;
    psa_status_t status = psa_mac_sign_setup(&mac, key, algorithm);
    for (size_t i = 0; i < count && !status; i++)
        status = psa_mac_update(&mac, pieces[i].bytes, pieces[i].length);
    if (!status)
        status = psa_mac_sign_finish(&mac, out, hash_bytes(context), &written);
    psa_mac_abort(&mac);
    return psa_destroy_key(key) || status ? KF_ERROR_PSA : KF_OK;
}

static int labeled_extract(const kf_hpke *context, uint8_t *out, piece salt, piece label, piece material)
{
    const piece pieces[] = { TEXT("HPKE-v1"), {context->suite_id, sizeof context->suite_id}, label, material };
    return hmac(context, out, salt, pieces, COUNT(pieces));
}

/* For at most 255 blocks. */
static int labeled_expand(const kf_hpke *context, uint8_t *out, size_t length, const uint8_t *secret, piece label,
                          piece info)
{
    const size_t size = hash_bytes(context);
    const uint8_t total[2] = {(uint8_t)(length >> 8), (uint8_t)length};
    uint8_t block[MAX_HASH_BYTES], number = 1;
    piece pieces[] = {
        {block, 0},
        {total, 2},
        TEXT("HPKE-v1"),
        {context->suite_id, sizeof context->suite_id},
        label,
        info,
        {&number, 1}
    };
    int status = KF_OK;
    for (size_t at = 0; at < length && !status; at += size, number++, pieces[0].length = size) {
        status = hmac(context, block, (piece){secret, size}, pieces, COUNT(pieces));
        kf_copy(out + at, block, length - at < size ? length - at : size);
    }
    kf_wipe(block, sizeof block);
    return status;
}

static int choose_suite(kf_hpke *context, const kf_hpke_suite *suite)
{
    if (!suite->kem || suite->kdf < 1 || suite->kdf > 3 || suite->aead < 1 || suite->aead > 3)
        return KF_ERROR_ARGUMENT;
    const uint16_t kem = suite->kem->id;
    kf_wipe(context, sizeof *context);
    kf_copy(context->suite_id, "HPKE", 4);
    context->suite_id[4] = (uint8_t)(kem >> 8), context->suite_id[5] = (uint8_t)kem;
    context->suite_id[KDF_AT] = (uint8_t)suite->kdf, context->suite_id[AEAD_AT] = (uint8_t)suite->aead;
    return KF_OK;
}

/* Section 5.1, with no pre-shared key. PSA takes no empty key, but HMAC pads a key with zeros. */
static KF_NOINLINE int key_schedule(kf_hpke *context, const uint8_t shared[SECRET_BYTES], piece info)
{
    static const uint8_t zeros[SECRET_BYTES] = {0};
    const size_t size = hash_bytes(context);
    uint8_t transcript[1 + 2 * MAX_HASH_BYTES], secret[MAX_HASH_BYTES];
    const piece no_salt = {zeros, sizeof zeros}, nothing = {zeros, 0}, bound = {transcript, 1 + 2 * size};
    transcript[0] = 0; /* the base mode */
    const int failed = labeled_extract(context, transcript + 1, no_salt, TEXT("psk_id_hash"), nothing) ||
                       labeled_extract(context, transcript + 1 + size, no_salt, TEXT("info_hash"), info) ||
                       labeled_extract(context, secret, (piece){shared, SECRET_BYTES}, TEXT("secret"), nothing) ||
                       labeled_expand(context, context->key, key_bytes(context), secret, TEXT("key"), bound) ||
                       labeled_expand(context, context->base_nonce, 12, secret, TEXT("base_nonce"), bound) ||
                       labeled_expand(context, context->exporter_secret, size, secret, TEXT("exp"), bound);
    kf_wipe(secret, sizeof secret);
    return failed ? KF_ERROR_PSA : KF_OK;
}

static int zeroed_if(int status, void *output, size_t length)
{
    if (status)
        kf_wipe(output, length);
    return status;
}

int kf_hpke_start_sender(kf_hpke *context, uint8_t *enc, const kf_hpke_suite *suite, const uint8_t *pk,
                         const uint8_t *info, size_t info_length, const kf_rng *rng)
{
    uint8_t shared[SECRET_BYTES];
    int status = choose_suite(context, suite);
    if (!status)
        status = suite->kem->encaps(enc, shared, pk, rng);
    if (!status)
        status = key_schedule(context, shared, (piece){info, info_length});
    kf_wipe(shared, sizeof shared);
    context->role = SENDER;
    zeroed_if(status, enc, suite->kem ? suite->kem->enc_bytes : 0);
    return zeroed_if(status, context, sizeof *context);
}

int kf_hpke_start_receiver(kf_hpke *context, const uint8_t *enc, const kf_hpke_suite *suite, const uint8_t *sk,
                           size_t sk_length, const uint8_t *info, size_t info_length)
{
    uint8_t shared[SECRET_BYTES];
    int status = choose_suite(context, suite);
    if (!status)
        status = suite->kem->decaps(shared, enc, sk, sk_length);
    if (!status)
        status = key_schedule(context, shared, (piece){info, info_length});
    kf_wipe(shared, sizeof shared);
    context->role = RECEIVER;
    return zeroed_if(status, context, sizeof *context);
}

/* Section 5.2: seals or opens the next message. */
static int next_message(kf_hpke *context, int role, uint8_t *out, size_t out_length, piece in, piece aad)
{
    if (context->role != role || context->sequence == UINT64_MAX)
        return KF_ERROR_ARGUMENT;
    const int is_chacha = context->suite_id[AEAD_AT] == KF_HPKE_CHACHA20_POLY1305;
    const psa_algorithm_t algorithm = is_chacha ? PSA_ALG_CHACHA20_POLY1305 : PSA_ALG_GCM;
    psa_key_id_t key;
    if (import(&key, is_chacha ? PSA_KEY_TYPE_CHACHA20 : PSA_KEY_TYPE_AES, algorithm,
               role == SENDER ? PSA_KEY_USAGE_ENCRYPT : PSA_KEY_USAGE_DECRYPT, context->key, key_bytes(context)))
        return KF_ERROR_PSA;

    uint8_t nonce[12];
    uint64_t sequence = context->sequence;
    for (unsigned i = sizeof nonce; i--; sequence >>= 8)
        nonce[i] = context->base_nonce[i] ^ (uint8_t)sequence;
    size_t written;
    const psa_status_t status = (role == SENDER ? psa_aead_encrypt : psa_aead_decrypt)(
        key, algorithm, nonce, sizeof nonce, aad.bytes, aad.length, in.bytes, in.length, out, out_length, &written);
    kf_wipe(nonce, sizeof nonce);
    if (psa_destroy_key(key) || status)
        return status == PSA_ERROR_INVALID_SIGNATURE ? KF_ERROR_CIPHERTEXT : KF_ERROR_PSA;
    context->sequence++;
    return KF_OK;
}

int kf_hpke_seal(kf_hpke *context, uint8_t *sealed, const uint8_t *message, size_t length, const uint8_t *aad,
                 size_t aad_length)
{
    const size_t size = length + KF_HPKE_TAG_BYTES;
    const piece in = {message, length}, associated = {aad, aad_length};
    return zeroed_if(next_message(context, SENDER, sealed, size, in, associated), sealed, size);
}

int kf_hpke_open(kf_hpke *context, uint8_t *message, const uint8_t *sealed, size_t length, const uint8_t *aad,
                 size_t aad_length)
{
    if (length < KF_HPKE_TAG_BYTES)
        return KF_ERROR_CIPHERTEXT;
    const size_t size = length - KF_HPKE_TAG_BYTES;
    const piece in = {sealed, length}, associated = {aad, aad_length};
    return zeroed_if(next_message(context, RECEIVER, message, size, in, associated), message, size);
}

int kf_hpke_export(const kf_hpke *context, uint8_t *out, size_t length, const uint8_t *label, size_t label_length)
{
    int status = KF_ERROR_ARGUMENT;
    if (context->role != ERASED && length <= 255 * hash_bytes(context))
        status =
            labeled_expand(context, out, length, context->exporter_secret, TEXT("sec"), (piece){label, label_length});
    return zeroed_if(status, out, length);
}

/* LabeledDerive with SHAKE256, the label DeriveKeyPair and no context. */
int kf_hpke_derive_sk(uint8_t *sk, const kf_hpke_kem *kem, const uint8_t *material, size_t length)
{
    if (length < 32)
        return zeroed_if(KF_ERROR_ARGUMENT, sk, kem->seed_bytes);
    const uint8_t id[4] = {(uint8_t)(kem->id >> 8), (uint8_t)kem->id, 0, sizeof "DeriveKeyPair" - 1};
    const uint8_t size[2] = {0, (uint8_t)kem->seed_bytes};
    const piece pieces[] = { {material, length}, TEXT("HPKE-v1KEM"), {id, 4}, TEXT("DeriveKeyPair"), {size, 2} };
    kf_sha3 shake;
    kf_sha3_start(&shake, KF_SHAKE256);
    for (size_t i = 0; i < COUNT(pieces); i++)
        kf_sha3_absorb(&shake, pieces[i].bytes, pieces[i].length);
    const int status = kf_sha3_squeeze(&shake, sk, kem->seed_bytes);
    kf_wipe(&shake, sizeof shake);
    return status;
}

#endif

/* SPDX-License-Identifier: MIT */
/* Requests and replies of docs/hardware.md, over any transport. */
#include <kemforge/accel.h>
#include "../common/blank.h"
#include "../common/ct.h"
#include "../common/declassify.h"
#include "../common/random.h"
#include "../common/wipe.h"

enum { VERSION = 1, NAME_BYTES = 24, SEED_BYTES = 32, KEY_SEED_BYTES = 64 };
enum { ML_KEM = 1, ML_KEM_MAX_CT_BYTES = 1568, SMALL_RUN = 128 }; /* a set's family is the top byte of its number */
enum { IDENTIFY, ZEROIZE, LOAD_PK, LOAD_SK, ENCAPS, DECAPS, KEYPAIR };
enum { STATUS_OK = 0, STATUS_OPERATION = 2, STATUS_NO_KEY = 5, STATUS_BAD_KEY = 6 };

/* A request, and where the two fields of its reply go. A field of no bytes is left out. */
typedef struct {
    uint32_t operation;
    const uint8_t *in;
    size_t in_bytes;
    uint8_t *first, *second;
    size_t first_bytes, second_bytes;
} exchange;

KF_DEFINE_SCRUBBER(scrub, 256)

static int converse(const kf_accel *device, const exchange *x)
{
    const kf_transport *link = &device->transport;
    const uint32_t id = device->set.id;
    const size_t reply_bytes = x->second_bytes ? ((x->first_bytes + 7) & ~(size_t)7) + x->second_bytes : x->first_bytes;
    uint8_t word[8];

    kf_store32(word, VERSION | x->operation << 8 | id << 16);
    kf_store32(word + 4, (uint32_t)x->in_bytes);
    if (link->send(link->context, word, sizeof word, x->in_bytes == 0) ||
        (x->in_bytes && link->send(link->context, x->in, x->in_bytes, 1)) ||
        link->receive(link->context, word, sizeof word))
        return KF_ERROR_DEVICE;

    const uint32_t version = word[0], status = word[1], theirs = kf_load32(word) >> 16, length = kf_load32(word + 4);
    if (version == 0 || version == 0xff) /* a bus with nothing on it */
        return KF_ERROR_DEVICE;
    if (version != VERSION || theirs != id)
        return KF_ERROR_WRONG_DEVICE;
    if (status == STATUS_OPERATION && length == 0 && x->operation == KEYPAIR)
        return KF_ERROR_UNSUPPORTED;
    if (status == STATUS_NO_KEY && length == 0)
        return KF_ERROR_NO_KEY;
    if (status == STATUS_BAD_KEY && length == 0 && (x->operation == LOAD_PK || x->operation == LOAD_SK))
        return x->operation == LOAD_PK ? KF_ERROR_PUBLIC_KEY : KF_ERROR_SECRET_KEY;
    if (status != STATUS_OK || length != reply_bytes ||
        (x->first_bytes && link->receive(link->context, x->first, x->first_bytes)) ||
        (x->second_bytes && link->receive(link->context, x->second, x->second_bytes)))
        return KF_ERROR_DEVICE;
    return KF_OK;
}

static int fail(const exchange *x, int error)
{
    if (x->first_bytes)
        kf_wipe(x->first, x->first_bytes);
    if (x->second_bytes)
        kf_wipe(x->second, x->second_bytes);
    return error;
}

static KF_NOINLINE int transact(const kf_accel *device, const exchange *x)
{
    const int status = converse(device, x);
    if (status == KF_ERROR_DEVICE || status == KF_ERROR_WRONG_DEVICE) /* the streams may be out of step */
        device->transport.reset(device->transport.context);
    return status == KF_OK ? KF_OK : fail(x, status);
}

/* For the operations that draw no random bytes. */
static int call(const kf_accel *device, uint32_t operation, const uint8_t *in, size_t in_bytes, uint8_t *out,
                size_t out_bytes)
{
    const exchange x = {operation, in, in_bytes, out, NULL, out_bytes, 0};
    const int status = transact(device, &x);
    scrub();
    return status;
}

int kf_accel_open(const kf_accel *device)
{
    uint8_t name[NAME_BYTES];
    device->transport.reset(device->transport.context);
    return call(device, IDENTIFY, NULL, 0, name, sizeof name);
}

/* A key that the driver refuses takes the one before it away, as one that the device refuses does. */
static int refuse_key(const kf_accel *device, int error)
{
    const int status = kf_accel_zeroize(device);
    return status == KF_OK ? error : status;
}

/* Short blank runs are common among small coefficients, so there only a long one at either end counts. */
static int blank_sk(const kf_accel_set *set, const uint8_t *sk)
{
    const uint8_t *const middle = sk + set->sk_middle, *const tail = sk + set->sk_tail;
    if ((middle != sk && kf_has_blank(sk, set->sk_middle)) || kf_has_blank(tail, set->sk_bytes - set->sk_tail))
        return 1;
    if (set->small_middle)
        return kf_is_blank(middle, SMALL_RUN) || kf_is_blank(tail - SMALL_RUN, SMALL_RUN);
    return kf_has_blank(middle, (size_t)(tail - middle));
}

int kf_accel_load_pk(const kf_accel *device, const uint8_t *pk)
{
    if (kf_has_blank(pk, device->set.pk_bytes))
        return refuse_key(device, KF_ERROR_PUBLIC_KEY);
    return call(device, LOAD_PK, pk, device->set.pk_bytes, NULL, 0);
}

int kf_accel_load_sk(const kf_accel *device, const uint8_t *sk)
{
    if (blank_sk(&device->set, sk))
        return refuse_key(device, KF_ERROR_SECRET_KEY);
    return call(device, LOAD_SK, sk, device->set.sk_bytes, NULL, 0);
}

int kf_accel_keypair_from_seed(const kf_accel *device, uint8_t *pk, const uint8_t seed[64])
{
    if (kf_has_blank(seed, SEED_BYTES) || kf_has_blank(seed + SEED_BYTES, SEED_BYTES)) {
        kf_wipe(pk, device->set.pk_bytes);
        scrub();
        return KF_ERROR_RNG;
    }
    return call(device, KEYPAIR, seed, KEY_SEED_BYTES, pk, device->set.pk_bytes);
}

int kf_accel_decaps(const kf_accel *device, uint8_t *ss, const uint8_t *ct)
{
    return call(device, DECAPS, ct, device->set.ct_bytes, ss, device->set.ss_bytes);
}

int kf_accel_zeroize(const kf_accel *device)
{
    return call(device, ZEROIZE, NULL, 0, NULL, 0);
}

/* Everything is drawn before anything is sent, so a generator that fails leaves the device as it was. */
static KF_NOINLINE int with_coins(const kf_accel *device, exchange *x, const kf_rng *rng, uint8_t *coins, size_t each)
{
    int status = KF_OK;
    for (size_t at = 0; at < x->in_bytes && status == KF_OK; at += each)
        status = kf_random_piece(rng, coins + at, each);
    if (status == KF_OK && kf_stuck(coins, x->in_bytes))
        status = KF_ERROR_RNG;
    x->in = coins;
    status = status == KF_OK ? transact(device, x) : fail(x, status);
    kf_wipe(coins, x->in_bytes);
    return status;
}

/* A frame of its own, so that only the sets that need the large buffer pay for it. */
static KF_NOINLINE int encaps_with_many_coins(const kf_accel *device, exchange *x, const kf_rng *rng)
{
    uint8_t coins[KF_ACCEL_MAX_COINS];
    const int status = with_coins(device, x, rng, coins, device->set.draw_bytes);
    scrub();
    return status;
}

int kf_accel_encaps(const kf_accel *device, uint8_t *ct, uint8_t *ss, const kf_rng *rng)
{
    const kf_accel_set *set = &device->set;
    exchange x = {ENCAPS, NULL, (size_t)set->draws * set->draw_bytes, ct, ss, set->ct_bytes, set->ss_bytes};
    uint8_t coins[SEED_BYTES];

    if (x.in_bytes > KF_ACCEL_MAX_COINS)
        return fail(&x, KF_ERROR_WRONG_DEVICE);
    const int status = x.in_bytes > SEED_BYTES ? encaps_with_many_coins(device, &x, rng)
                                               : with_coins(device, &x, rng, coins, set->draw_bytes);
    scrub();
    return status;
}

int kf_accel_keypair(const kf_accel *device, uint8_t *pk, const kf_rng *rng)
{
    exchange x = {KEYPAIR, NULL, KEY_SEED_BYTES, pk, NULL, device->set.pk_bytes, 0};
    uint8_t seed[KEY_SEED_BYTES];

    const int status = with_coins(device, &x, rng, seed, sizeof seed);
    scrub();
    return status;
}

int kf_accel_test_keypair(const kf_accel *device, const kf_rng *rng)
{
    uint8_t ct[ML_KEM_MAX_CT_BYTES], secrets[2][SEED_BYTES] = {{0}};

    if (device->set.id >> 8 != ML_KEM)
        return KF_ERROR_UNSUPPORTED;
    int status = kf_accel_encaps(device, ct, secrets[0], rng);
    if (status == KF_OK)
        status = kf_accel_decaps(device, secrets[1], ct);
    uint32_t differ = kf_differ(secrets[0], secrets[1], SEED_BYTES);
    KF_DECLASSIFY_WORD(differ); /* the status tells it */
    kf_wipe(secrets, sizeof secrets);
    scrub();
    return status == KF_OK && differ ? refuse_key(device, KF_ERROR_SECRET_KEY) : status;
}

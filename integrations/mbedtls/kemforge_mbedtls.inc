/* SPDX-License-Identifier: MIT */
/* The functions of kemforge_mbedtls.h, and those that the patch adds to <mbedtls/ssl.h>. Mbed TLS's ssl_tls.c includes
 * this, so that no build needs another source file. */
#if !defined(MBEDTLS_SSL_PROTO_TLS1_3) || !defined(MBEDTLS_SSL_TLS1_3_KEY_EXCHANGE_MODE_SOME_EPHEMERAL_ENABLED)
#error "kemforge: post-quantum groups need TLS 1.3 with an ephemeral key exchange mode. Enable those in Mbed TLS."
#endif

#include <kemforge/kem.h>
#include <string.h>
#include "kemforge_groups.inc"

/* One block of the heap, which lives from the first key share until the key schedule takes the secret. */
typedef struct kf_tls_exchange {
    const kf_tls_group *group;
    size_t size, share_length;
    unsigned char *share; /* our own, at the end of the block */
    mbedtls_svc_key_id_t curve_key;
    int has_secret;
    unsigned char secret[48 + 32];
    uint64_t state[]; /* a client's */
} kf_tls_exchange;

static const kf_tls_group *kf_tls_find(uint16_t id)
{
    for (size_t i = 0; i < sizeof kf_tls_groups / sizeof *kf_tls_groups; i++)
        if (kf_tls_groups[i].id == id)
            return kf_tls_groups + i;
    return NULL;
}

static size_t kf_tls_point_bytes(const kf_tls_group *group)
{
    return group->curve_bytes ? 1 + 2 * (size_t)group->curve_bytes : 0;
}

int kf_mbedtls_is_post_quantum(uint16_t group)
{
    return kf_tls_find(group) != NULL;
}

uint16_t kf_mbedtls_group(const mbedtls_ssl_context *ssl)
{
    return ssl->kf_group;
}

/* The flag is what refuses. The rest only keeps the hello from offering what would be refused. */
void kf_mbedtls_require_post_quantum(mbedtls_ssl_config *conf)
{
    static const uint16_t groups[] = {
#include "kemforge_list.inc"
        MBEDTLS_SSL_IANA_TLS_GROUP_NONE};
    conf->kf_requires_post_quantum = 1;
    mbedtls_ssl_conf_groups(conf, groups);
    if (conf->max_tls_version == MBEDTLS_SSL_VERSION_TLS1_3)
        conf->min_tls_version = MBEDTLS_SSL_VERSION_TLS1_3;
}

int kf_mbedtls_settle(mbedtls_ssl_context *ssl, uint16_t group)
{
    if (ssl->conf->kf_requires_post_quantum && !kf_tls_find(group))
        return MBEDTLS_ERR_SSL_HANDSHAKE_FAILURE;
#ifdef KF_TLS_USER_CHECK
    if (kf_user_tls_check(ssl, group))
        return MBEDTLS_ERR_SSL_HANDSHAKE_FAILURE;
#endif
    ssl->kf_group = group;
    ssl->handshake->kf_settled = 1;
    return 0;
}

void kf_mbedtls_forget(mbedtls_ssl_context *ssl)
{
    kf_tls_exchange *const exchange = ssl->handshake->kf_exchange;
    if (exchange) {
        psa_destroy_key(exchange->curve_key);
        kf_wipe(exchange, exchange->size);
        mbedtls_free(exchange);
    }
    ssl->handshake->kf_exchange = NULL;
}

static kf_tls_exchange *kf_tls_begin(mbedtls_ssl_context *ssl, const kf_tls_group *group, size_t state_bytes,
                                     size_t kem_bytes)
{
    const size_t share_length = kf_tls_point_bytes(group) + kem_bytes;
    const size_t size = sizeof(kf_tls_exchange) + state_bytes + share_length;
    kf_mbedtls_forget(ssl);
    kf_tls_exchange *const exchange = ssl->handshake->kf_exchange = mbedtls_calloc(1, size);
    if (exchange) {
        exchange->group = group, exchange->size = size, exchange->share_length = share_length;
        exchange->share = (unsigned char *)exchange->state + state_bytes;
    }
    return exchange;
}

/* Ends the exchange after any error. */
static int kf_tls_result(mbedtls_ssl_context *ssl, int error)
{
    if (error)
        kf_mbedtls_forget(ssl);
    if (error == MBEDTLS_ERR_SSL_ILLEGAL_PARAMETER)
        MBEDTLS_SSL_PEND_FATAL_ALERT(MBEDTLS_SSL_ALERT_MSG_ILLEGAL_PARAMETER, error);
    return error;
}

static int kf_tls_error(int status)
{
    if (status == KF_ERROR_PUBLIC_KEY || status == KF_ERROR_CIPHERTEXT)
        return MBEDTLS_ERR_SSL_ILLEGAL_PARAMETER;
    if (status == KF_ERROR_WORKSPACE)
        return MBEDTLS_ERR_SSL_ALLOC_FAILED;
    return status == KF_OK ? 0 : status == KF_ERROR_RNG ? MBEDTLS_ERR_SSL_NO_RNG : MBEDTLS_ERR_SSL_INTERNAL_ERROR;
}

/* The generator from which TLS 1.3's other groups draw. */
static int kf_tls_fill(void *context, uint8_t *out, size_t length)
{
    (void)context;
    return psa_generate_random(out, length) != PSA_SUCCESS;
}

static const kf_rng kf_tls_rng = {kf_tls_fill, NULL};

#if defined(KF_TLS_SECP256R1MLKEM768) || defined(KF_TLS_SECP384R1MLKEM1024)

static int kf_tls_psa_error(psa_status_t status)
{
    if (status == PSA_ERROR_INSUFFICIENT_MEMORY)
        return MBEDTLS_ERR_SSL_ALLOC_FAILED;
    if (status == PSA_ERROR_INSUFFICIENT_ENTROPY)
        return MBEDTLS_ERR_SSL_NO_RNG;
    return status == PSA_SUCCESS ? 0 : MBEDTLS_ERR_SSL_INTERNAL_ERROR;
}

/* Makes our key on the group's curve, if it has one, and starts our share with its point. */
static int kf_tls_make_point(kf_tls_exchange *exchange)
{
    const kf_tls_group *const group = exchange->group;
    psa_key_attributes_t attributes = psa_key_attributes_init();
    size_t written;
    if (!group->curve_bytes)
        return 0;
    psa_set_key_type(&attributes, PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1));
    psa_set_key_bits(&attributes, 8 * (size_t)group->curve_bytes);
    psa_set_key_algorithm(&attributes, PSA_ALG_ECDH);
    psa_set_key_usage_flags(&attributes, PSA_KEY_USAGE_DERIVE);
    psa_status_t status = psa_generate_key(&attributes, &exchange->curve_key);
    if (status == PSA_SUCCESS)
        status = psa_export_public_key(exchange->curve_key, exchange->share, kf_tls_point_bytes(group), &written);
    return kf_tls_psa_error(status);
}

/* Starts the secret with ECDH's. PSA checks that the point is on the curve. */
static int kf_tls_use_point(kf_tls_exchange *exchange, const unsigned char *point)
{
    const kf_tls_group *const group = exchange->group;
    size_t written;
    if (!group->curve_bytes)
        return 0;
    if (point[0] != 4) /* uncompressed */
        return MBEDTLS_ERR_SSL_ILLEGAL_PARAMETER;
    const psa_status_t status =
        psa_raw_key_agreement(PSA_ALG_ECDH, exchange->curve_key, point, kf_tls_point_bytes(group), exchange->secret,
                              group->curve_bytes, &written);
    return status == PSA_ERROR_INVALID_ARGUMENT ? MBEDTLS_ERR_SSL_ILLEGAL_PARAMETER : kf_tls_psa_error(status);
}

#else
#define kf_tls_make_point(exchange) 0
#define kf_tls_use_point(exchange, point) 0
#endif

static int kf_tls_write_share(const kf_tls_exchange *exchange, unsigned char *out, const unsigned char *end,
                              size_t *length)
{
    if (!exchange)
        return MBEDTLS_ERR_SSL_INTERNAL_ERROR;
    if ((size_t)(end - out) < exchange->share_length)
        return MBEDTLS_ERR_SSL_BUFFER_TOO_SMALL;
    memcpy(out, exchange->share, *length = exchange->share_length);
    return 0;
}

int kf_mbedtls_write_client_share(mbedtls_ssl_context *ssl, uint16_t id, unsigned char *out, const unsigned char *end,
                                  size_t *length)
{
    const kf_tls_group *const group = kf_tls_find(id);
    kf_tls_exchange *exchange = ssl->handshake->kf_exchange;
    int error = 0;
    if (!exchange || exchange->group != group) {
        if (!(exchange = kf_tls_begin(ssl, group, group->state_bytes, group->pk_bytes)))
            return MBEDTLS_ERR_SSL_ALLOC_FAILED;
        if (!(error = kf_tls_make_point(exchange)))
            error =
                kf_tls_error(group->start(exchange->share + kf_tls_point_bytes(group), exchange->state, &kf_tls_rng));
    }
    return kf_tls_result(ssl, error ? error : kf_tls_write_share(exchange, out, end, length));
}

int kf_mbedtls_read_client_share(mbedtls_ssl_context *ssl, uint16_t id, const unsigned char *share, size_t length)
{
    const kf_tls_group *const group = kf_tls_find(id);
    const size_t point = kf_tls_point_bytes(group);
    if (length != point + group->pk_bytes)
        return kf_tls_result(ssl, MBEDTLS_ERR_SSL_ILLEGAL_PARAMETER);
    kf_tls_exchange *const exchange = kf_tls_begin(ssl, group, 0, group->ct_bytes);
    if (!exchange)
        return MBEDTLS_ERR_SSL_ALLOC_FAILED;
    unsigned char *const ss = exchange->secret + group->curve_bytes;
    int error = kf_tls_error(group->encaps(exchange->share + point, ss, share + point, &kf_tls_rng));
    if (!error)
        error = kf_tls_make_point(exchange);
    if (!error)
        error = kf_tls_use_point(exchange, share);
    exchange->has_secret = 1;
    return kf_tls_result(ssl, error);
}

int kf_mbedtls_write_server_share(mbedtls_ssl_context *ssl, unsigned char *out, const unsigned char *end,
                                  size_t *length)
{
    return kf_tls_result(ssl, kf_tls_write_share(ssl->handshake->kf_exchange, out, end, length));
}

/* The key serves once, so a second share in the same hello is refused. */
int kf_mbedtls_read_server_share(mbedtls_ssl_context *ssl, const unsigned char *share, size_t length)
{
    kf_tls_exchange *const exchange = ssl->handshake->kf_exchange;
    if (!exchange || exchange->has_secret || length != kf_tls_point_bytes(exchange->group) + exchange->group->ct_bytes)
        return kf_tls_result(ssl, MBEDTLS_ERR_SSL_ILLEGAL_PARAMETER);
    const kf_tls_group *const group = exchange->group;
    unsigned char *const ss = exchange->secret + group->curve_bytes;
    int error = kf_tls_error(group->finish(ss, share + kf_tls_point_bytes(group), exchange->state));
    if (!error)
        error = kf_tls_use_point(exchange, share);
    exchange->has_secret = 1;
    return kf_tls_result(ssl, error);
}

int kf_mbedtls_take_secret(mbedtls_ssl_context *ssl, unsigned char **secret, size_t *length)
{
    const kf_tls_exchange *const exchange = ssl->handshake->kf_exchange;
    if (!exchange || !exchange->has_secret)
        return MBEDTLS_ERR_SSL_INTERNAL_ERROR;
    *length = (size_t)exchange->group->curve_bytes + exchange->group->ss_bytes;
    if ((*secret = mbedtls_calloc(1, *length)))
        memcpy(*secret, exchange->secret, *length);
    kf_mbedtls_forget(ssl);
    return *secret ? 0 : MBEDTLS_ERR_SSL_ALLOC_FAILED;
}

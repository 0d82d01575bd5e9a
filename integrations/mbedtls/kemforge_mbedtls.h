/* SPDX-License-Identifier: MIT */
/* What Mbed TLS calls once it has hybrid.patch. Only Mbed TLS includes this: the patch declares an application's
 * functions in <mbedtls/ssl.h>. Options are macros for Mbed TLS's own sources:
 *
 *   KF_TLS_X25519MLKEM768, KF_TLS_SECP256R1MLKEM768, KF_TLS_SECP384R1MLKEM1024, KF_TLS_MLKEM768, KF_TLS_MLKEM1024
 *                                 the groups to compile, which lead the default list in this order; else the first
 *   KF_TLS_REQUIRE_POST_QUANTUM   every configuration starts as after kf_mbedtls_require_post_quantum()
 *   KF_TLS_USER_CHECK             ask kf_user_tls_check() in each handshake
 */
#ifndef KEMFORGE_MBEDTLS_H
#define KEMFORGE_MBEDTLS_H

#include <mbedtls/ssl.h>

#define KF_MBEDTLS

#if !defined(KF_TLS_X25519MLKEM768) && !defined(KF_TLS_SECP256R1MLKEM768) && !defined(KF_TLS_SECP384R1MLKEM1024) && \
    !defined(KF_TLS_MLKEM768) && !defined(KF_TLS_MLKEM1024)
#define KF_TLS_X25519MLKEM768
#endif

/* Each function returns 0 or an error of Mbed TLS, and sets the alert that goes with it. */

/* A client's key share. After a retry request that names no group, it is the same as before. */
int kf_mbedtls_write_client_share(mbedtls_ssl_context *ssl, uint16_t group, unsigned char *out,
                                  const unsigned char *end, size_t *length);
int kf_mbedtls_read_client_share(mbedtls_ssl_context *ssl, uint16_t group, const unsigned char *share, size_t length);
int kf_mbedtls_write_server_share(mbedtls_ssl_context *ssl, unsigned char *out, const unsigned char *end,
                                  size_t *length);
int kf_mbedtls_read_server_share(mbedtls_ssl_context *ssl, const unsigned char *share, size_t length);

/* The shared secret, in a block that the caller erases and frees. */
int kf_mbedtls_take_secret(mbedtls_ssl_context *ssl, unsigned char **secret, size_t *length);

/* Erases and frees all that the handshake holds of an exchange. */
void kf_mbedtls_forget(mbedtls_ssl_context *ssl);

/* Records the group, or 0 for TLS 1.2 and for a pre-shared key alone, unless the application refuses it. */
int kf_mbedtls_settle(mbedtls_ssl_context *ssl, uint16_t group);

#endif

/* SPDX-License-Identifier: MIT */
/* PEM (RFC 7468), and what reading a key file may report. Each ML-KEM set's header has its functions for DER. */
#ifndef KEMFORGE_KEY_FILES_H
#define KEMFORGE_KEY_FILES_H

#include "kem.h"

#define KF_ERROR_NOT_PEM (-32)         /* no line begins a PEM block */
#define KF_ERROR_NOT_DER (-33)         /* it does not begin as DER does: it may be PEM, or a raw key */
#define KF_ERROR_TRUNCATED (-34)       /* the file ends too soon */
#define KF_ERROR_MALFORMED (-35)       /* a wrong character, tag or length, or bytes after the end */
#define KF_ERROR_ENCRYPTED (-36)       /* the key is under a password: decrypt it first */
#define KF_ERROR_CERTIFICATE (-37)     /* a certificate or a request for one: take its public key out first */
#define KF_ERROR_WRONG_KIND (-38)      /* a public key in place of a secret one, or the reverse */
#define KF_ERROR_WRONG_ALGORITHM (-39) /* a key, but not of ML-KEM */
#define KF_ERROR_WRONG_SET (-40)       /* a key of another ML-KEM set */
#define KF_ERROR_NO_ROOM (-41)         /* the output buffer is too short */
#define KF_ERROR_NOT_UTF8 (-42)        /* the text is UTF-16 or UTF-32: save it again as ASCII or UTF-8 */

#define KF_PEM_PUBLIC_KEY "PUBLIC KEY"
#define KF_PEM_PRIVATE_KEY "PRIVATE KEY"

/* Enough room for the PEM text of either kind of key, and its NUL. */
#define KF_PEM_BYTES(der_bytes) (((der_bytes) + 2) / 3 * 4 + ((der_bytes) + 47) / 48 + 55)

#ifdef __cplusplus
extern "C" {
#endif

/* In both functions *length is the room for the output on entry, and the bytes written on return. After an error it
 * is zero, and so is all the room; but KF_ERROR_OVERLAP, for room that overlaps an input, changes nothing.
 * Time depends on the layout of the text, but not on the bytes that it encodes. */

/* Decodes the first block whose label ends in KEY, or if there is none, the first block. The text ends after
 * pem_length bytes or at a NUL. It may have any line ends and line lengths, a UTF-8 byte order mark, and other text. */
int kf_pem_to_der(uint8_t *der, size_t *length, const char *pem, size_t pem_length);

/* Writes a block as OpenSSL does, and then a NUL, which *length does not count. */
int kf_der_to_pem(char *pem, size_t *length, const uint8_t *der, size_t der_length, const char *label);

#ifdef __cplusplus
}
#endif

#endif

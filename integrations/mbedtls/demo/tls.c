/* SPDX-License-Identifier: MIT */
/* One TLS 1.3 connection, in which the client sends a line and the server answers with one.
 *
 *   tls client|server
 *
 * Nothing here asks for the hybrid: it comes first by default. A client trusts the host's file certificate.pem for the
 * name localhost, and a server presents it with key.pem. */
#include <mbedtls/error.h>
#include <mbedtls/psa_util.h>
#include <mbedtls/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "board.h"

static mbedtls_ssl_config config;
static mbedtls_ssl_context ssl;
static mbedtls_x509_crt certificate;
static mbedtls_pk_context key;
static unsigned char text[4096];

static int check(int result, const char *step)
{
    if (result < 0) {
        char cause[200];
        mbedtls_strerror(result, cause, sizeof cause);
        printf("%s failed with -0x%04x: %s\n", step, -result, cause);
        exit(1);
    }
    return result;
}

/* Reads a file into `text`, and returns its length with a closing NUL. */
static size_t read_file(const char *name)
{
    FILE *const file = fopen(name, "rb");
    check(file ? 0 : MBEDTLS_ERR_X509_FILE_IO_ERROR, name);
    const size_t length = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    text[length] = 0;
    return length + 1;
}

static void configure(int is_server)
{
    check(psa_crypto_init(), "starting PSA");
    mbedtls_ssl_config_init(&config);
    check(mbedtls_ssl_config_defaults(&config, is_server ? MBEDTLS_SSL_IS_SERVER : MBEDTLS_SSL_IS_CLIENT,
                                      MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT),
          "configuring");
    mbedtls_ssl_conf_rng(&config, mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE);

    mbedtls_x509_crt_init(&certificate);
    check(mbedtls_x509_crt_parse(&certificate, text, read_file("certificate.pem")), "reading the certificate");
    if (is_server) {
        mbedtls_pk_init(&key);
        check(mbedtls_pk_parse_key(&key, text, read_file("key.pem"), NULL, 0, mbedtls_psa_get_random,
                                   MBEDTLS_PSA_RANDOM_STATE),
              "reading the key");
        check(mbedtls_ssl_conf_own_cert(&config, &certificate, &key), "taking the key");
    } else {
        mbedtls_ssl_conf_ca_chain(&config, &certificate, NULL);
        mbedtls_ssl_conf_authmode(&config, MBEDTLS_SSL_VERIFY_REQUIRED);
    }
}

static void send_line(const char *line)
{
    check(mbedtls_ssl_write(&ssl, (const unsigned char *)line, strlen(line)), "sending");
    printf("sent: %s", line);
}

static void receive_line(void)
{
    printf("received: %.*s", check(mbedtls_ssl_read(&ssl, text, sizeof text), "receiving"), text);
}

int main(int count, char **arguments)
{
    const int is_server = count > 1 && !strcmp(arguments[1], "server");
    configure(is_server);

    mbedtls_ssl_init(&ssl);
    check(mbedtls_ssl_setup(&ssl, &config), "setting up");
    if (!is_server)
        check(mbedtls_ssl_set_hostname(&ssl, "localhost"), "naming the server");
    mbedtls_ssl_set_bio(&ssl, NULL, board_send, board_receive, NULL);
    check(mbedtls_ssl_handshake(&ssl), "the handshake");
    printf("connected: %s, %s%s\n", mbedtls_ssl_get_version(&ssl), mbedtls_ssl_get_ciphersuite(&ssl),
           is_server ? "" : ", certificate verified");
    const uint16_t group = kf_mbedtls_group(&ssl);
    printf("group: 0x%04x, %s\n", group, kf_mbedtls_is_post_quantum(group) ? "post-quantum" : "classical");

    if (is_server)
        receive_line();
    send_line("hello from a Cortex-M33\n");
    if (!is_server)
        receive_line();
    check(mbedtls_ssl_close_notify(&ssl), "closing");
    mbedtls_ssl_free(&ssl);
    return 0;
}

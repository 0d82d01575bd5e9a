/* Patched Mbed TLS on the host, as one side of a TLS connection on each socket that it inherits.
 *
 *   tls_peer client|server WORD...
 *
 * A word is fd=N for a socket, group=N for a member of the list, `require`, `tls12` for that version at most, or
 * refuse=N for a group that kf_user_tls_check() turns down. Each later connection resumes the one before it. */
#include <mbedtls/net_sockets.h>
#include <mbedtls/psa_util.h>
#include <mbedtls/ssl.h>
#include <mbedtls/ssl_ticket.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if MBEDTLS_VERSION_MAJOR < 4
#define RNG , mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE
#define TICKET_CIPHER MBEDTLS_CIPHER_AES_256_GCM
#else
#define RNG
#define TICKET_CIPHER PSA_ALG_GCM, PSA_KEY_TYPE_AES, 256
#endif

static mbedtls_ssl_config config;
static mbedtls_ssl_context ssl;
static mbedtls_ssl_session session;
static mbedtls_ssl_ticket_context tickets;
static mbedtls_x509_crt certificate;
static mbedtls_pk_context key;
static int is_server, resumed, refused = -1, checked;

static int check(int result)
{
    if (result < 0) {
        printf("failed -0x%04x\n", -result);
        exit(1);
    }
    return result;
}

int kf_user_tls_check(const mbedtls_ssl_context *context, uint16_t group)
{
    checked = context == &ssl ? group : -1;
    return group == refused;
}

static int saw_certificate(void *context, mbedtls_x509_crt *seen, int depth, uint32_t *flags)
{
    (void)context, (void)seen, (void)depth, (void)flags;
    return resumed = 0;
}

static int parse_ticket(void *context, mbedtls_ssl_session *out, unsigned char *ticket, size_t length)
{
    const int result = mbedtls_ssl_ticket_parse(context, out, ticket, length);
    resumed = !result;
    return result;
}

static void configure(void)
{
    check(psa_crypto_init());
    check(mbedtls_ssl_config_defaults(&config, is_server, MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT));
#if MBEDTLS_VERSION_MAJOR < 4
    mbedtls_ssl_conf_rng(&config RNG);
    mbedtls_ssl_conf_tls13_enable_signal_new_session_tickets(&config, 1);
#endif
    check(mbedtls_x509_crt_parse_file(&certificate, "certificate.pem"));
    if (is_server) {
        check(mbedtls_pk_parse_keyfile(&key, "key.pem", NULL RNG));
        check(mbedtls_ssl_conf_own_cert(&config, &certificate, &key));
        check(mbedtls_ssl_ticket_setup(&tickets RNG, TICKET_CIPHER, 3600));
        mbedtls_ssl_conf_session_tickets_cb(&config, mbedtls_ssl_ticket_write, parse_ticket, &tickets);
    } else {
        mbedtls_ssl_conf_ca_chain(&config, &certificate, NULL);
        mbedtls_ssl_conf_verify(&config, saw_certificate, NULL);
    }
}

/* Sends a line, and prints the one that it receives. */
static void converse(mbedtls_net_context socket)
{
    static int has_ticket;
    unsigned char line[100] = {0};
    int result;
    check(mbedtls_ssl_session_reset(&ssl));
    mbedtls_ssl_set_bio(&ssl, &socket, mbedtls_net_send, mbedtls_net_recv, NULL);
    if (!is_server)
        check(mbedtls_ssl_set_hostname(&ssl, "localhost"));
    if ((resumed = has_ticket))
        check(mbedtls_ssl_set_session(&ssl, &session));
    check(mbedtls_ssl_handshake(&ssl));
    check(mbedtls_ssl_write(&ssl, (const unsigned char *)"ping\n", 5));
    while ((result = mbedtls_ssl_read(&ssl, line, 99)) == MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET ||
           result == MBEDTLS_ERR_SSL_WANT_READ) {
        if (result != MBEDTLS_ERR_SSL_WANT_READ && !has_ticket++)
            check(mbedtls_ssl_get_session(&ssl, &session));
    }
    check(result);
    has_ticket = has_ticket > 0;
    check(checked == kf_mbedtls_group(&ssl) ? 0 : -1);
    printf("%s %#x %s %s", mbedtls_ssl_get_version(&ssl), kf_mbedtls_group(&ssl), resumed ? "resumed" : "new", line);
    mbedtls_ssl_close_notify(&ssl);
    mbedtls_net_free(&socket);
}

int main(int count, char **words)
{
    static uint16_t groups[16];
    int listed = 0, number;
    is_server = !strcmp(words[1], "server");
    configure();
    for (int i = 2; i < count; i++) {
        if (sscanf(words[i], "group=%i", &number) == 1) {
            groups[listed++] = (uint16_t)number;
            mbedtls_ssl_conf_groups(&config, groups);
        } else if (!strcmp(words[i], "require")) {
            kf_mbedtls_require_post_quantum(&config);
        } else if (!strcmp(words[i], "tls12")) {
            mbedtls_ssl_conf_min_tls_version(&config, MBEDTLS_SSL_VERSION_TLS1_2);
            mbedtls_ssl_conf_max_tls_version(&config, MBEDTLS_SSL_VERSION_TLS1_2);
        }
        sscanf(words[i], "refuse=%i", &refused);
    }
    check(mbedtls_ssl_setup(&ssl, &config));
    for (int i = 2; i < count; i++)
        if (sscanf(words[i], "fd=%i", &number) == 1)
            converse((mbedtls_net_context){number});
    mbedtls_ssl_free(&ssl);
    return 0;
}

/* Tests ML-KEM-768 at boot, and then times an exchange with itself. It prints on the SDK's default UART. */
#include <kemforge/ml_kem_768.h>
#include <pico/rand.h>
#include <pico/stdlib.h>
#include <stdio.h>
#include <string.h>

#ifndef THIS_FIRMWARE_HAS_NO_SECURITY
#error "pico_rand is not a cryptographic generator. docs/integration.md says what to give kemforge instead."
#endif

static int fill_insecurely(void *context, uint8_t *out, size_t length)
{
    (void)context;
    while (length--)
        *out++ = (uint8_t)get_rand_32();
    return 0;
}

static uint32_t began;

/* Reports how the call that just ended went, and returns whether it succeeded. */
static bool timed(const char *name, int status)
{
    printf("%s: status %d after %lu us\n", name, status, (unsigned long)(time_us_32() - began));
    began = time_us_32();
    return status == KF_OK;
}

int main(void)
{
    static const kf_rng rng = {fill_insecurely, NULL};
    static uint8_t pk[KF_ML_KEM_768_PK_BYTES], sk[KF_ML_KEM_768_SK_BYTES], ct[KF_ML_KEM_768_CT_BYTES];
    static uint8_t sent[KF_ML_KEM_768_SS_BYTES], received[KF_ML_KEM_768_SS_BYTES];

    stdio_init_all();
    puts("INSECURE EXAMPLE: these keys come from pico_rand");
    began = time_us_32();
    const bool agreed = timed("self-test", kf_ml_kem_768_self_test()) &&
                        timed("keypair", kf_ml_kem_768_keypair(pk, sk, &rng)) &&
                        timed("encaps", kf_ml_kem_768_encaps(ct, sent, pk, &rng)) &&
                        timed("decaps", kf_ml_kem_768_decaps(received, ct, sk)) && !memcmp(sent, received, sizeof sent);
    kf_wipe(sk, sizeof sk);
    kf_wipe(sent, sizeof sent);
    kf_wipe(received, sizeof received);
    puts(agreed ? "the secrets agree" : "FAILED");
    return !agreed;
}

/* Prints ML-KEM-768's cycles from the board's own counter, to hold against `kemforge bench ml-kem-768`.
 * Both use the same randomness, and neither counts the time spent drawing it. We have not run this on a board. */
#include <kemforge/ml_kem_768.h>

#include "board/board.h"
#include "console.h"
#include "insecure_rng.h"

static uint8_t pk[KF_ML_KEM_768_PK_BYTES], sk[KF_ML_KEM_768_SK_BYTES], ct[KF_ML_KEM_768_CT_BYTES];
static uint8_t sent[KF_ML_KEM_768_SS_BYTES], received[KF_ML_KEM_768_SS_BYTES];
static const kf_rng *source;
static uint32_t started;

static int fill_uncounted(void *context, uint8_t *out, size_t length)
{
    (void)context;
    const uint32_t before = board_cycles();
    const int status = source->fill(source->context, out, length);
    started += board_cycles() - before;
    return status;
}

static void report(const char *operation, int status)
{
    const uint32_t cycles = board_cycles() - started;
    if (status != KF_OK)
        print_text("error", operation);
    else if (cycles == 0)
        print_text(operation, "not counted: the cycle counter does not run here");
    else
        print_number(operation, cycles);
}

int main(void)
{
    static const kf_rng rng = {fill_uncounted, NULL};
    source = insecure_rng_of_published_bytes();

    started = board_cycles();
    report("keypair", kf_ml_kem_768_keypair(pk, sk, &rng));
    started = board_cycles();
    report("encaps", kf_ml_kem_768_encaps(ct, sent, pk, &rng));
    started = board_cycles();
    report("decaps", kf_ml_kem_768_decaps(received, ct, sk));

    /* Both are the `ss` of `kemforge kat ml-kem-768 --count 1`. */
    print_hex("sent", sent, sizeof sent);
    print_hex("received", received, sizeof received);
    return 0;
}

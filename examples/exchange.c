/* ML-KEM-768 in both directions with peer.py, over the UART, while a timer interrupt fires.
 *
 * The device proves that it has a secret by showing its first half. A real protocol never shows any of it: it derives
 * keys from the secret, and authenticates the peer. */
#include <kemforge/ml_kem_768.h>

#include "board/board.h"
#include "console.h"
#include "insecure_rng.h"

static uint8_t pk[KF_ML_KEM_768_PK_BYTES], sk[KF_ML_KEM_768_SK_BYTES];
static uint8_t ct[KF_ML_KEM_768_CT_BYTES], ss[KF_ML_KEM_768_SS_BYTES];

/* Reports how a call that began at `board_ticks = 0` ended, and returns whether it failed. */
static int failed(int status)
{
    const uint32_t ticks = board_ticks;
    if (status == KF_OK)
        print_number("interrupts", ticks);
    else
        print_text("error", status == KF_ERROR_PUBLIC_KEY ? "the peer's public key is invalid" : "no randomness");
    return status != KF_OK;
}

static void prove_and_forget(void)
{
    print_hex("proof", ss, sizeof ss / 2);
    kf_wipe(ss, sizeof ss);
}

int main(void)
{
    const kf_rng *rng = insecure_rng_of_published_bytes();
    board_start_ticks();

    /* The peer sends a secret to our key. */
    board_ticks = 0;
    if (failed(kf_ml_kem_768_keypair(pk, sk, rng)))
        return 1;
    print_hex("pk", pk, sizeof pk);
    read_hex(ct, sizeof ct);
    board_ticks = 0;
    const int status = kf_ml_kem_768_decaps(ss, ct, sk);
    kf_wipe(sk, sizeof sk);
    if (failed(status))
        return 1;
    prove_and_forget();

    /* We send a secret to the peer's key. */
    read_hex(pk, sizeof pk);
    board_ticks = 0;
    if (failed(kf_ml_kem_768_encaps(ct, ss, pk, rng)))
        return 1;
    print_hex("ct", ct, sizeof ct);
    prove_and_forget();
    return 0;
}

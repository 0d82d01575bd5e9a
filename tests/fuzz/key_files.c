/* libFuzzer harness: the PEM reader and the DER readers, on any bytes. The first byte sets the room for the DER.
 * Every buffer is a heap block of its exact size, so AddressSanitizer sees any stray access. */
#include <assert.h>
#include <kemforge/ml_kem_512.h>
#include <stdlib.h>
#include <string.h>

static int is_zero(const uint8_t *bytes, size_t length)
{
    return !length || (bytes[0] == 0 && memcmp(bytes, bytes + 1, length - 1) == 0);
}

/* DER has one encoding of each public key, so a file that is accepted must be the one that we would write. */
static void try_der(const uint8_t *data, size_t size)
{
    uint8_t *der = memcpy(malloc(size), data, size), *again = malloc(KF_ML_KEM_512_PK_DER_BYTES);
    uint8_t *pk = malloc(KF_ML_KEM_512_PK_BYTES), *sk = malloc(KF_ML_KEM_512_SK_BYTES);
    if (kf_ml_kem_512_pk_from_der(pk, der, size)) {
        assert(is_zero(pk, KF_ML_KEM_512_PK_BYTES));
    } else {
        kf_ml_kem_512_pk_to_der(again, pk);
        assert(size == KF_ML_KEM_512_PK_DER_BYTES && !memcmp(again, der, size));
    }
    if (kf_ml_kem_512_sk_from_der(sk, der, size)) {
        assert(is_zero(sk, KF_ML_KEM_512_SK_BYTES));
    } else {
        assert(kf_ml_kem_512_check_sk(sk) == KF_OK);
        size_t at = 0; /* every form holds z */
        while (at + 32 <= size && memcmp(der + at, sk + KF_ML_KEM_512_SK_BYTES - 32, 32))
            at++;
        assert(at + 32 <= size);
    }
    free(der), free(again), free(pk), free(sk);
}

static void try_round_trip(const uint8_t *der, size_t size)
{
    size_t length = KF_PEM_BYTES(size), decoded = size;
    char *pem = malloc(length);
    uint8_t *again = malloc(size);
    assert(kf_der_to_pem(pem, &length, der, size, KF_PEM_PRIVATE_KEY) == KF_OK && length == strlen(pem));
    assert(kf_pem_to_der(again, &decoded, pem, length) == KF_OK && decoded == size && !memcmp(again, der, size));
    free(pem), free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const size_t room = data[0] < 128 ? data[0] : KF_ML_KEM_512_MAX_DER_BYTES;
    size_t length = room;
    uint8_t *der = malloc(room);
    if (kf_pem_to_der(der, &length, (const char *)data + 1, size - 1)) {
        assert(length == 0 && is_zero(der, room));
    } else {
        assert(length > 0 && length <= room);
        try_der(der, length);
        try_round_trip(der, length);
    }
    try_der(data + 1, size - 1);
    free(der);
    return 0;
}

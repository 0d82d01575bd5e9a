/* NIST's api.h for mlkem-native. Its public header has these names only in some versions and configurations. */
#include <src/common.h>

#define CRYPTO_PUBLICKEYBYTES (384 * MLKEM_K + 32)
#define CRYPTO_SECRETKEYBYTES (768 * MLKEM_K + 96)
#define CRYPTO_CIPHERTEXTBYTES (MLKEM_K == 4 ? 1568 : 320 * MLKEM_K + 128)
#define CRYPTO_BYTES 32

#if MLKEM_K == 2
#define CRYPTO_ALGNAME "mlkem-native 512"
#elif MLKEM_K == 3
#define CRYPTO_ALGNAME "mlkem-native 768"
#else
#define CRYPTO_ALGNAME "mlkem-native 1024"
#endif

#define crypto_kem_keypair MLK_NAMESPACE_K(keypair)
#define crypto_kem_enc MLK_NAMESPACE_K(enc)
#define crypto_kem_dec MLK_NAMESPACE_K(dec)

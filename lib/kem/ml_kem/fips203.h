/* SPDX-License-Identifier: MIT */
/* ML-KEM (FIPS 203, sections 6 and 7), for the set that the workspace names. The public functions call the standard's
 * ek, dk, c and K pk, sk, ct and ss. Keys and ciphertexts have the sizes that workspace.h gives.
 *
 * These return KF_OK or an error. Their callers zero the outputs after an error, and erase the workspace and the
 * stack. Each stays out of line, so that its frame lies where that erasure reaches. */
#ifndef KF_ML_KEM_FIPS203_H
#define KF_ML_KEM_FIPS203_H

#include <kemforge/kem.h>
#include "k_pke.h"

/* ML-KEM.KeyGen (algorithm 19), and KeyGen_internal (algorithm 16) of the seed d | z, which must not be blank.
 * `ek` may be the one within dk. `rows` is as for kf_k_pke_keygen(). */
int kf_ml_kem_keygen(kf_ml_kem_workspace *w, uint8_t *ek, uint8_t *dk, const kf_rng *rng, kf_coefficient *rows);
int kf_ml_kem_keygen_internal(kf_ml_kem_workspace *w, uint8_t *ek, uint8_t *dk, const uint8_t seed[64],
                              kf_coefficient *rows);

/* ML-KEM.Encaps (algorithm 20), with its input check. */
int kf_ml_kem_encaps(kf_ml_kem_workspace *w, uint8_t *c, uint8_t key[32], const uint8_t *ek, const kf_rng *rng);

/* ML-KEM.Encaps_internal (algorithm 17) of w->m, for a key that is expected. h = H(ek) may lie in `key`. */
void kf_ml_kem_encaps_internal(kf_ml_kem_workspace *w, uint8_t *c, uint8_t key[32], const kf_k_pke_ek *ek,
                               const uint8_t h[32]);

/* ML-KEM.Decaps (algorithm 21). It refuses a blank key, and otherwise trusts it. `rows` is null, or what KeyGen kept.
 * `key` may overlap the inputs. */
int kf_ml_kem_decaps(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c, const uint8_t *dk,
                     const kf_coefficient *rows);

/* The four parts of a decapsulation key. */
typedef struct {
    kf_k_pke_dk dk;
    kf_k_pke_ek ek;
    const uint8_t *h, *z; /* 32 bytes each */
} kf_ml_kem_dk;

/* ML-KEM.Decaps_internal (algorithm 18). */
void kf_ml_kem_decaps_internal(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c, const kf_ml_kem_dk *dk);

/* The same as KeyGen_internal and then Decaps. `dk` is room for the key, which the caller erases. */
int kf_ml_kem_decaps_from_seed(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c, const uint8_t seed[64],
                               uint8_t *dk);

/* The modulus check (7.2). It also refuses a blank key. */
int kf_ml_kem_check_ek(unsigned k, const uint8_t *ek);
#define kf_ml_kem_check_ek_contract         \
    KF_REQUIRES(k == 2 || k == 3 || k == 4) \
    KF_READS(ek, KF_EK_BYTES(k))

/* The hash check (7.3) and the modulus check. It also refuses a blank key, and a secret vector that is not ek's. */
int kf_ml_kem_check_dk(kf_ml_kem_workspace *w, const uint8_t *dk);

/* Copies ek out of a dk that passes that check. */
int kf_ml_kem_ek_from_dk(kf_ml_kem_workspace *w, uint8_t *ek, const uint8_t *dk);

#endif

/* SPDX-License-Identifier: MIT */
/* ML-KEM (FIPS 203) with every secret in two shares. As in fips203.h, these return KF_OK or an error, and their callers
 * zero the outputs after an error and erase the workspace and the stack. */
#ifndef KF_MASKED_KEM_H
#define KF_MASKED_KEM_H

#include "masked_ring.h"

/* A masked key, as words: its format, ek, H(ek), the interleaved z in shared words, and each share of s_hat. */
#define KF_MASKED_FORMAT(k) (UINT32_C(0x6b6d0100) + (k))
#define KF_MASKED_EK 1
#define KF_MASKED_H(k) (KF_MASKED_EK + KF_EK_BYTES(k) / 4)
#define KF_MASKED_Z(k) (KF_MASKED_H(k) + 8)
#define KF_MASKED_S(k, side) (KF_MASKED_Z(k) + 2 * KF_SEED_WORDS + (side) * (k)*KF_N / 2)
#define KF_MASKED_WORDS(k) KF_MASKED_S(k, 2)

/* The deepest that a kernel goes, or kf_forget_share() erases, with the arrays and frames above it. */
#define KF_MASKED_STACK KF_MAX(256 + KF_ML_KEM_STACK, 768)

/* Makes a workspace from an open plain one, room for share 1 of the vector, and the kernel for eta1. */
kf_masked_workspace *kf_masked_open(kf_masked_workspace *w, kf_ml_kem_workspace *plain, kf_ntt_element *vector,
                                    kf_masked_conversion *noise_eta1);

/* Each first draws 32 bytes for its masks. KeyGen then draws two shares of d | z, and Encaps two of m. */
int kf_masked_keygen(kf_masked_workspace *w, uint8_t *ek, uint32_t *dk, const kf_rng *rng);
int kf_masked_encaps(kf_masked_workspace *w, uint8_t *c, uint8_t key[64], const uint8_t *ek, const kf_rng *rng);
int kf_masked_decaps(kf_masked_workspace *w, uint8_t key[64], const uint8_t *c, uint32_t *dk, const kf_rng *rng);

/* Splits a plain key. It reads the key whole, and so is exposed. */
int kf_masked_import(kf_masked_workspace *w, uint32_t *dk, const uint8_t *plain, const kf_rng *rng);

#endif

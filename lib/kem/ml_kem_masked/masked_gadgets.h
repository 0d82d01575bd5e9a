/* SPDX-License-Identifier: MIT */
/* The generated kernels that work on shares. There is no C for them, since a compiler may bring shares together.
 * Each needs and leaves a core that holds only public values. The assembly gives each one's contract. */
#ifndef KF_MASKED_GADGETS_H
#define KF_MASKED_GADGETS_H

#include "../../arch/guards/masked_gadgets.h"
#include "../ml_kem/coefficients.h"

#if !KF_ASM_MASKED_GADGETS || KF_VECTORS || KF_TUNE == KF_TUNE_M7
#error "kemforge: masked ML-KEM is for the Cortex-M4, and the Cortex-M33 with DSP, and needs their assembly"
#elif defined(KF_SMALL)
#error "kemforge: masked ML-KEM needs the speed profile"
#endif

/* A secret word is the XOR of its two shares. C passes pointers to shares, and never reads one. */
typedef struct {
    uint32_t side[2];
} kf_shared;

#define KF_BLOCK 32        /* coefficients that a kernel takes */
#define KF_PLANES 24       /* bits of a coefficient that are kept while it is compressed */
#define KF_EXTRA_PLANES 13 /* of them below the result's */

typedef struct {
    kf_shared state[50]; /* bit-interleaved, as kf_lane is */
    kf_shared moved[50];
    uint32_t spare; /* a mask */
} kf_masked_keccak;

void kf_masked_chacha(uint32_t out[16], uint32_t input[16]);

void kf_masked_xor_words(uint32_t *side, const uint32_t *words, size_t count);
void kf_masked_xor_side(uint32_t *side, const uint32_t *other_side, size_t count);
void kf_masked_side_to_bytes(uint8_t *out, const uint32_t *side, size_t count);
void kf_masked_interleave(kf_shared *x, size_t lanes);
void kf_masked_deinterleave(kf_shared *x, size_t lanes);

void kf_masked_theta_rho_pi(kf_masked_keccak *k);
void kf_masked_chi_iota(kf_masked_keccak *k, unsigned round);

#define KF_CONVERSION_MASKS (KF_BLOCK + 2)
typedef void kf_masked_conversion(kf_coefficient *x0, kf_coefficient *x1, const kf_shared *bits, const uint32_t *masks);
KF_HIDDEN kf_masked_conversion kf_masked_noise2, kf_masked_noise3, kf_masked_message;
void kf_masked_add_residues(kf_coefficient x[KF_BLOCK], const uint32_t masks[KF_BLOCK / 2], int32_t sign);

void kf_masked_slice(uint32_t *side, const kf_coefficient x[KF_BLOCK], const uint32_t offsets[KF_BLOCK]);
void kf_masked_add(kf_shared *sum, const kf_shared *planes, const uint32_t *masks, unsigned d);

void kf_masked_and_not(kf_shared *all, const kf_shared *x, const uint32_t *masks, size_t count);
void kf_masked_spread(kf_shared *all, const uint32_t masks[10]);
void kf_masked_select(kf_shared key[8], const kf_shared other[8], const kf_shared *keeps, const uint32_t masks[8]);

#endif

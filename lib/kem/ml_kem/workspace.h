/* SPDX-License-Identifier: MIT */
/* What ML-KEM works in. The three sets share one body of code, which finds its parameters here.
 *
 * Each algorithm of K-PKE makes one vector (s, y or u) and multiplies rows by it, so the matrix need never be whole.
 * `speed` holds the vector as coefficients and makes a row at a time. `small` holds the vector encoded, and makes
 * 16 coefficients of a row at a time. */
#ifndef KF_ML_KEM_WORKSPACE_H
#define KF_ML_KEM_WORKSPACE_H

#include "../../hash/hasher.h"
#include "ml_kem_sample.h"
#include "mod3329.h"
#include "sampling_x4.h"

/* Sizes and offsets in bytes (FIPS 203, section 8): ek = t_hat | rho, dk = s_hat | ek | H(ek) | z, and c = u | v. */
#define KF_POLY_BYTES 384 /* 256 fields of 12 bits */
#define KF_VECTOR_BYTES(k) ((k) * (size_t)KF_POLY_BYTES)
#define KF_EK_BYTES(k) (KF_VECTOR_BYTES(k) + 32)
#define KF_DK_EK(k) KF_VECTOR_BYTES(k)
#define KF_DK_H(k) (KF_DK_EK(k) + KF_EK_BYTES(k))
#define KF_DK_Z(k) (KF_DK_H(k) + 32)
#define KF_DK_BYTES(k) (KF_DK_Z(k) + 32)
#define KF_C_BYTES(w) (32 * ((size_t)(w)->k * (w)->du + (w)->dv))

/* R_q and T_q. They are different types, so the compiler refuses one in place of the other. A name that ends in _hat
 * is in T_q, the NTT domain. */
typedef KF_COEFFICIENTS(KF_N) kf_ring_element;
typedef KF_COEFFICIENTS(KF_N) kf_ntt_element;

/* Room for either. */
typedef union {
    kf_ring_element f;
    kf_ntt_element f_hat;
} kf_polynomial;

#if !KF_FOUR_WAYS
/* What sampling.c keeps between calls. */
typedef struct {
    kf_hasher hasher;
    kf_seed noise_seed; /* sigma or r */
#ifdef KF_SMALL
    const uint8_t *rho;
    uint8_t lanes_used, kept; /* of the hasher's block; coefficients in w->row */
#else
    kf_seed rho;
#endif
    uint8_t transposed;
} kf_ml_kem_sampler;

#define KF_ROW_WORDS(k) ((KF_PIECE(k) + KF_OVERRUN + 1) / 2)
#define KF_SAMPLER_STACK KF_HASHER_STACK
#endif

/* The coefficients of a row that are made at once, and the length of the vector. */
#ifdef KF_SMALL
#define KF_PIECE(k) 16u
#define KF_VECTOR_WORDS(k) (KF_VECTOR_BYTES(k) / 4)
#else
#define KF_PIECE(k) ((k) * (unsigned)KF_N)
#define KF_VECTOR_WORDS(k) ((k)*KF_N / 2)
#endif

typedef struct kf_ml_kem_workspace kf_ml_kem_workspace;
struct kf_ml_kem_workspace {
    /* The parameters (table 2; eta2 is always 2), and the code for each. An image links only what its sets name. */
    uint8_t k, eta1, du, dv;
    void (*sample_cbd_eta1)(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n);
    kf_encoder *compress_du, *compress_dv;
    kf_decoder *decompress_du, *subtract_dv;
#ifndef KF_SMALL
    kf_multiplier *multiply_k;
#endif

    kf_word *vector;     /* KF_VECTOR_WORDS(k) */
    kf_coefficient *row; /* KF_ROW_WORDS(k) */
    uint8_t m[32];       /* the message */
#ifndef KF_SMALL
    struct {
        uint32_t differs, bytes;
    } recheck; /* a second comparison of the ciphertexts, and how much it has covered */
#endif
    kf_ml_kem_sampler sampler;
    kf_polynomial sum; /* receives each product of a row and the vector */
};

/* Clauses for the parts of a workspace. A function that takes one also requires it to be open, and leaves it so. */
#define KF_WRITES_SUM(w) KF_WRITES(&w->sum, sizeof w->sum)
#define KF_WRITES_ROW(w) KF_WRITES(w->row, 4 * KF_ROW_WORDS(w->k))
#define KF_READS_VECTOR(w) KF_READS(w->vector, 4 * KF_VECTOR_WORDS(w->k))
#define KF_WRITES_VECTOR(w) KF_WRITES(w->vector, 4 * KF_VECTOR_WORDS(w->k))
#define KF_HASHES(w) KF_WRITES(&w->sampler.hasher, sizeof w->sampler.hasher)
#ifdef KF_SMALL
#define KF_RECHECKS(w)
#else
#define KF_RECHECKS(w) KF_WRITES(&w->recheck, sizeof w->recheck)
#endif
#ifdef KF_SMALL /* the matrix must be expected, if it is sampled */
#define KF_SAMPLES_MATRIX(w, if_so)                                 \
    KF_HASHES(w)                                                    \
    KF_WRITES_ROW(w)                                                \
    KF_READS(w->sampler.rho, (if_so) ? 32 : 0)                      \
    KF_WRITES(&w->sampler.lanes_used, sizeof w->sampler.lanes_used) \
    KF_WRITES(&w->sampler.kept, sizeof w->sampler.kept)
#else
#define KF_SAMPLES_MATRIX(w, if_so) \
    KF_HASHES(w)                    \
    KF_WRITES_ROW(w)
#endif

/* The room that a set needs. Its file has an `open` function, which fills in the first part of the workspace. */
#define KF_ML_KEM_ROOM(k)                   \
    struct {                                \
        kf_ml_kem_workspace workspace;      \
        kf_word vector[KF_VECTOR_WORDS(k)]; \
        kf_word row[KF_ROW_WORDS(k)];       \
    }

/* The deepest kernel, with any array above it: 64 decoded coefficients, or a misaligned polynomial and a frame. */
#define KF_ML_KEM_CODEC_STACK ((KF_MISALIGNED(1) ? KF_POLY_BYTES + 32 : 128) + KF_ASM_MOD3329_CODEC_STACK)
#define KF_ML_KEM_RING_STACK KF_MAX(KF_ASM_MOD3329_NTT_STACK, 128 + KF_ASM_MOD3329_PRODUCT_STACK)
#define KF_ML_KEM_KERNEL_STACK KF_MAX(KF_SAMPLER_STACK, KF_MAX(KF_ML_KEM_CODEC_STACK, KF_ML_KEM_RING_STACK))

/* How far to erase, beyond KF_FRAME_BYTES. That also allows for small arrays, and ours lie in the workspace, so
 * KeyGen, Encaps and Decaps need less. Any other function may be up to three frames deeper than those.
 * tests/library/test_wiping.py checks the margins that are left. */
#define KF_ML_KEM_BASIC_STACK (KF_ML_KEM_KERNEL_STACK - (KF_FPU && KF_WITH_SMALL ? 88 : 32))
#define KF_ML_KEM_STACK (KF_ML_KEM_KERNEL_STACK + 96)

#endif

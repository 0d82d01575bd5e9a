/* SPDX-License-Identifier: MIT */
/* Encryption and decryption, for both rounds. A number in a comment is a line of their heirs in FIPS 203. */

/* The rows of an encryption key are those of A_hat's transpose, and then t_hat as row K (algorithm 14, lines 2-8). */
static inline void times_ek(workspace *w, const uint8_t *ek, unsigned i)
{
    if (i < K)
        times_matrix(w, ek + T_BYTES, i, TRANSPOSE, REPLACE_SUM);
    else
        times_t(w, ek);
}

/* Returns u[i], or v for i = K, given the product of the key's row i and y_hat. */
static KF_INLINE const ring_element *ciphertext_element(workspace *w, unsigned i)
{
    ring_element *const f = ntt_inverse(&w->sum.f_hat); /* 19, 21 */
    add_poly_cbd(f, w->seed, K + i);                    /* 13-17: e1[i], or e2 */
    if (i == K)
        RING(add1)(f->at, w->m, KF_N); /* 20, 21: Decompress_1(ByteDecode_1(m)) */
    return f;
}

/* K-PKE.Encrypt (algorithm 14) of w->m, with the randomness r in w->seed. */
static KF_INLINE void k_pke_encrypt(workspace *w, uint8_t *c, const uint8_t *ek)
{
    sample_vector(w); /* 9-12, 18: y_hat */
    KF_ROLLED
    for (unsigned i = 0; i <= K; i++) {
        times_ek(w, ek, i);
        const ring_element *const f = ciphertext_element(w, i);
        if (i < K)
            compress_encode(DU, c + i * 32 * DU, f); /* 22 */
        else
            compress_encode(DV, c + U_BYTES, f); /* 23 */
    }
}

/* The mask of "f does not encode to element i of the ciphertext c". */
static KF_NOINLINE uint32_t element_differs(const ring_element *f, unsigned i, const uint8_t *c)
{
    kf_word piece[COMPARED * DU / 32];
    const size_t bytes = COMPARED * (i < K ? DU : DV) / 8;
    uint32_t differs = 0;
    c += i * 32 * DU;
    KF_ROLLED
    for (size_t from = 0; from < KF_N; from += COMPARED, c += bytes) {
        if (i < K)
            RING_SIZED(compress, DU)((uint8_t *)piece, f->at + from, COMPARED);
        else
            RING_SIZED(compress, DV)((uint8_t *)piece, f->at + from, COMPARED);
        differs |= kf_differ((const uint8_t *)piece, c, bytes);
    }
    return differs;
}

/* The mask of "k_pke_encrypt() would not write c". The second ciphertext is secret, and is never whole in memory. */
static KF_INLINE uint32_t k_pke_encrypt_differs(workspace *w, const uint8_t *c, const uint8_t *ek)
{
    uint32_t differs = 0;
    sample_vector(w);
    KF_ROLLED
    for (unsigned i = 0; i <= K; i++) {
        times_ek(w, ek, i);
        differs |= element_differs(ciphertext_element(w, i), i, c);
    }
    return differs;
}

/* K-PKE.Decrypt (algorithm 15), into w->m. It finds -w in place of w, since Compress_1 is the same for both. */
static KF_INLINE void k_pke_decrypt(workspace *w, const uint8_t *c, const uint8_t *dk)
{
    KF_ROLLED
    for (unsigned j = 0; j < K; j++)
        keep_in_vector(w, j, ntt(decode_decompress(vector_slot(w, j), c + j * 32 * DU))); /* 1, 3: NTT(u') */
    times_encoded(w, dk);
    ring_element *const f = ntt_inverse(&w->sum.f_hat);                         /* 6: NTT^-1(s_hat . NTT(u')) */
    kf_decode_anywhere(RING_SIZED(subtract, DV), DV, f->at, c + U_BYTES, KF_N); /* 2, 4, 6: less v' */
    RING(compress1)(w->m, f->at, KF_N);                                         /* 7 */
}

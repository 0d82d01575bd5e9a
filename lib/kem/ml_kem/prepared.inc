/* Prepared keys. The layout is the same in every build of one byte order; docs/schemes/ml_kem.md gives it. */

#define TAG (0x4b460100u + K) /* "KF", format 1, and the rank: a key that is wiped, or of another set, lacks it */

typedef struct {
    kf_coefficient rows[(K + 1) * K * KF_N]; /* of the transposed matrix, and then t */
    uint8_t hash[32];
} public_part;

typedef struct {
    uint32_t tag;
    public_part pk;
} KF_MAY_ALIAS prepared_pk;

typedef struct {
    uint32_t tag;
    public_part pk;
    uint8_t z[32];
    kf_coefficient s[K * KF_N];
} KF_MAY_ALIAS prepared_sk;

typedef char sizes_agree
    [sizeof(prepared_pk) == sizeof(ENTRY(prepared_pk)) && sizeof(prepared_sk) == sizeof(ENTRY(prepared_sk)) ? 1 : -1];

static void expand(public_part *out, const uint8_t *pk)
{
    kf_lane rho[4];
    kf_seed_lanes(rho, pk + T_BYTES);
    KF_ROLLED
    for (unsigned i = 0; i < K; i++) {
        KF_ROLLED
        for (unsigned j = 0; j < K; j++) /* each overrun falls on what is written next */
            sample_entry(out->rows + (i * K + j) * KF_N, rho, ENTRY_SUFFIX(i, j, 1));
    }
    RING(unpack)(out->rows + K * K * KF_N, pk, K * KF_N);
}

int ENTRY(prepare_pk)(ENTRY(prepared_pk) * out, const uint8_t *pk)
{
    prepared_pk *const prepared = (prepared_pk *)out;
    if (ENTRY(check_pk)(pk)) {
        kf_wipe(out, sizeof *out);
        return KF_ERROR_PUBLIC_KEY;
    }
    prepared->tag = TAG;
    expand(&prepared->pk, pk);
    kf_hash(KF_SHA3_256, prepared->pk.hash, 32, pk, BYTES(PK));
    return KF_OK;
}

static KF_NOINLINE int prepare_sk(prepared_sk *out, const uint8_t *sk)
{
    if (ENTRY(check_sk)(sk)) {
        kf_wipe(out, sizeof *out);
        return KF_ERROR_SECRET_KEY;
    }
    out->tag = TAG;
    expand(&out->pk, SK_PK(sk));
    kf_copy(out->pk.hash, SK_HASH(sk), 32);
    kf_copy(out->z, SK_Z(sk), 32);
    RING(unpack)(out->s, sk, K * KF_N);
    return KF_OK;
}

static KF_NOINLINE int encaps_prepared(uint8_t *ct, uint8_t *ss, const prepared_pk *pk, const kf_rng *rng)
{
    if (pk->tag != TAG)
        return KF_ERROR_PUBLIC_KEY;
    return encapsulate(ct, ss, (key){.polys = pk->pk.rows}, pk->pk.hash, 1, rng);
}

static KF_NOINLINE int decaps_prepared(uint8_t *ss, const uint8_t *ct, const prepared_sk *sk)
{
    if (sk->tag != TAG)
        return KF_ERROR_SECRET_KEY;
    const uint8_t *const hash = (const uint8_t *)sk + offsetof(prepared_sk, pk.hash); /* and z after it */
    return decapsulate(ss, ct, (key){.polys = sk->s}, (key){.polys = sk->pk.rows}, hash, 1);
}

int ENTRY(prepare_sk)(ENTRY(prepared_sk) * out, const uint8_t *sk)
{
    const int status = prepare_sk((prepared_sk *)out, sk);
    scrub_keypair();
    return status;
}

int ENTRY(encaps_prepared)(uint8_t *ct, uint8_t *ss, const ENTRY(prepared_pk) * pk, const kf_rng *rng)
{
    const int status = encaps_prepared(ct, ss, (const prepared_pk *)pk, rng);
    if (status) {
        kf_wipe(ct, BYTES(CT));
        kf_wipe(ss, BYTES(SS));
    }
    scrub_encaps();
    return status;
}

int ENTRY(decaps_prepared)(uint8_t *ss, const uint8_t *ct, const ENTRY(prepared_sk) * sk)
{
    const int status = decaps_prepared(ss, ct, (const prepared_sk *)sk);
    if (status)
        kf_wipe(ss, BYTES(SS));
    scrub_decaps();
    return status;
}

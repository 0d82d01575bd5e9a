/* What `kemforge cosim` runs: the driver, on a bridge at KF_REGISTERS, for the set KF_SET. */
#include <kemforge/accel.h>

static const kf_bridge bridge = {(volatile uint32_t *)KF_REGISTERS, KF_PATIENCE};
static const kf_accel device = {KF_SET, KF_BRIDGE_TRANSPORT((void *)&bridge)};

int kf_firmware_open(void)
{
    return kf_accel_open(&device);
}

/* With no seed, this draws one. */
int kf_firmware_keypair(uint8_t *pk, const uint8_t *seed, const kf_rng *rng)
{
    return seed ? kf_accel_keypair_from_seed(&device, pk, seed) : kf_accel_keypair(&device, pk, rng);
}

int kf_firmware_test_keypair(const kf_rng *rng)
{
    return kf_accel_test_keypair(&device, rng);
}

/* With no key, these use the one that is loaded. */
int kf_firmware_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    const int status = pk ? kf_accel_load_pk(&device, pk) : KF_OK;
    return status == KF_OK ? kf_accel_encaps(&device, ct, ss, rng) : status;
}

int kf_firmware_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    const int status = sk ? kf_accel_load_sk(&device, sk) : KF_OK;
    return status == KF_OK ? kf_accel_decaps(&device, ss, ct) : status;
}

int kf_firmware_zeroize(void)
{
    return kf_accel_zeroize(&device);
}

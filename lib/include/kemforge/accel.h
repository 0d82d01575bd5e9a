/* SPDX-License-Identifier: MIT */
/* The driver of the FPGA accelerators (docs/hardware.md). It keeps no state, and waits for a bounded time. */
#ifndef KEMFORGE_ACCEL_H
#define KEMFORGE_ACCEL_H

#include "accel_sets.h"
#include "kem.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Beside the errors of kem.h. After any error, every output of the call is all zero. */
#define KF_ERROR_DEVICE (-16)       /* absent, stuck or garbled. It has been reset, so load the key again. */
#define KF_ERROR_WRONG_DEVICE (-17) /* built for another parameter set, or another version of the protocol */
#define KF_ERROR_NO_KEY (-18)       /* the device does not hold the kind of key that the call needs */
#define KF_ERROR_UNSUPPORTED (-19)  /* the device cannot make keys. It keeps the key that it had. */

/* How bytes reach the two 64-bit streams. `send` and `receive` return 0, or nonzero once they give up waiting.
 * Each moves whole words: `send` fills its last word with zeros, and `receive` drops the rest of its last word.
 * Buffers may have any alignment, and no length is 0. */
typedef struct {
    int (*send)(void *context, const uint8_t *bytes, size_t length, int last); /* `last` puts tlast on the last word */
    int (*receive)(void *context, uint8_t *bytes, size_t length);
    void (*reset)(void *context); /* resets the accelerator, and drops what is in transit */
    void *context;
} kf_transport;

/* A parameter set. Initialise it only with a macro of accel_sets.h, such as KF_ACCEL_ML_KEM_768. */
typedef struct {
    uint16_t id, pk_bytes, sk_bytes, ct_bytes, ss_bytes, draws, draw_bytes;
    uint16_t sk_middle, sk_tail, small_middle; /* where a secret key's second and third parts start */
} kf_accel_set;

typedef struct {
    kf_accel_set set;
    kf_transport transport;
} kf_accel;

/* Resets the device, and checks that it answers and is built for this set. Call it first. */
int kf_accel_open(const kf_accel *device);

/* The device holds one key, until another is loaded or it is reset or zeroized. A key that is wiped or erased,
 * or fails ML-KEM's checks in FIPS 203, gives KF_ERROR_PUBLIC_KEY or KF_ERROR_SECRET_KEY. After an error no key is
 * loaded. */
int kf_accel_load_pk(const kf_accel *device, const uint8_t *pk);
int kf_accel_load_sk(const kf_accel *device, const uint8_t *sk);

/* ML-KEM only. The device makes the library's key pair of the same call of `rng`, or of the same seed d || z. It keeps
 * the pair in place of any other key, ready for kf_accel_encaps and kf_accel_decaps. The seed is as secret as the key,
 * and a blank one gives KF_ERROR_RNG. */
int kf_accel_keypair(const kf_accel *device, uint8_t *pk, const kf_rng *rng);
int kf_accel_keypair_from_seed(const kf_accel *device, uint8_t *pk, const uint8_t seed[64]);

/* Encapsulates to the pair that the device made, and decapsulates. If the two secrets differ, it erases the pair and
 * gives KF_ERROR_SECRET_KEY. It keeps the ciphertext on the stack, which takes 1.6 kB. */
int kf_accel_test_keypair(const kf_accel *device, const kf_rng *rng);

/* The same bytes as the library's encaps and decaps, from the same calls of `rng`. NTRU and Streamlined NTRU Prime
 * draw up to KF_ACCEL_MAX_COINS bytes, which kf_accel_encaps keeps on the stack; other sets draw 32 at most. */
int kf_accel_encaps(const kf_accel *device, uint8_t *ct, uint8_t *ss, const kf_rng *rng);
int kf_accel_decaps(const kf_accel *device, uint8_t *ss, const uint8_t *ct);

/* Overwrites the key, and returns once that is done. A reset starts the same work. */
int kf_accel_zeroize(const kf_accel *device);

/* The transport for rtl/engine/kf_axil_bridge.v. Its context is a kf_bridge. */
typedef struct {
    volatile uint32_t *registers;
    uint32_t patience; /* how many polls in a row may find no progress */
} kf_bridge;

/* A poll lasts two of the accelerator's cycles or more, so this is three times the slowest operation of any set. */
#define KF_BRIDGE_PATIENCE 500000u
#define KF_BRIDGE_TRANSPORT(bridge)                                  \
    {                                                                \
        kf_bridge_send, kf_bridge_receive, kf_bridge_reset, (bridge) \
    }

int kf_bridge_send(void *context, const uint8_t *bytes, size_t length, int last);
int kf_bridge_receive(void *context, uint8_t *bytes, size_t length);
void kf_bridge_reset(void *context);

/* The same transport, but it sleeps until the bridge's interrupt while it waits for a reply. `sleep` returns 0 when the
 * interrupt has come, even if that was just before the call, and nonzero to give up. It may wake early. */
typedef struct {
    kf_bridge bridge;
    int (*sleep)(void *context);
    void *context;
} kf_irq_bridge;

#define KF_IRQ_BRIDGE_TRANSPORT(bridge)                                  \
    {                                                                    \
        kf_bridge_send, kf_irq_bridge_receive, kf_bridge_reset, (bridge) \
    }

int kf_irq_bridge_receive(void *context, uint8_t *bytes, size_t length);

/* For the interrupt's handler: lowers the line, until the driver next sleeps. */
void kf_irq_bridge_acknowledge(const kf_irq_bridge *bridge);

#ifdef __cplusplus
}
#endif

#endif

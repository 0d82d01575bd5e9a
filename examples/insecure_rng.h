/* NOT RANDOM. Every key made with this is public. Real firmware passes its true random generator instead. */
#ifndef INSECURE_RNG_H
#define INSECURE_RNG_H

#ifndef THIS_FIRMWARE_HAS_NO_SECURITY
#error "insecure_rng.h replays published bytes. Give kemforge your part's true random generator instead."
#endif

#include <kemforge/kem.h>

/* Prints a warning, and returns a generator that gives the 96 bytes of NIST's first ML-KEM test case and then fails. */
const kf_rng *insecure_rng_of_published_bytes(void);

#endif

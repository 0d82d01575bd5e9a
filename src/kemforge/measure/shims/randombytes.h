/* The simulator serves this from NIST's known-answer generator, and counts no cycles for that. */
#include <stddef.h>
#include <stdint.h>

int randombytes(uint8_t *out, size_t bytes);

/* SUPERCOP's mark for public data, which the audit honours. */
#include <common/declassify.h>

#define crypto_declassify(pointer, bytes) KF_DECLASSIFY(pointer, bytes)

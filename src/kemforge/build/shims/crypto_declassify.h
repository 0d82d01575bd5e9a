/* SUPERCOP's mark for public data, which means nothing to a measurement. */
#define crypto_declassify(pointer, bytes) ((void)(pointer), (void)(bytes))

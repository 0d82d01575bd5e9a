/* The same generator as in randombytes.h, as NIST's submissions declare it. */
int randombytes(unsigned char *out, unsigned long long bytes);

/* This folder stands in for a C library where the compiler has none. The compiler's run-time has these four. */
#include <stddef.h>

void *memcpy(void *out, const void *in, size_t bytes);
void *memmove(void *out, const void *in, size_t bytes);
void *memset(void *out, int value, size_t bytes);
int memcmp(const void *a, const void *b, size_t bytes);

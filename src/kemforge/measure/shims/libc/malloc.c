/* A heap that grows upwards from the globals, and shrinks when its topmost blocks are free. */
#include <stdlib.h>
#include <string.h>

struct block {
    struct block *below;
    size_t bytes; /* a nonzero multiple of 8, or 0 once it is free */
};

extern char end[];
static struct block *top;

void *malloc(size_t bytes)
{
    struct block *block = (struct block *)(top ? (size_t)(top + 1) + top->bytes : ((size_t)end + 7) / 8 * 8);
    *block = (struct block){top, bytes / 8 * 8 + 8};
    top = block;
    return block + 1;
}

void *calloc(size_t count, size_t bytes)
{
    return memset(malloc(count * bytes), 0, count * bytes);
}

void free(void *memory)
{
    if (memory)
        ((struct block *)memory)[-1].bytes = 0;
    while (top && !top->bytes)
        top = top->below;
}

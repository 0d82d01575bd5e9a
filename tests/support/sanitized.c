/* Serves sanitized.py: reads a call from standard input, makes it, and writes back what it left. Each buffer has an
 * allocation of its own that ends where it ends, so that AddressSanitizer sees any overstep. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <kemforge/kem.h>
#include <stdio.h>
#include <stdlib.h>

enum { INTEGER, BUFFER, GENERATOR };
enum { RETURNED, WANTS_RANDOM };
#define MAX_ARGUMENTS 10

typedef uintptr_t word;
typedef uint32_t function(word, word, word, word, word, word, word, word, word, word);

static void receive(void *out, size_t length)
{
    if (fread(out, 1, length, stdin) != length)
        _Exit(0);
}

static int64_t receive_number(void)
{
    int64_t number;
    receive(&number, sizeof number);
    return number;
}

static void send_pair(int64_t kind, int64_t value)
{
    const int64_t pair[] = {kind, value};
    fwrite(pair, sizeof pair, 1, stdout);
}

static int fill(void *context, uint8_t *out, size_t length)
{
    (void)context;
    send_pair(WANTS_RANDOM, (int64_t)length);
    fflush(stdout);
    const int status = (int)receive_number();
    receive(out, length);
    return status;
}

static void serve(void)
{
    static const kf_rng generator = {fill, NULL};
    char name[256] = {0};
    word a[MAX_ARGUMENTS] = {0};
    uint8_t *blocks[MAX_ARGUMENTS] = {0};
    size_t lengths[MAX_ARGUMENTS] = {0};

    receive(name, (size_t)receive_number());
    const int64_t count = receive_number();
    for (int i = 0; i < count; i++) {
        const int64_t kind = receive_number(), value = receive_number();
        a[i] = kind == GENERATOR ? (word)&generator : (word)value;
        if (kind == BUFFER) { /* `value` is its offset from a word boundary */
            lengths[i] = (size_t)receive_number();
            blocks[i] = malloc((size_t)value + lengths[i]);
            a[i] += (word)blocks[i];
            receive((void *)a[i], lengths[i]);
        }
    }
    function *callee = (function *)dlsym(RTLD_DEFAULT, name);
    if (!callee) {
        fprintf(stderr, "no function %s\n", name);
        _Exit(1);
    }
    send_pair(RETURNED, (int32_t)callee(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]));
    for (int i = 0; i < count; i++) {
        if (blocks[i])
            fwrite((void *)a[i], 1, lengths[i], stdout);
        free(blocks[i]);
    }
    fflush(stdout);
}

int main(void)
{
    for (;;)
        serve();
}

/* SPDX-License-Identifier: MIT */
/* Lends the library its large arrays from the heap, for CONFIG_KEMFORGE_HEAP_WORKSPACE. */
#include <kemforge/kem.h>
#include <stdlib.h>

/* Zephyr's arena may be empty by default. A negative size means all spare RAM. */
#if defined(CONFIG_COMMON_LIBC_MALLOC_ARENA_SIZE) && CONFIG_COMMON_LIBC_MALLOC_ARENA_SIZE >= 0 && \
    CONFIG_COMMON_LIBC_MALLOC_ARENA_SIZE < 8192
#error "kemforge: set CONFIG_COMMON_LIBC_MALLOC_ARENA_SIZE to 8192 or more, or CONFIG_KEMFORGE_USER_WORKSPACE=n"
#endif

/* ESP-IDF's malloc() aligns to only 4 bytes. */
void *kf_user_workspace(size_t bytes)
{
    char *const block = malloc(sizeof block + 7 + bytes);
    if (!block)
        return NULL;
    char **const workspace = (char **)(((uintptr_t)block + sizeof block + 7) & ~(uintptr_t)7);
    workspace[-1] = block;
    return workspace;
}

void kf_user_workspace_done(void *workspace)
{
    free(((char **)workspace)[-1]);
}

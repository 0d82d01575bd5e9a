/* A sorting network: the words are secret, and only their number steers branches and addresses. */
#ifndef KF_COMMON_SORT_H
#define KF_COMMON_SORT_H

#include <stddef.h>
#include <stdint.h>
#include "target.h"

/* The words of room that sorting `count` words takes. The kernels pad to a power of two. */
#if KF_ARCH >= KF_ARMV7M && !defined(KF_SMALL)
#define KF_SORT_ROOM(count) ((count) <= 512 ? 512 : 1024)
#else
#define KF_SORT_ROOM(count) (count)
#endif

/* Sorts the first `count` <= 1024 of KF_SORT_ROOM(count) words upwards, and may overwrite the others.
 * For signed order, flip bit 31 of each word first. */
void kf_sort(uint32_t *words, size_t count);

#endif

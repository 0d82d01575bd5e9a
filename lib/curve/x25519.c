/* SPDX-License-Identifier: MIT */
/* X25519 (RFC 7748, 5). */
#include "x25519.h"
#include "../common/ct.h"
#include "../common/declassify.h"
#include "../common/unroll.h"
#include "../common/wipe.h"
#include "../common/yield.h"

/* The low 255 bits. */
static KF_NOINLINE void decode(uint32_t out[8], const uint8_t in[32])
{
    KF_ROLLED
    for (unsigned i = 0; i < 8; i++)
        out[i] = kf_load32(in + 4 * i);
    out[7] &= 0x7fffffff;
}

#ifdef KF_USER_X25519

static void times_point(kf_x25519_room *room, const uint8_t point[32])
{
    uint32_t *const k = room->k, *const u = room->points.ladder.u;
    decode(u, point);
    KF_ROLLED
    for (unsigned i = 0; i < 8; i++)
        kf_store32((uint8_t *)(k + i), k[i]), kf_store32((uint8_t *)(u + i), u[i]);
    kf_user_x25519((uint8_t *)room->result, (const uint8_t *)k, (const uint8_t *)u);
}

static void times_base(kf_x25519_room *room)
{
    static const uint8_t nine[32] = {9};
    times_point(room, nine);
}

#else

/* The last bit is zero, so the result ends up as point 2. */
static KF_NOINLINE void times_point(kf_x25519_room *room, const uint8_t point[32])
{
    kf_ladder *const s = &room->points.ladder;
    kf_wipe(s, sizeof *s);
    s->x2[0] = s->z3[0] = 1;
    decode(s->u, point);
    decode(s->x3, point);
    uint32_t before = 0;
    KF_ROLLED
    for (unsigned i = 255; i--;) {
        KF_YIELD_IF(i % 8 == 6);
        const uint32_t bit = room->k[i / 32] << (31 - i % 32);
        kf_curve25519_ladder_step(s, kf_mask_negative(bit ^ before));
        before = bit;
    }
    kf_divide25519((uint8_t *)room->result, s->x2, s->z2);
}

#include "comb.inc"

#endif

static void clamp(uint32_t k[8], const uint8_t scalar[32])
{
    decode(k, scalar);
    k[0] &= ~7u;
    k[7] |= 1u << 30;
}

KF_NOINLINE int kf_x25519_in(kf_x25519_room *room, uint8_t out[32], const uint8_t scalar[32], const uint8_t point[32])
{
    uint32_t seen = 0;
    clamp(room->k, scalar);
    times_point(room, point);
    kf_copy(out, room->result, 32);
    KF_ROLLED
    for (unsigned i = 0; i < 8; i++)
        seen = kf_opaque(seen | room->result[i]);
    seen = kf_mask_nonzero(seen);
    KF_DECLASSIFY_WORD(seen); /* for every clamped scalar, it says only whether the public point has small order */
    return seen ? KF_OK : KF_ERROR_PUBLIC_KEY;
}

KF_NOINLINE void kf_x25519_base_in(kf_x25519_room *room, uint8_t out[32], const uint8_t scalar[32])
{
    clamp(room->k, scalar);
    times_base(room);
    kf_copy(out, room->result, 32);
}

/* On its own the function needs so little room that it never borrows any. */
KF_DEFINE_SCRUBBER(scrub, KF_X25519_KERNEL_STACK)

KF_ENTRY int kf_x25519(uint8_t out[32], const uint8_t scalar[32], const uint8_t point[32])
{
    kf_x25519_room room;
    const int status = kf_x25519_in(&room, out, scalar, point);
    kf_wipe(&room, sizeof room);
    scrub();
    return status;
}

KF_ENTRY int kf_x25519_base(uint8_t out[32], const uint8_t scalar[32])
{
    kf_x25519_room room;
    kf_x25519_base_in(&room, out, scalar);
    kf_wipe(&room, sizeof room);
    scrub();
    return KF_OK;
}

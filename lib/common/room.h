/* SPDX-License-Identifier: MIT */
/* The room in which an entry point of ML-KEM or a hybrid keeps its large arrays: its own frame, or under
 * KF_USER_WORKSPACE the user's loan. The entry point holds no other secret. It calls one KF_NOINLINE function to do the
 * work, and then leaves. */
#ifndef KF_COMMON_ROOM_H
#define KF_COMMON_ROOM_H

#include "wipe.h"

/* KF_BORROW declares `type *const name`, which is null if the loan was refused. */
#ifdef KF_USER_WORKSPACE
#define KF_BORROW(type, name) type *const name = kf_borrow(sizeof(type))
#define KF_GIVE_BACK(room) kf_user_workspace_done(room)

static inline void *kf_borrow(size_t bytes)
{
    void *const room = kf_user_workspace(bytes);
    if ((uintptr_t)room % 8 == 0)
        return room;
    kf_wipe(room, bytes);
    kf_user_workspace_done(room);
    return NULL;
}
#else
#define KF_BORROW(type, name) type name##_in_frame, *const name = &name##_in_frame
#define KF_GIVE_BACK(room) ((void)0)
#endif

/* Defines `name(room, bytes, status)`. It erases the room, and the stack as KF_DEFINE_SCRUBBER says. Only then does
 * the user's code run. */
#define KF_DEFINE_LEAVE(name, depth)                                \
    KF_DEFINE_SCRUBBER(scrub_to_##name, depth)                      \
    static KF_INLINE int name(void *room, size_t bytes, int status) \
    {                                                               \
        if (room) {                                                 \
            kf_wipe(room, bytes);                                   \
            scrub_to_##name();                                      \
            KF_GIVE_BACK(room);                                     \
        }                                                           \
        return status;                                              \
    }

static KF_INLINE void kf_zero_on_error(int status, void *output, size_t bytes)
{
    if (status)
        kf_wipe(output, bytes);
}

#endif

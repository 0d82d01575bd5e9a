/* SPDX-License-Identifier: MIT */
/* The transport for the AXI4-Lite bridge. How often it polls depends on the accelerator's timing alone. */
#include <kemforge/accel.h>
#include "../common/bytes.h"
#include "../common/unroll.h"

enum { STATUS, DATA, LAST, RESET };             /* registers */
enum { ROOM = 0, WAITING = 8, SOUND = 0x6b00 }; /* two counts in STATUS, and its top half when all is well */
enum { INTERRUPT = 1 };                         /* written to STATUS */

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many stream words may move now: at least one, or 0 if the bridge is absent, at fault or stuck. */
static size_t await(const kf_bridge *bridge, unsigned count)
{
    for (uint32_t polls = bridge->patience;; polls--) {
        const uint32_t status = bridge->registers[STATUS], words = status >> count & 0xff;
        if (status >> 16 != SOUND)
            return 0;
        if (words || polls == 0)
            return words;
    }
}

int kf_bridge_send(void *context, const uint8_t *bytes, size_t length, int last)
{
    volatile uint32_t *const registers = ((const kf_bridge *)context)->registers;

    for (;;) {
        const size_t room = await(context, ROOM), words = least(room, (length - 1) / 8); /* all but the last word */
        if (room == 0)
            return 1;
        KF_UNROLLED
        for (const uint8_t *const end = bytes + 8 * words; bytes != end; bytes += 8) {
            const uint32_t low = kf_load32(bytes), high = kf_load32(bytes + 4);
            registers[DATA] = low;
            registers[DATA] = high;
        }
        length -= 8 * words;
        if (words < room)
            break;
    }
    uint32_t halves[2] = {0, 0};
    KF_ROLLED
    for (size_t i = 0; i < length; i++)
        halves[i / 4] |= (uint32_t)bytes[i] << 8 * (i % 4);
    registers[DATA] = halves[0];
    registers[last ? LAST : DATA] = halves[1];
    return 0;
}

int kf_bridge_receive(void *context, uint8_t *bytes, size_t length)
{
    volatile uint32_t *const registers = ((const kf_bridge *)context)->registers;

    while (length) {
        const size_t waiting = await(context, WAITING), words = least(waiting, length / 8);
        if (waiting == 0)
            return 1;
        KF_UNROLLED
        for (const uint8_t *const end = bytes + 8 * words; bytes != end; bytes += 8) {
            const uint32_t low = registers[DATA], high = registers[DATA];
            kf_store32(bytes, low);
            kf_store32(bytes + 4, high);
        }
        length -= 8 * words;
        if (words < waiting && length) {
            uint32_t halves[2];
            halves[0] = registers[DATA];
            halves[1] = registers[DATA];
            KF_ROLLED
            for (size_t i = 0; i < length; i++)
                bytes[i] = (uint8_t)(halves[i / 4] >> 8 * (i % 4));
            length = 0;
        }
    }
    /* A reset or a fault since the last poll would have given zeros for data. */
    return registers[STATUS] >> 16 != SOUND;
}

void kf_irq_bridge_acknowledge(const kf_irq_bridge *bridge)
{
    bridge->bridge.registers[STATUS] = 0;
}

int kf_irq_bridge_receive(void *context, uint8_t *bytes, size_t length)
{
    const kf_irq_bridge *const bridge = context;
    volatile uint32_t *const registers = bridge->bridge.registers;

    while (length) {
        const uint32_t status = registers[STATUS];
        const size_t ready = least(8 * (status >> WAITING & 0xff), length);
        if (status >> 16 != SOUND)
            return 1;
        if (ready) {
            if (kf_bridge_receive(context, bytes, ready))
                return 1;
            bytes += ready;
            length -= ready;
        } else {
            registers[STATUS] = INTERRUPT;
            const int gave_up = bridge->sleep(bridge->context);
            kf_irq_bridge_acknowledge(bridge);
            if (gave_up)
                return 1;
        }
    }
    return 0;
}

void kf_bridge_reset(void *context)
{
    ((const kf_bridge *)context)->registers[RESET] = 0;
}

/* A model of a hash unit with one state, which traps if it is misused. Our own sponge stands in for the silicon. */
#include <kemforge/kem.h>
#include <kemforge/sha3.h>

void kf_sponge_start(void *sponge, unsigned function);
void kf_sponge_absorb(void *sponge, const uint8_t *in, size_t length);
void kf_sponge_finish(void *sponge);
void kf_sponge_squeeze(void *sponge, uint8_t *out, size_t length);

enum { IDLE, ABSORBING, SQUEEZING, SPENT };
uint32_t unit_phase;
static unsigned unit_function;
static uint32_t unit[52];

static void require(int holds)
{
    if (!holds)
        __builtin_trap();
}

void kf_user_sha3_start(void *state, unsigned function)
{
    require(unit_phase == IDLE && (uintptr_t)state % 8 == 0);
    require(function == KF_SHA3_256 || function == KF_SHA3_512 || function == KF_SHAKE128 || function == KF_SHAKE256);
    for (size_t i = 0; i < KF_USER_SHA3_STATE_BYTES / 4; i++)
        ((volatile uint32_t *)state)[i] = 0x5a5a5a5a;
    unit_phase = ABSORBING, unit_function = function;
    kf_sponge_start(unit, function);
}

void kf_user_sha3_absorb(void *state, const uint8_t *in, size_t length)
{
    require(unit_phase == ABSORBING && *(uint32_t *)state == 0x5a5a5a5a);
    kf_sponge_absorb(unit, in, length);
}

/* A digest is given once, and whole. */
void kf_user_sha3_squeeze(void *state, uint8_t *out, size_t length)
{
    const size_t digest = unit_function == KF_SHA3_256 ? 32 : unit_function == KF_SHA3_512 ? 64 : 0;
    require((unit_phase == ABSORBING || unit_phase == SQUEEZING) && (!digest || length == digest));
    require(((uint32_t *)state)[KF_USER_SHA3_STATE_BYTES / 4 - 1] == 0x5a5a5a5a);
    if (unit_phase == ABSORBING)
        kf_sponge_finish(unit);
    unit_phase = digest ? SPENT : SQUEEZING;
    kf_sponge_squeeze(unit, out, length);
}

void kf_user_sha3_end(void *state)
{
    (void)state;
    require(unit_phase == SQUEEZING || unit_phase == SPENT);
    kf_wipe(unit, sizeof unit);
    unit_phase = IDLE;
}

/* Runs the driver on PicoRV32 for each ML-KEM set, and sleeps whenever it waits for a reply. */
#include <kemforge/accel.h>
#include <string.h>

#define RESULT (*(volatile uint32_t *)0x80000000)
#define REQUIRE(condition) \
    if (!(condition))      \
    RESULT = __LINE__

static const struct known {
    kf_accel_set set;
    uint8_t seed[64], pk[1568], sk[3168], coins[32], ct[1568], ss[32];
} cases[] = {
#include "cases.inc"
};

__asm__(".section .vectors, \"ax\"\n.globl _start\n_start: j main\n.text");

static unsigned sleeps;

/* PicoRV32's waitirq halts until an interrupt is pending, and gives their mask. They are all masked, so none is taken.
 */
static int halt(void *context)
{
    uint32_t pending;
    __asm__ volatile(".insn r 0x0b, 4, 4, %0, x0, x0" : "=r"(pending) : : "memory");
    ++*(unsigned *)context;
    return pending != 1u << 3;
}

static int coins(void *context, uint8_t *out, size_t length)
{
    memcpy(out, context, length);
    return 0;
}

static kf_irq_bridge bridge = {{(volatile uint32_t *)0x40000000, KF_BRIDGE_PATIENCE}, halt, &sleeps};

static void check(const struct known *known)
{
    const kf_accel device = {known->set, KF_IRQ_BRIDGE_TRANSPORT(&bridge)};
    const kf_rng rng = {coins, (void *)known->coins};
    const unsigned before = sleeps;
    uint8_t out[1568], ss[32];

    REQUIRE(kf_accel_decaps(&device, ss, known->ct) == KF_ERROR_NO_KEY); /* any key is another set's */
    REQUIRE(kf_accel_load_pk(&device, known->pk) == KF_OK);
    REQUIRE(kf_accel_encaps(&device, out, ss, &rng) == KF_OK);
    REQUIRE(!memcmp(out, known->ct, known->set.ct_bytes) && !memcmp(ss, known->ss, sizeof ss));
    REQUIRE(kf_accel_open(&device) == KF_OK);
    REQUIRE(kf_accel_keypair_from_seed(&device, out, known->seed) == KF_OK);
    REQUIRE(!memcmp(out, known->pk, known->set.pk_bytes));
    REQUIRE(kf_accel_test_keypair(&device, &rng) == KF_OK);
    REQUIRE(kf_accel_load_sk(&device, known->sk) == KF_OK);
    REQUIRE(kf_accel_decaps(&device, ss, known->ct) == KF_OK);
    REQUIRE(!memcmp(ss, known->ss, sizeof ss));
    REQUIRE(sleeps >= before + 4);
}

int main(void)
{
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check(&cases[i]);

    /* Leave a reply that fills every queue, for the reset to find. */
    const uint8_t keypair[8] = {1, 6, 2, 1, 64};
    REQUIRE(!kf_bridge_send(&bridge, keypair, sizeof keypair, 0) && !kf_bridge_send(&bridge, cases[1].seed, 64, 1));
    while ((bridge.bridge.registers[0] >> 8 & 0xff) != 32)
        ;
    RESULT = 0;
}

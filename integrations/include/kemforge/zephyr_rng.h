/* SPDX-License-Identifier: MIT */
/* Zephyr's cryptographic generator, as in kf_ml_kem_768_keypair(pk, sk, &kf_zephyr_rng). */
#ifndef KEMFORGE_ZEPHYR_RNG_H
#define KEMFORGE_ZEPHYR_RNG_H

#include <kemforge/kem.h>
#include <zephyr/devicetree.h>
#include <zephyr/random/random.h>

#if !defined(CONFIG_ENTROPY_HAS_DRIVER) || defined(CONFIG_TEST_RANDOM_GENERATOR)
#error "kemforge: keys need an entropy driver. Set CONFIG_ENTROPY_GENERATOR=y and CONFIG_TEST_RANDOM_GENERATOR=n."
#elif defined(CONFIG_SOC_SERIES_RP2040) || DT_NODE_HAS_COMPAT(DT_CHOSEN(zephyr_entropy), raspberrypi_pico_rng)
#error "kemforge: this chip's entropy driver is no cryptographic generator. See docs/integration.md."
#endif

static inline int kf_zephyr_fill(void *context, uint8_t *out, size_t length)
{
    (void)context;
    return sys_csrand_get(out, length);
}

static const kf_rng kf_zephyr_rng __attribute__((unused)) = {kf_zephyr_fill, NULL};

#endif

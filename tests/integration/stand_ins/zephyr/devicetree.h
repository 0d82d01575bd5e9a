/* The test says which driver is chosen, as in -DHAS_raspberrypi_pico_rng. */
#define DT_NODE_HAS_COMPAT(node, compatible) HAS_##compatible

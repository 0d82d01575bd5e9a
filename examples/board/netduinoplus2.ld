/* Only SRAM1: the part's other memories are not as fast as the simulator's, or are faster. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 112K
}
STACK_BYTES = 16K;
INCLUDE sections.ld

/* One memory of 128 kB, which the simulator loads whole. */
SECTIONS
{
    .text 0 : { KEEP(*(.vectors)) *(.text*) *(.*rodata*) }
    .data : { *(.*data*) *(.*bss*) BYTE(0) }
}

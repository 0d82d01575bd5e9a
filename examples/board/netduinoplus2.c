/* An STM32F405 or STM32F407 on its internal oscillator, with USART1 on PA9 (out) and PA10 (in). */
#include "board.h"

#define RCC_AHB1ENR REGISTER(0x40023830)
#define RCC_APB2ENR REGISTER(0x40023844)
#define GPIOA_MODER REGISTER(0x40020000)
#define GPIOA_AFRH REGISTER(0x40020024)
#define USART1_SR REGISTER(0x40011000)
#define USART1_DR REGISTER(0x40011004)
#define USART1_BRR REGISTER(0x40011008)
#define USART1_CR1 REGISTER(0x4001100c)
#define SYST_CSR REGISTER(0xe000e010)
#define SYST_RVR REGISTER(0xe000e014)
#define SYST_CVR REGISTER(0xe000e018)
#define DEMCR REGISTER(0xe000edfc)
#define DWT_CTRL REGISTER(0xe0001000)
#define DWT_CYCCNT REGISTER(0xe0001004)

#define CLOCK_HZ 16000000u

volatile uint32_t board_ticks;

void board_start(void)
{
    RCC_AHB1ENR |= 1u << 0; /* GPIOA */
    RCC_APB2ENR |= 1u << 4; /* USART1 */
    (void)RCC_APB2ENR;      /* gives the clocks time to start */
    GPIOA_AFRH |= 7u << 4 | 7u << 8;
    GPIOA_MODER |= 2u << 18 | 2u << 20;
    USART1_BRR = (CLOCK_HZ + 115200 / 2) / 115200;
    USART1_CR1 = 1u << 13 | 1u << 3 | 1u << 2; /* UE, TE, RE */
    DEMCR |= 1u << 24;                         /* TRCENA */
    DWT_CTRL |= 1u << 0;                       /* CYCCNTENA */
}

void board_put(uint8_t byte)
{
    while (!(USART1_SR & 1u << 7)) /* TXE */
        continue;
    USART1_DR = byte;
}

uint8_t board_get(void)
{
    while (!(USART1_SR & 1u << 5)) /* RXNE */
        continue;
    return (uint8_t)USART1_DR;
}

uint32_t board_cycles(void)
{
    return DWT_CYCCNT;
}

void board_start_ticks(void)
{
    SYST_RVR = CLOCK_HZ / 10000 - 1;
    SYST_CVR = 0;
    SYST_CSR = 7; /* the processor's clock, with its interrupt */
}

void board_tick_handler(void)
{
    static volatile float seconds; /* a handler may use the FPU: the core saves the registers that it overwrites */
    seconds += 1e-4f;
    board_ticks++;
}

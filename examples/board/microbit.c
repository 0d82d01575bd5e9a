/* The first BBC micro:bit's nRF51822, with its UART on the USB port. It has neither SysTick nor a cycle counter,
 * so TIMER1 gives the ticks, and TIMER0 counts at the processor's rate. */
#include "board.h"

#define CLOCK_HFCLKSTART REGISTER(0x40000000)
#define CLOCK_HFCLKSTARTED REGISTER(0x40000100)
#define GPIO_OUTSET REGISTER(0x50000508)
#define GPIO_PIN_CNF(pin) REGISTER(0x50000700 + 4 * (pin))
#define UART_STARTRX REGISTER(0x40002000)
#define UART_STARTTX REGISTER(0x40002008)
#define UART_RXDRDY REGISTER(0x40002108)
#define UART_TXDRDY REGISTER(0x4000211c)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_PSELTXD REGISTER(0x4000250c)
#define UART_PSELRXD REGISTER(0x40002514)
#define UART_RXD REGISTER(0x40002518)
#define UART_TXD REGISTER(0x4000251c)
#define UART_BAUDRATE REGISTER(0x40002524)
#define TIMER(n, offset) REGISTER(0x40008000 + 0x1000 * (n) + (offset))
#define NVIC_ISER REGISTER(0xe000e100)

enum { START = 0, CAPTURE0 = 0x40, COMPARE0 = 0x140, SHORTS = 0x200, INTENSET = 0x304 };
enum { BITMODE = 0x508, PRESCALER = 0x510, CC0 = 0x540 };
enum { TX_PIN = 24, RX_PIN = 25, TIMER1_IRQ = 9 };

volatile uint32_t board_ticks;

void board_start(void)
{
    CLOCK_HFCLKSTART = 1; /* the UART needs the crystal */
    while (!CLOCK_HFCLKSTARTED)
        continue;
    GPIO_OUTSET = 1u << TX_PIN;
    GPIO_PIN_CNF(TX_PIN) = 1; /* output */
    GPIO_PIN_CNF(RX_PIN) = 0; /* input */
    UART_PSELTXD = TX_PIN;
    UART_PSELRXD = RX_PIN;
    UART_BAUDRATE = 0x01d7e000; /* 115200 */
    UART_ENABLE = 4;
    UART_STARTTX = 1;
    UART_STARTRX = 1;
    TIMER(0, BITMODE) = 3; /* 32 bits */
    TIMER(0, PRESCALER) = 0;
    TIMER(0, START) = 1;
}

void board_put(uint8_t byte)
{
    UART_TXDRDY = 0;
    UART_TXD = byte;
    while (!UART_TXDRDY)
        continue;
}

uint8_t board_get(void)
{
    while (!UART_RXDRDY)
        continue;
    UART_RXDRDY = 0;
    return (uint8_t)UART_RXD;
}

uint32_t board_cycles(void)
{
    TIMER(0, CAPTURE0) = 1;
    return TIMER(0, CC0);
}

void board_start_ticks(void)
{
    TIMER(1, PRESCALER) = 4; /* 1 MHz */
    TIMER(1, CC0) = 100;
    TIMER(1, SHORTS) = 1;          /* the comparison clears the timer */
    TIMER(1, INTENSET) = 1u << 16; /* and interrupts */
    NVIC_ISER = 1u << TIMER1_IRQ;
    TIMER(1, START) = 1;
}

void board_tick_handler(void)
{
    TIMER(1, COMPARE0) = 0;
    (void)TIMER(1, COMPARE0); /* the write must land before the return, or the interrupt repeats */
    board_ticks++;
}

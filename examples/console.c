#include "console.h"
#include "board/board.h"

static void put(const char *text)
{
    while (*text)
        board_put((uint8_t)*text++);
}

void print_text(const char *word, const char *text)
{
    put(word);
    put(" ");
    put(text);
    put("\r\n");
}

void print_number(const char *word, uint32_t number)
{
    char digits[11] = {0}, *first = digits + 10;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    print_text(word, first);
}

void print_hex(const char *word, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    put(word);
    put(" ");
    for (size_t i = 0; i < length; i++) {
        board_put((uint8_t)digits[bytes[i] >> 4]);
        board_put((uint8_t)digits[bytes[i] & 15]);
    }
    put("\r\n");
}

static unsigned read_digit(void)
{
    for (;;) {
        const unsigned character = board_get(), digit = character - '0', letter = (character | 0x20) - 'a';
        if (digit < 10)
            return digit;
        if (letter < 6)
            return letter + 10;
    }
}

void read_hex(uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const unsigned high = read_digit();
        bytes[i] = (uint8_t)(high << 4 | read_digit());
    }
}

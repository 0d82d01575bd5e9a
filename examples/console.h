/* Lines of text on the UART: a word, a space and a value. */
#ifndef CONSOLE_H
#define CONSOLE_H

#include <stddef.h>
#include <stdint.h>

void print_text(const char *word, const char *text);
void print_number(const char *word, uint32_t number);
void print_hex(const char *word, const uint8_t *bytes, size_t length);

/* Waits for 2 * length hexadecimal digits, and passes over all other characters. */
void read_hex(uint8_t *bytes, size_t length);

#endif

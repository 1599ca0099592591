/* x86-64's part of nanobench. */
#pragma once

#include <string.h>

#include "lib/nanobench/arch.h"

#define X86_LONGEST_NOP 15

/* One NOP of 1 to 15 bytes. Up to 9 they are those of the Intel SDM's page on NOP; longer ones are
 * the 8-byte one behind CS and operand-size prefixes. */
static inline void x86_nop(uint8_t *out, size_t size)
{
    static const uint8_t forms[][9] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40},
        {0x0f, 0x1f, 0x44},
        {0x66, 0x0f, 0x1f, 0x44},
        {0x0f, 0x1f, 0x80},
        {0x0f, 0x1f, 0x84},
        {0x2e, 0x0f, 0x1f, 0x84},
    };
    size_t form = size < 9 ? size : size == 9 ? 8 : 9;
    memset(out, 0x66, size - form);
    memcpy(out + size - form, forms[form - 1], form);
}

char *x86_nop_statement(uint64_t size, struct error *err);
bool x86_parse_event(char *line, struct config *config, struct error *err);
bool x86_parse_register(char *line, struct config *config, struct error *err);

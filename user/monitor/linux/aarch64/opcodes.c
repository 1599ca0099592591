#include "user/monitor/linux/opcodes.h"

#include <stddef.h>

/* Arm's A64 encoding index goes by bit 31 and bits 28 to 25. */
const char *opcode_extension(const uint8_t code[OPCODE_BYTES])
{
    const unsigned group = code[3] >> 1 & 0xf;
    return group == 2 ? "SVE" : group == 0 && code[3] >> 7 ? "SME" : NULL;
}

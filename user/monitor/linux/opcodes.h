/* Says which extension an instruction belongs to, once a CPU has refused it. */
#pragma once

#include <stdint.h>

#define OPCODE_BYTES 6

/* As in "AVX-512"; NULL if it is of none that a compiler would choose by itself. */
const char *opcode_extension(const uint8_t code[OPCODE_BYTES]);

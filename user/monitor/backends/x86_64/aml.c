/* ACPI 6, "ACPI Machine Language Specification". */
#include "user/monitor/backends/x86_64/aml.h"

#include <string.h>

enum {
    ZERO_OP,
    ONE_OP,
    NAME_OP = 0x08,
    BYTE_PREFIX = 0x0a,
    WORD_PREFIX,
    DWORD_PREFIX,
    PACKAGE_OP = 0x12,
    ROOT_CHAR = '\\',
};

/* Returns the offset after a constant, or 0 if there is none. Only its low byte matters. */
static size_t read_constant(const uint8_t *code, size_t size, size_t at, uint8_t *value)
{
    if (at < size && code[at] <= ONE_OP) {
        *value = code[at];
        return at + 1;
    }
    if (at + 1 >= size || code[at] < BYTE_PREFIX || code[at] > DWORD_PREFIX)
        return 0;
    *value = code[at + 1];
    return at + 1 + ((size_t)1 << (code[at] - BYTE_PREFIX));
}

bool aml_find_off(const uint8_t *code, size_t size, uint8_t types[2])
{
    for (size_t at = 2; at + 7 < size; at++) {
        if (code[at] != '_' || memcmp(code + at, "_S5_", 4) != 0 || code[at + 4] != PACKAGE_OP ||
            code[at - 1 - (code[at - 1] == ROOT_CHAR)] != NAME_OP)
            continue;
        /* The package's length says in its top two bits how many more bytes it has. */
        const size_t count_at = at + 6 + (code[at + 5] >> 6);
        const size_t next = read_constant(code, size, count_at + 1, &types[0]);
        if (next && (code[count_at] < 2 || !read_constant(code, size, next, &types[1])))
            types[1] = types[0];
        if (next)
            return true;
    }
    return false;
}

/* Reads call frame information: DWARF 5, section 6.4, and the LSB's .eh_frame. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "abi.h"

/* Reading past the end gives zeros, and leaves it `spent`. */
struct cfi_cursor {
    const uint8_t *at, *end;
    bool spent;
};

struct cfi_section {
    const uint8_t *bytes;
    size_t size;
    uint64_t address; /* of .eh_frame, in the file's own terms */
    bool debug;       /* it is .debug_frame */
};

/* A common information entry. */
struct cfi_common {
    const uint8_t *entry; /* NULL until one has been read */
    uint64_t code_unit, return_register;
    int64_t data_unit;
    uint8_t encoding; /* of addresses */
    bool augmented, signal;
    struct cfi_cursor program;
};

/* A frame description entry. */
struct cfi_function {
    uint64_t start, end;
    const struct cfi_section *section;
    const uint8_t *common;
    struct cfi_cursor program;
};

struct cfi_functions {
    struct cfi_function *at;
    size_t count;
    bool incomplete; /* memory ran out */
};

void cfi_append(struct cfi_functions *functions, struct cfi_function function);

/* Appends those of the section's functions that can be read. */
void cfi_list(const struct cfi_section *section, struct cfi_functions *functions);

/* Does nothing if `common` is that entry already. False if it is malformed. */
bool cfi_read_common(const struct cfi_section *section, const uint8_t *entry,
                     struct cfi_common *common);

static inline uint8_t cfi_byte(struct cfi_cursor *cursor)
{
    if (cursor->at < cursor->end)
        return *cursor->at++;
    cursor->spent = true;
    return 0;
}

uint64_t cfi_number(struct cfi_cursor *cursor, size_t bytes);
uint64_t cfi_leb128(struct cfi_cursor *cursor, bool is_signed);

/* Takes that many bytes off the front. */
struct cfi_cursor cfi_take(struct cfi_cursor *cursor, uint64_t bytes);

/* Builds one of the kernel's unwind tables, row by row. */
#pragma once

#include <stddef.h>

#include "abi.h"

struct rows {
    struct abi_unwind_table *table; /* NULL once memory has run out */
    struct abi_unwind_row *first, *next,
        *limit; /* in the table, which always has room for the next */
};

/* For under 4 GiB of code. `expected` rows get room at once. */
struct rows rows_begin(uint64_t start, uint64_t size, size_t expected);

/* The first offset is 0, and none is less than the one before. */
void rows_add(struct rows *rows, uint32_t offset, const struct abi_unwind_rule *rule);

/* After one row at least. Free the result, which is NULL if memory ran out. */
struct abi_unwind_table *rows_finish(struct rows *rows);

/* Makes the kernel's unwind tables for the code of an ELF file. */
#pragma once

#include <stdbool.h>

#include "abi.h"
#include "lib/base/error.h"

struct tables_request {
    struct abi_bytes file;
    uint64_t base;       /* added to the file's addresses */
    uint64_t start, end; /* the code to cover, as loaded */
    bool is_program;     /* so nothing calls its entry point */
    /* Takes each table in turn, but may not keep it. */
    bool (*take)(const struct abi_unwind_table *table, struct error *err);
};

/* Code that has no sound CFI gets ABI_UNWIND_GUESS. It fails if memory is short, or take() fails.
 */
bool tables_make(const struct tables_request *request, struct error *err);

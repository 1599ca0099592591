/* What the host and the monitor need to know of an executable before it runs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "lib/base/error.h"

struct executable {
    const char *arch;   /* "x86_64" or "aarch64" */
    char build_id[129]; /* in hex; "crc" and the file's CRC-32 if it has none */
};

/* Fails, with the remedy, unless this is a static executable for `arch` (NULL for any of ours). */
bool executable_inspect(const void *bytes, size_t size, const char *arch,
                        struct executable *executable, struct error *err);

/* Visits the functions of its symbol table. Names point into `bytes`. */
void executable_functions(const void *bytes, size_t size,
                          void (*visit)(void *context, const char *name, uint64_t start,
                                        uint64_t length),
                          void *context);

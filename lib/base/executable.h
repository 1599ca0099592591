/* What the host and the monitor need to know of an ELF file before it runs. */
#pragma once

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/error.h"

/* The note by which libbaremeter marks the programs that it is linked into. */
#define EXECUTABLE_NOTE_NAME    "baremeter"
#define EXECUTABLE_NOTE_LIBRARY 1

struct executable {
    const char *arch;        /* "x86_64" or "aarch64" */
    char build_id[129];      /* in hex; "crc" and the file's CRC-32 if it has none */
    const char *interpreter; /* the dynamic loader's path, inside the file; NULL if it is static */
    bool has_library;        /* it carries EXECUTABLE_NOTE_LIBRARY */
};

/* Fails, with the remedy, unless this is a program for `arch` (NULL for any of ours). */
bool executable_inspect(const void *bytes, size_t size, const char *arch,
                        struct executable *executable, struct error *err);

/* Likewise, but a shared library passes too. */
bool executable_identify(const void *bytes, size_t size, const char *arch,
                         struct executable *executable, struct error *err);

/* Copies out a program header. False past the last. */
bool executable_segment(const void *bytes, size_t size, size_t index, Elf64_Phdr *segment);

/* The texts of the dynamic entries with this tag, such as DT_NEEDED, then NULL. They point into
 * `bytes`; the caller frees the list. */
const char **executable_dynamic_texts(const void *bytes, size_t size, int64_t tag);

/* Visits the functions of its symbol table. Names point into `bytes`. */
void executable_functions(const void *bytes, size_t size,
                          void (*visit)(void *context, const char *name, uint64_t start,
                                        uint64_t length),
                          void *context);

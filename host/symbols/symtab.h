/* The extents of an executable's functions. */
#pragma once

#include <libelf.h>

#include "host/symbols/spans.h"

struct symbol {
    struct span span;
    const char *name; /* mangled, and valid while the ELF file is open; NULL if stripped */
    const char *file; /* of a local symbol, or NULL */
    unsigned rank;    /* among the names of one address, the highest is shown */
};

/* Each returns a sorted table of struct symbol. `section` is ".symtab" or ".dynsym". */
GArray *symtab_from_symbols(Elf *elf, const char *section);

/* The stubs through which it calls other modules, each under the name of its target. */
GArray *symtab_from_stubs(Elf *elf, GArray *functions);

/* A stripped executable still has an unwind entry for each function. */
GArray *symtab_from_unwind_entries(Elf *elf);

/* Source lines and inlined calls, from DWARF. */
#pragma once

#include <elfutils/libdw.h>

#include "host/symbols/functions.h"

#define LINES_MAX_DEPTH 64

/* Its strings are from names.h. */
struct source_place {
    struct function_identity function; /* all 0 if unknown */
    const char *file;                  /* NULL if unknown */
    int line;
};

struct lines;

/* `dwarf` may be NULL. */
struct lines *lines_new(Dwarf *dwarf);
void lines_free(struct lines *lines);

/* The name of a split DWARF file that a unit needs and that is gone, or NULL. */
const char *lines_missing_part(const struct lines *lines);
bool lines_are_known(const struct lines *lines);

/* Fills `places`, innermost first, and returns how many: 1, and 1 more for each inlined call. */
unsigned lines_find(struct lines *lines, uint64_t address,
                    struct source_place places[LINES_MAX_DEPTH]);

/* What DWARF says of a function: its whole name, and where it is defined. */
#pragma once

#include <elfutils/libdw.h>

#include "host/symbols/functions.h"

/* Of a subprogram, or of an inlined call. */
struct function_identity definition_of(Dwarf_Die *die);

/* The file that a DIE's attribute numbers, such as DW_AT_call_file; from names.h, or NULL. */
const char *definition_file(Dwarf_Die *die, unsigned attribute_name);
int definition_number(Dwarf_Die *die, unsigned attribute_name);

/* A file of a unit's line table, likewise. */
const char *definition_path(Dwarf_Die *unit, const char *file);

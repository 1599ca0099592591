/* Assembles a snippet with GNU as. */
#pragma once

#include <glib.h>

#include "lib/nanobench/arch.h"

/* Returns its machine code. Errors and warnings begin with `label`, and point at the text. */
GBytes *assemble_snippet(const char *snippet, const char *label, const struct nanobench_arch *arch,
                         struct error *err);

/* Whether it is only instructions: with no label or directive, it cannot affect another snippet. */
bool snippet_is_plain(const char *snippet);

/* The GBytes of each of many plain snippets, from one run of the assembler. NULL, with no message,
 * if any has an error or a warning. */
GPtrArray *assemble_together(const GPtrArray *snippets, const struct nanobench_arch *arch);

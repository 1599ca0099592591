/* Runs another program to its end: a compiler, an assembler, a maker of images. */
#pragma once

#include "lib/base/error.h"

struct tool {
    const char *const *argv;
    const char *directory; /* NULL for ours */
    /* Where to put its two streams, untranslated. The caller frees them; they are left alone if
     * it cannot be started. A stream with no place joins our standard error. */
    char **output, **messages;
};

/* What this host calls a tool such as "gcc" that works on `arch`. The caller frees it. */
char *tool_name(const char *arch, const char *name);

/* False unless it exits with 0. It inherits our descriptors. */
bool tool_run(const struct tool *tool, struct error *err);

/* Says how a child ended, from its wait status, and returns false. */
bool fail_with_status(const char *program, int status, struct error *err);

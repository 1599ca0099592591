/* Finds the debug information that was split off an executable, in the places that gdb tries. */
#pragma once

#include "host/symbols/elf_file.h"

/* `path` is where the executable lay when it ran, or NULL. Returns NULL if there is none. */
struct elf_file *debug_file_find(const struct elf_file *code, const char *build_id,
                                 const char *path);

/* "install zlib1g-dbgsym", or NULL if no package of this system holds `path`. Free with g_free. */
char *debug_file_advice(const char *build_id, const char *path);

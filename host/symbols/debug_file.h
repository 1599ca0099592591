/* Finds the debug information that was split off an executable, in the places that gdb tries. */
#pragma once

#include "host/symbols/elf_file.h"

/* `path` is where the executable lay when it ran, or NULL. Returns NULL if there is none. */
struct elf_file *debug_file_find(const struct elf_file *code, const char *build_id,
                                 const char *path);

/* The "debuginfo" or the "executable" with this ID, if the user has set up debuginfod; or NULL. */
struct elf_file *debug_file_download(const char *kind, const char *build_id);

/* "install zlib1g-dbgsym", or NULL if no package of this system holds `path`. Free with g_free. */
char *debug_file_advice(const char *build_id, const char *path);

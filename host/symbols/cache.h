/* Keeps executables by build ID, so that a log still has its symbols after a rebuild. */
#pragma once

#include <stddef.h>

#include "lib/base/error.h"

/* Both keep the fuller copy where one with that ID is there already. Failing costs only names. */
bool symbols_remember(const char *path, struct error *err);
bool symbols_remember_bytes(const void *elf, size_t size, struct error *err);

/* Where the executable with this ID, or its separate debug file, is kept. Free it with g_free. */
char *symbols_cache_path(const char *build_id, bool debug_only);

/* An executable's ID as the log has it, or NULL if it is no ELF file. Free it with g_free. */
char *symbols_build_id(const void *elf, size_t size);

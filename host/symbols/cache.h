/* Keeps executables by build ID, so that a log still has its symbols after a rebuild. */
#pragma once

#include <stddef.h>

#include "lib/base/error.h"

/* Neither replaces a copy that has more symbols. Failing costs only names. */
void symbols_remember(const char *path);
bool symbols_remember_bytes(const void *elf, size_t size, struct error *err);

/* Where the executable with this ID, or its separate debug file, is kept. Free it with g_free. */
char *symbols_cache_path(const char *build_id, bool debug_only);

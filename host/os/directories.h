/* Where the tool keeps files of its own making. The caller frees each path with g_free. */
#pragma once

#include "lib/base/error.h"

/* A file in one part of the user's cache. No name, whoever chose it, leads out of that part. */
char *cache_path(const char *part, const char *name);

/* A new, empty directory, or NULL. scratch_remove() deletes it with all that it holds. Until
 * then, a first Ctrl-C ends only the tools that we run, and ourselves afterwards. */
char *scratch_make(struct error *err);
void scratch_remove(const char *directory);

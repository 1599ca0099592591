/* A file that never touches the disk, for a child process to open as /proc/self/fd/N. */
#pragma once

#include <stddef.h>

#include "lib/base/error.h"

/* Returns its descriptor, or -1. */
int memory_file(const void *bytes, size_t size, struct error *err);

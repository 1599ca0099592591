/* What this host's /dev, /proc and /sys say. BAREMETER_SYSROOT names a tree to read instead. */
#pragma once

#include <glib.h>

#include "lib/base/error.h"

/* Where an absolute path is in that tree. */
char *system_path(const char *path);

/* A file's text without the space around it; empty if it cannot be read. */
__attribute__((format(printf, 1, 2))) char *system_read(const char *format, ...);

/* "x86_64" or "aarch64", as uname -m has it. */
char *system_arch(void);

/* The paths, as system_path() gives them, that match a shell pattern. */
GStrv system_glob(const char *pattern);

/* Whether we may read and write a device, which is not opened. `why` gets the remedy. */
bool system_may_use(const char *device, struct error *why);

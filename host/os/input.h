/* Reads the files that a user names, which may be pipes. "-" is standard input. */
#pragma once

#include <glib.h>

#include "lib/base/error.h"

GBytes *input_read(const char *path, struct error *err);

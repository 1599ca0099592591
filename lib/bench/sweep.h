/* The values that a benchmark's parameter takes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "lib/base/error.h"

#define SWEEP_MAX_VALUES 4096

struct sweep {
    int64_t *values; /* the caller frees it, even after a failure */
    size_t count;
};

/*
 * Items by comma. An item is a number, with K, M or G for powers of 1024, or a range:
 *   A..B    doubling      A..B*N  times N
 *   A..B+N  adding N      A..B/N  N even steps to each doubling
 */
bool sweep_parse(const char *text, struct sweep *sweep, struct error *err);

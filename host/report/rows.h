/* A profile's samples, added up by function, task, CPU or source line. */
#pragma once

#include "host/report/profile.h"

enum grouping {
    BY_FUNCTION,
    BY_TASK,
    BY_CPU,
    BY_LINE,
    GROUPINGS,
};

extern const char *const grouping_names[GROUPINGS];

struct row {
    const char *name;
    const struct function *function; /* NULL by task and by CPU */
    uint64_t self;                   /* samples that fell in it */
    uint64_t total;                  /* samples with it anywhere on the stack, each once */
    uint64_t cut;                    /* of those, how many lack callers */
};

/* Of struct row, the largest `self` first. */
GPtrArray *rows_new(const struct profile *profile, enum grouping by);

/* Whether cut stacks could hide more of its total than the error does. */
bool row_may_be_low(const struct row *row, const struct profile *profile);

double share_percent(uint64_t samples, uint64_t all);

/* The share's standard error in percentage points, taking samples as independent draws. */
double share_error(uint64_t samples, uint64_t all);

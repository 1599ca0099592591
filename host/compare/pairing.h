/* Finds what two logs both measured. */
#pragma once

#include "host/compare/measures.h"

enum side {
    OLD,
    NEW,
    SIDES,
};

struct pair {
    char *label;
    const struct measure *side[SIDES]; /* one may be NULL */
};

/* Of struct pair: in the old log's order, then those that only the new one has. */
GPtrArray *pairs_new(const GPtrArray *old, const GPtrArray *new);

/* The old one, if it has that. */
const struct measure *pair_any(const struct pair *pair);

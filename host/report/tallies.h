/* What details.c adds up, and detail_tables.c shows. */
#pragma once

#include "host/report/profile.h"

enum tally_kind {
    TALLY_BRANCH, /* by `code` and `target` */
    TALLY_LEVEL,  /* by `level` */
    TALLY_ACCESS, /* by `code`, `level` and `store` */
    TALLY_LINE,   /* by `line` */
    TALLY_KINDS,
};

struct tally_key {
    const struct location *code, *target;
    const char *level; /* where the data was found: a constant, or NULL if the CPU does not say */
    uint64_t line;     /* the address of a cache line */
    bool store;
};

struct tally {
    struct tally_key key;
    uint32_t serial; /* in the order of first sight, which settles ties */
    uint64_t count, mispredicted;
    uint64_t cycles, timed; /* their sum, and how many of `count` it is of */
};

struct profile_details {
    GHashTable *tallies[TALLY_KINDS];
    uint64_t branches, mispredicted, accesses;
};

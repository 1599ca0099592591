/* The totals of all groups of one name, and how they are shown. */
#pragma once

#include "user/runtime/group.h"

struct bmrt_entry {
    char *name;
    const char *unit;                       /* NULL for a derived entry */
    double (*derive)(const double *totals); /* NULL for a counted one */
    size_t whole;                           /* the entry that it is a percentage of, plus 1 */
    bool simulated;                         /* for a derived entry: some event of its group is */

    /* Sums, and for a derived entry its `value`. */
    char *problem;
    int64_t total, subtracted;
    uint64_t periods;
    bool user_only;
    double value; /* NaN if there is none */
};

/* Events, then ticks, then derived entries. */
struct bmrt_entries {
    struct bmrt_entry *at;
    size_t count, ticks; /* `ticks` is that entry's index */
};

/* show.c */
void bmrt_print_entries(const char *name, const struct bmrt_entries *entries, FILE *out);
void bmrt_log_entries(const char *name, const struct bmrt_entries *entries);

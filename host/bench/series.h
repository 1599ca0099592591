/* A job's benchmark results, gathered by name. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* Borrows from the records. */
struct series {
    const char *name, *what, *axis; /* safe to print; the last two may be empty */
    GPtrArray *points;              /* `result` records */
    GPtrArray *levels;              /* those that were inferred from it */
    GPtrArray *metrics;             /* the first value of each name, of the points that ran */
    bool swept;
    bool matrix; /* its points are pairs of CPUs: `cpu` and `parameter` */
};

/* `definitions` holds the `benchmark` records. Both lists may hold others too. */
GPtrArray *series_gather(const json_t *results, const json_t *definitions);

/* How many from `first` on have nothing to chart, and so share one table. */
guint series_count_plain(const GPtrArray *all, guint first);

/* The point's value of the same name as `metric`, if that was measured; else NULL. */
const json_t *series_value(const json_t *point, const json_t *metric);
/* What charts show: a rate, the emulator's cost or the first metric; for a matrix the time. NULL if
 * none. */
const json_t *series_charted(const struct series *series);
/* Why a point has no figures, or NULL. */
const char *series_problem(const json_t *point);

/* The tables that the terminal and the HTML report share. */
#pragma once

#include "host/bench/series.h"
#include "host/report/table.h"

/* Both take a `width` as table_fit() does. */

/* A row for each metric of each point, with its median, minimum and interval. */
struct table *bench_full_table(const struct series *const *series, size_t count, unsigned width);

/* A row for each point: the first metric in full, the others' medians, and a chart. */
struct table *bench_sweep_table(const struct series *series, unsigned width);

/* The span of a metric's medians. */
struct scale {
    double least, most;
    bool logarithmic;
};

struct scale bench_scale(const struct series *series, const json_t *metric);

/* Lines on emulation, estimates and the clock, if any. Free it with g_free. */
char *bench_footnote(const GPtrArray *all);

/* `stat`'s arithmetic and output. Both work on the `values` of a `result` record. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "lib/events/events.h"
#include "lib/job/job.h"

#define STAT_ELAPSED "elapsed" /* the name of the last value */

/* Appends the value that "name=expression" defines. Its names are those of `values`. */
bool stat_add_metric(json_t *values, const char *definition, struct error *err);
bool stat_add_metrics(const struct job *job, json_t *values, struct error *err); /* each --metric */

/* Appends the default set to an empty list, and what each -d adds. */
void stat_imply_events(const struct job *job, struct event_catalog *catalog,
                       struct event_list *list, bool with_counters);

/* A value made from several has the source that promises the least. */
const char *stat_weaker_source(const char *source, const json_t *operand);

/* Appends IPC and the miss rates. `values` begins with one for each of `events`. */
void stat_add_ratios(json_t *values, const struct event_list *events);

/* Prints the job's `result` records of kind "stat", in the form that its options choose. */
void stat_print(const struct job *job, const json_t *results, FILE *out);

/* Likewise for an `interval` record. With -I, stat_print() leaves the totals out. */
void stat_print_interval(const struct job *job, const json_t *interval, FILE *out);

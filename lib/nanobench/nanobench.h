/* What the host and the monitor share of the nanobench command. docs/nanobench.md is its manual. */
#pragma once

#include <jansson.h>

#include "lib/commands/nanobench.h"

/* The default --timeout. The emulator's second is 10^9 instructions, and takes several real ones.
 */
#define NANOBENCH_TIMEOUT_NS          UINT64_C(10000000000)
#define NANOBENCH_EMULATED_TIMEOUT_NS UINT64_C(1000000000)

enum aggregate {
    AGGREGATE_AVG, /* without the lowest and the highest fifth */
    AGGREGATE_MEDIAN,
    AGGREGATE_MIN,
    AGGREGATE_MAX,
};

enum aggregate nanobench_aggregate_of(const struct job *job);

/* `count` is at least 1. */
double nanobench_aggregate(enum aggregate how, const int64_t *readings, size_t count);

/* What the log calls the job's snippet. The caller frees it. */
char *nanobench_name(const struct job *job);

/* The fields of the `result` record of a snippet that has no figures. */
json_t *nanobench_failure(const struct job *job, const char *why);

/* A `result` record as nanoBench's lines, or as the one row of its failure. */
void nanobench_print(const struct job *job, const json_t *result, FILE *out);

/* The line that tells snippets of one run apart. */
void nanobench_print_title(const struct job *job, FILE *out);

/* Why lines are unsupported or estimated: an object whose keys are the sentences. */
json_t *nanobench_remarks(const json_t *result);

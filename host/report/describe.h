/* The sentences and tables that several formats share. Free what is not const with g_free. */
#pragma once

#include "host/report/format.h"
#include "host/report/table.h"

/* "emulated PMU", and what such numbers can show. */
const char *describe_source(const char *source);
const char *describe_caveat(const char *source);

/* "good", "failed", "refused", "unfinished" or "damaged". */
const char *describe_status(const struct report_job *job);

/* The job's line, or a stand-in if that was lost. */
const char *describe_job(const struct report_job *job);

char *describe_machine(const struct report_boot *boot);

/* Event, source, period, and the samples taken and lost. */
char *describe_profile(const struct profile *profile);

/* How many stacks were cut; NULL if it has no stacks. */
char *describe_cuts(const struct profile *profile);

/* Adds the sentences on missing names that `problems` lacks. They are interned. */
void describe_problems(const struct profile *profile, GPtrArray *problems);

/* What a task wrote as valid, printable lines; NULL if it wrote binary data. */
char *describe_output(const GString *output);

struct table *describe_results(const json_t *results);

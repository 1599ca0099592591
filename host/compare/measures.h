/* What a log measured: each result and each profile, with what tells it from the others. */
#pragma once

#include "host/report/profile.h"

struct measure {
    const struct report_job *job;
    const struct profile *profile; /* or NULL */
    json_t *result;                /* its `result` record; for a profile, one of all its events */
    char *label;                   /* "stat sort", "mem/latency 4 KiB" */
    char *line;                    /* its job's, less the options of the boot, such as -o */
    char *operands, *arguments;    /* of its job; the second are only those of a program */
    bool named_events;             /* its job has -e */
    bool repeats;                  /* the same job on the same model gives the same counts */
};

/* Of struct measure, in the log's order. */
GPtrArray *measures_new(const struct report *report);

/* The value that stands where `value` does among those of its name in `own`; or NULL. */
const json_t *measure_counterpart(const struct measure *other, const struct measure *own,
                                  const json_t *value);

bool value_is_measured(const json_t *value);

/* How many events each of a profile's samples stands for. Lost samples are shared out. */
double events_per_sample(const struct profile *profile);

/* By `record -n` or by the user, before its program ended. */
bool profile_was_stopped(const struct profile *profile);

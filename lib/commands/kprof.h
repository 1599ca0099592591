/* What the host and the monitor both know of kprof, Plan 9's profiler. */
#pragma once

#include "lib/job/job.h"

/* The histogram tells how often the PC fell in each 8 bytes of a text. */
#define KPROF_BUCKET_BYTES 8

enum kprof_verb {
    KPROF_STARTCLR,
    KPROF_START,
    KPROF_STOP,
    KPROF_OPSTART,
    KPROF_OPSTOP,
    KPROF_VERBS,
};

/* A `kprof` job that has parsed has a verb below KPROF_VERBS. */
enum kprof_verb kprof_verb(const struct job *job);

/* Whether the job chooses what to sample, or which text. */
bool kprof_has_choices(const struct job *job);

OPTION_TABLE(kprof_options, event, period, text, cpu);

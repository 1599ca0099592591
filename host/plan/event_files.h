/* The files that --events names. */
#pragma once

#include "host/plan/plan.h"
#include "lib/commands/event_options.h"

/* Sends them to the target. It does nothing for a job that has none. */
bool plan_add_event_files(const struct job *job, struct plan *plan, struct error *err);

/* A catalog from the job's --pmu and --events alone, or NULL on failure. */
struct event_catalog *host_catalog(const struct job *job, struct error *err);

/* Whether one of them is a tree, from which only a CPU can choose. */
bool job_has_event_tree(const struct job *job);

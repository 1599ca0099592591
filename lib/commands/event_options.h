/* For every command that takes event names. */
#pragma once

#include "lib/events/events.h"
#include "lib/job/job.h"

/* --events PATH */
OPTION_TABLE(event_file_options, events);

/* Adds the job's --events to a catalog. On failure it frees the catalog, and returns NULL. */
struct event_catalog *job_load_events(const struct job *job, struct event_catalog *catalog,
                                      const struct event_files *files, struct error *err);

/* Appends the events of each -e. */
bool job_parse_events(const struct job *job, struct event_catalog *catalog, struct event_list *list,
                      struct error *err);

/* Prints what a `list` or `encode` job asks for. */
enum status job_describe_events(const struct job *job, struct event_catalog *catalog, FILE *out,
                                struct error *err);

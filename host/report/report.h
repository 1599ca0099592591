/* A capture, loaded: its boots, their jobs, and each job's results and profiles. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/base/error.h"

#define REPORT_UNFINISHED (-1) /* the status of a job or boot whose last record is missing */

/* One log of the capture. Records are kept as docs/log-format.md has them, less seq, job, crc. */
struct report_boot {
    unsigned number; /* from 1 */
    json_t *header;  /* the `log` record; empty if it was lost */
    json_t *records; /* those that belong to no job */
    int status;
};

struct report_job {
    unsigned number; /* from 1, through all boots of the capture */
    const struct report_boot *boot;
    const char *command, *line; /* empty if the `job` record was lost */
    int status;
    bool damaged;        /* one of its records was lost */
    json_t *tasks;       /* `task` records, each with its "exit" and its "modules" */
    json_t *results;     /* `result` records */
    json_t *notes;       /* `note` records */
    json_t *records;     /* those of every type that has no place of its own here */
    GString *output[2];  /* its tasks' standard output and error */
    GPtrArray *profiles; /* struct profile */
};

#define REPORT_OUTPUT_BYTES (1 << 16)

/* What to keep of a capture. They take effect as records arrive. */
struct report_settings {
    bool keep_order;   /* for profile_replay() */
    bool keep_output;  /* all of it, and not just REPORT_OUTPUT_BYTES */
    bool fold_inlined; /* charge inlined code to the function that holds it */
    unsigned job;      /* only this job's samples, and after report_load() only this job; or 0 */
    const char *event; /* only the samples of this event; or NULL */
    const char *task;  /* only the samples of this task name; or NULL */
};

struct report {
    GPtrArray *boots;  /* struct report_boot */
    GPtrArray *jobs;   /* struct report_job */
    GPtrArray *damage; /* sentences; none if the capture is whole */
    struct report_settings settings;
    struct report_loader *loader;
};

struct report *report_new(void);
void report_free(struct report *report);

/* Reads a capture; "-" is standard input. Damage is no failure, but a file without a log is. */
bool report_load(struct report *report, const char *path, struct error *err);

/* Take a live log. They fit struct log_handlers, with the report as the context. */
void report_add_record(void *context, const char *type, json_t *original);
void report_add_damage(void *context, const char *what);

/* Whether its profiles may have lost samples to `event` or `task`. */
bool report_is_filtered(const struct report *report);

/* 0 if the capture is whole and every job went well, else 1. */
int report_status(const struct report *report);

/* A record's member as text that is safe on one line of any output; "" if it is missing. */
const char *report_text(const json_t *record, const char *key);

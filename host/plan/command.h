/* The host's side of a command. lib/job/job.h tells how commands are added. */
#pragma once

#include <jansson.h>

#include "host/plan/plan.h"
#include "lib/job/job.h"

/* One job as its records arrive. The tool itself shows a task's output and the notes. */
struct view {
    const struct job *job; /* as prepare() left it */
    json_t *log;           /* the boot's `log` record */
    json_t *records;       /* the job's so far, but for `output` and `samples` */
    void *state;           /* the hooks' own; NULL at first */
};

/* Every hook may be NULL. */
struct host_command {
    const char *name;

    /* Runs the command line. Without it, session_run_job() does. If it leaves a sentence in
     * `err`, that is printed. */
    enum status (*main)(struct job *job, struct error *err);

    /* Adds what the job needs to the plan, and rewrites the job to name it. The plan has already
     * taken every OPTION_FILE, and with COMMAND_PROGRAM the program. */
    bool (*prepare)(struct job *job, struct plan *plan, struct error *err);

    /* Each of the job's records, from `job` to `done`. */
    void (*record)(struct view *view, const char *type, json_t *record);
    /* Each line that is no record. */
    void (*text)(struct view *view, const char *line);
    /* After `done`, or when the log is cut in this job: print the results, and free `state`. */
    void (*finish)(struct view *view);

    /* For a job that may well stop the machine: the fields of the `result` record that says so.
     * The tool then ends the job and the log in the monitor's stead. */
    json_t *(*wrecked)(const struct job *job, const char *why);
};

#define HOST_COMMAND(object) REGISTER(host_commands, object)

/* Never NULL: a command with no file in host/commands/ has no hooks. */
const struct host_command *host_command_find(const char *name);

/* For progress on a terminal. */
#define ERASE_LINE "\r\033[K"

/* Prints "baremeter: SENTENCE" on standard error. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Fails if any of standard output has been lost since the last call. */
bool output_flush(struct error *err);

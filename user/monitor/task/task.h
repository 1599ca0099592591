/* Runs one task to its end, and logs its `task`, `output` and `exit` records. */
#pragma once

#include <jansson.h>

#include "abi.h"
#include "lib/job/job.h"

struct task;

/* An executable mapping of an ELF file. */
struct task_module {
    char *path;
    char build_id[129];
    struct abi_bytes file; /* all of it, in the monitor's memory */
    uint64_t base;         /* added to the file's addresses */
    uint64_t start, end;
    uint64_t offset; /* of `start`, in the file */
};

/* Any of them may be NULL. */
struct task_hooks {
    /* It is loaded, logged and has not yet run: start counters. False fails the task. */
    bool (*start)(struct task *task, struct error *err);
    /* It is about to run, for the first time or again. */
    void (*resume)(struct task *task);
    /* It has stopped running, for whatever reason, and the monitor has done nothing since. */
    void (*pause)(struct task *task);
    /* It is parked, or has just ended: empty the endpoints. */
    void (*drain)(struct task *task);
    /* After drain(), and before the `module` record: it has mapped code that it has yet to run. */
    void (*mapped)(struct task *task, const struct task_module *module);
    /* It has ended, and is not yet freed: read counters. Called if start() did not fail. */
    void (*finish)(struct task *task);
};

/* Hooks for every task, whatever its job. They follow the task's own. */
#define TASK_OBSERVER(object) REGISTER(task_observers, object)

/* A task writes lines of "VERB TEXT" to the descriptor that BAREMETER_FD names. An unknown verb is
 * answered with "error SENTENCE\n". */
struct channel_verb {
    const char *name;
    void (*handle)(struct task *task, const char *text); /* may call task_reply() */
};

#define CHANNEL_VERB(object) REGISTER(channel_verbs, object)

struct task {
    /* task_init() sets these, and the caller may change them before each task_run(). */
    const struct job *job;
    char *const *argv; /* argv[0] is the path of the executable */
    const char *name;
    const char *file;       /* the executable's real path on the host, or NULL */
    struct abi_spawn spawn; /* executable, input, timeout_ns, flags, cpu */
    const struct task_hooks *hooks;
    void *context;      /* the hooks' */
    bool drop_output;   /* for a repeated run */
    bool explains_exit; /* the caller tells the user of a bad end, so no note does */

    /* task_run() sets these. */
    uint64_t id;
    const char *build_id; /* while it runs */
    struct abi_run run;   /* the latest; the final one in finish() and after */
    bool stop; /* a hook sets it: the job has all that it wants, and the task ends well */
    bool has_run;
    bool has_tables; /* the kernel gets an unwind table for each of its modules */
    bool refused;    /* start() sets it when it fails because of bad input */
    /* While it runs: the program, its dynamic loader, then its libraries as they were mapped. A
     * later one replaces any that it overlaps. The array moves as it grows. */
    struct task_module *modules;
    size_t module_count;
    struct task_channel *channel;
    json_t *notes; /* those already given, as keys */
};

/* Applies task_options and program_options of `job`. `argv` ends with NULL, and is borrowed. */
bool task_init(struct task *task, const struct job *job, char *const *argv, struct error *err);

/* May be called again. STATUS_GOOD if it exited with 0, or was stopped. A bad end is logged here;
 * `err` gets a sentence only when the task could not be run. */
enum status task_run(struct task *task, struct error *err);

void task_free(struct task *task);

/* Logs a `module` record, and tells the hooks. `file` stays in place until the task has ended.
 * Code that is from no ELF file is left out. */
void task_add_module(struct task *task, const char *path, struct abi_bytes file, uint64_t start,
                     uint64_t end, uint64_t offset);

/* A job may run its task many times, and says each thing once. */
__attribute__((format(printf, 3, 4))) void
task_note_once(const struct task *task, const char *level, const char *format, ...);

/* Adds `smis` and `clock_hz` to a record, where the CPU offers them. */
void task_add_activity(json_t *fields, const struct abi_activity *activity);

/* Adds to what the task next reads from its channel. */
void task_reply(struct task *task, const void *bytes, size_t size);

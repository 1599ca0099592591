/* The monitor: the first task. It reads jobs, runs them one by one, and writes the log. */
#pragma once

#include "abi.h"
#include "lib/job/job.h"
#include "lib/log/log.h"

struct monitor {
    struct log_writer log;
    struct abi_machine machine;
    struct abi_cpu cpus[ABI_MAX_CPUS];
    const char *arch;         /* as the log names it */
    bool text;                /* people read this port: false when a host tool does (text=off) */
    enum abi_power end;       /* what follows the last job */
    uint64_t jobs;            /* begun in this log */
    uint64_t tasks;           /* likewise */
    uint64_t samples;         /* likewise */
    enum status status;       /* the worst in this log */
    bool interrupted;         /* the tool's user wants no more of this log */
    void (*afterwards)(void); /* a job may set it: runs once the boot's own log is closed */
    /* The screen's hook, or NULL: a job is about to start. */
    void (*show_progress)(uint64_t job, uint64_t jobs, const char *line);
};

extern struct monitor monitor;

/* Runs a command. If it fails and leaves a sentence in `err`, that becomes an error note. */
struct monitor_job {
    const char *name;
    enum status (*run)(const struct job *job, struct error *err);
    void (*log_closing)(void); /* may be NULL: state that lasts across jobs is logged here */
};

#define MONITOR_JOB(object) REGISTER(monitor_jobs, object)

/* A leading `key=value` of the boot command line. */
struct boot_key {
    const char *name;
    bool (*set)(const char *value, struct error *err); /* NULL for a key of the kernel's */
};

#define BOOT_KEY(object) REGISTER(boot_keys, object)

/* A log is opened, any number of job files run in it, and it is closed. Another may follow. */
void monitor_open_log(FILE *out);
void monitor_run_jobs(const void *job_file, size_t size);
void monitor_close_log(void);

/* Lines for people, as log_text() takes them; dropped with text=off. */
__attribute__((format(printf, 1, 2))) void monitor_say(const char *format, ...);

/* A `note` record and its line for people. `level` is "info", "warning" or "error". */
__attribute__((format(printf, 2, 3))) void monitor_note(const char *level, const char *format, ...);

/* Bad input outside any job: an error note, and the log's status. */
void monitor_refuse(const struct error *err);

/* A constant line to follow this job's `done` record, or after the last job the `end` record. */
void monitor_last_word(const char *line);

/* The log's name for the source of this CPU's counts: "hardware", "timer"... */
const char *monitor_source(const struct abi_cpu *cpu);

/* The CPU that the job's --cpu names, or the first. */
const struct abi_cpu *monitor_cpu(const struct job *job, struct error *err);

/* The number by which a task knows one of the monitor's CPUs: Linux has its own. */
uint64_t monitor_task_cpu(uint32_t cpu);

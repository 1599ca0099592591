/*
 * What the monitor needs of the system beneath it: our kernel, or Linux.
 * Each operation means what the call of the same name does in include/abi.h.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "abi.h"
#include "lib/base/error.h"
#include "lib/base/registry.h"

/* An executable part of a file, in the task's memory. */
struct backend_mapping {
    const char *path; /* NULL for abi_spawn's executable */
    uint64_t start, end, offset;
};

struct backend {
    /* False if the monitor does not run on this system. `argv` is the monitor's own. */
    bool (*open)(char **argv, struct abi_machine *machine);
    const char *source; /* the log's name for a working PMU; NULL leaves it to abi_pmu.source */
    bool (*cpu)(uint32_t number, struct abi_cpu *cpu, struct error *err);
    void (*prepare)(void); /* may be NULL; once the CPUs are known, and it may add facts */

    bool (*spawn)(struct abi_spawn *spawn, struct error *err);
    bool (*run)(struct abi_run *run, struct error *err);
    void (*reap)(void);

    /* Between spawn and reap. `cpu` may be ABI_ALL_CPUS. */
    bool (*counter_start)(struct abi_counter *counter, struct error *err);
    void (*counter_stop)(uint32_t slot);
    bool (*counter_read)(uint32_t slot, uint64_t cpu, struct abi_count *count, struct error *err);

    bool (*endpoint_create)(struct abi_endpoint *endpoint, uint32_t *id, struct error *err);
    void (*endpoint_destroy)(uint32_t id);
    bool (*unwind_table)(const struct abi_unwind_table *table, struct error *err); /* may be NULL */

    size_t (*console_read)(void *bytes, size_t size, uint64_t timeout_ns);
    void (*deadline)(uint64_t seconds); /* may be NULL */
    void (*power)(enum abi_power how);  /* does not return */

    /* Only where abi_machine says that there is a screen, or firmware that can save. */
    void (*draw)(const struct abi_row *row);
    bool (*save)(struct abi_save *save, struct error *err);

    /* Where another system has the machine. Our kernel leaves these zero. */
    const char *host;  /* its name, as in "Linux": it keeps ring 0 and the drivers */
    bool shares_cpus;  /* other programs run between and beside a task's threads */
    bool asks_blindly; /* ABI_ASKING is a guess: the task may await no reply */
    uint64_t (*task_cpu)(uint32_t cpu); /* the number by which a task knows one of our CPUs */
    /* Its own counts, by PERF_COUNT_SW_*, in place of abi_run's `usage`. */
    bool (*software_start)(uint32_t id, struct error *err);
    bool (*software_read)(uint32_t id, uint64_t *count, struct error *err);
    /* After spawn. With a `path`, the program runs from there, and finds what lies beside it. */
    void (*name_program)(const char *name, const char *path);
    /* True if the task is parked because that system has mapped code for it. */
    bool (*mapped)(struct backend_mapping *mapping);
};

#define BACKEND(object) REGISTER(backends, object)

/* The one whose open() succeeded. */
extern const struct backend *backend;

/*
 * What the host and the monitor know of an architecture's snippets. Each has a directory here that
 * registers one of these, and one in user/nanobench/ that generates its code.
 */
#pragma once

#include <stddef.h>

#include "lib/base/registry.h"
#include "lib/channel/snippet.h"
#include "lib/events/events.h"

/* A line of -fixed_counters after the ticks: a generic event, or else a register. */
struct fixed_line {
    const char *name, *event;
    uint64_t register_number;
};

/* A line of -msr_config. */
struct register_line {
    char *name;
    uint64_t number;
    struct register_write *writes;
    size_t write_count;
};

/* What config files hold. It starts zeroed. */
struct config {
    struct event_bits *events;
    size_t event_count;
    struct register_line *registers;
    size_t register_count;
};

struct nanobench_arch {
    const char *name;    /* as uname has it */
    const char *prelude; /* one line for the assembler */
    const char *comment; /* what begins a comment that runs to the end of the line */
    unsigned unit_bytes; /* if not 0: code is a multiple of this long */
    /* The statement for `|n`, which the caller frees; or NULL. */
    char *(*nop)(uint64_t bytes, struct error *err);

    const char *ticks; /* the name of the first line of -fixed_counters */
    /* The others, ending with {0}, for a CPU that has a PMU. NULL leaves them to the monitor. */
    const struct fixed_line *(*fixed_lines)(const struct abi_cpu *cpu, bool privileged);
    size_t (*no_mem_probes)(const struct abi_cpu *cpu); /* how many counts fit in registers */

    /* Each adds one line of a file, trimmed and no comment. NULL if there is no such format. */
    bool (*parse_event)(char *line, struct config *config, struct error *err);
    bool (*parse_register)(char *line, struct config *config, struct error *err);
};

#define NANOBENCH_ARCH(object) REGISTER(nanobench_arches, object)

const struct nanobench_arch *nanobench_arch(const char *name, struct error *err);

/* Adds the job's -config and -msr_config files. `read` is that of struct event_files. */
struct job;
bool config_load(struct config *config, const struct job *job, const struct nanobench_arch *arch,
                 const struct event_files *files, struct error *err);
void config_free(struct config *config);

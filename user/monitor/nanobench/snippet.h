/* One `nanobench` job in the monitor: what it measures, and what the runner has told of that. */
#pragma once

#include "lib/nanobench/arch.h"
#include "lib/nanobench/nanobench.h"
#include "user/monitor/core/plan.h"
#include "user/monitor/task/task.h"

enum line_kind {
    LINE_EVENT,
    LINE_TICKS,
    LINE_NANOSECONDS,
    LINE_ESTIMATE, /* of core cycles, from the readings of line 0 */
    LINE_REGISTER,
};

/* Who asked for a line. */
enum line_origin {
    FROM_FIXED,
    FROM_FILE,
    FROM_NAME,
};

#define NO_EVENT SIZE_MAX

/* A line of the output. */
struct line {
    const char *name;
    enum line_kind kind;
    enum line_origin origin;
    size_t event; /* in the plan, or NO_EVENT */
    char *unsupported;
    struct register_line setup; /* of a LINE_REGISTER; borrowed */
    int64_t *readings[SIDES];
    size_t reading_count[SIDES];
};

/* Where a piece of the user's code is, as lib/channel/snippet.h has it. */
struct span {
    uint64_t part, offset, address, size, stride, copies;
};

struct snippet_job {
    const struct job *job;
    const struct nanobench_arch *arch;
    const struct abi_cpu *cpu;
    bool privileged;

    struct config config;
    struct counter_plan plan; /* the user's events have first choice, so the fixed ones come last */
    struct line *lines;
    size_t line_count;

    struct snippet_request request;
    struct abi_bytes parts[PARTS];
    struct snippet_probe *probes;
    struct register_write *writes;

    /* From the runner. */
    struct span *spans;
    size_t span_count;
    uint64_t clock_ticks; /* the fewest for SNIPPET_CLOCK_CYCLES; or 0 */
    json_t *registers;
    char *error;
    bool done;
};

/* lines.c */
bool snippet_choose_lines(struct snippet_job *snippet, struct error *err);
void line_refuse(struct line *line, const char *why);

/* request.c: after the lines. Refuses what would not fit. */
bool snippet_make_request(struct snippet_job *snippet, struct error *err);

/* probes.c */
bool snippet_can_spare_counter(const struct snippet_job *snippet);
bool snippet_make_probes(struct snippet_job *snippet, uint64_t free_slots, struct error *err);

/* listen.c: the job whose runner is heard, or NULL. */
void snippet_listen(struct snippet_job *snippet);

/* result.c: the fields of the `result` record, once the runner has ended. */
json_t *snippet_result(const struct snippet_job *snippet, const struct task *task);

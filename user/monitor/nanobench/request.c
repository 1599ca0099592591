/* Turns a job's options into the runner's request, if the machine has room for that. */
#include <inttypes.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "lib/commands/nanobench.h"
#include "user/monitor/core/files.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/nanobench/snippet.h"

#define MIB            (UINT64_C(1) << 20)
#define MAX_CODE_BYTES (128 * MIB)
#define RUNNER_BYTES   ((SNIPPET_AREAS + 4) * MIB)

/* What one reading costs the monitor and the runner; -verbose makes JSON of it. */
#define READING_BYTES         32
#define VERBOSE_READING_BYTES 256

static bool find_parts(struct snippet_job *snippet, struct error *err)
{
    for (enum part part = 0; part < PARTS; part++) {
        const struct part_names *names = &part_names[part];
        const char *path = job_text(snippet->job, names->file, NULL);
        if (job_has(snippet->job, names->source))
            return fail(err,
                        "this machine has no assembler for -%s: send the job with the baremeter "
                        "tool, or give machine code with -%s",
                        names->source->name, names->file->name);
        if (path && !files_find(path, &snippet->parts[part], err))
            return false;
        unsigned unit = snippet->arch->unit_bytes;
        if (unit && snippet->parts[part].size % unit)
            return fail(err, "-%s or -%s has %" PRIu64 " bytes, but each instruction has %u",
                        names->source->name, names->file->name, snippet->parts[part].size, unit);
        snippet->request.part_bytes[part] = snippet->parts[part].size;
    }
    return true;
}

/* The most that one copy takes, with readings in place of its marks. */
static bool size_copy(const struct snippet_job *snippet, uint64_t *bytes, struct error *err)
{
    const uint8_t *body = (const uint8_t *)snippet->parts[PART_BODY].address;
    uint64_t size = snippet->parts[PART_BODY].size, mark = 0, marks = 0;
    for (uint64_t at = 0; (at = snippet_next_mark(body, size, at, &mark)) < size;
         at += sizeof mark) {
        if (!(snippet->request.flags & SNIPPET_NO_MEM))
            return fail(err, "the pause or resume at offset %" PRIu64 " needs -no_mem", at);
        if (mark != (marks++ % 2 ? SNIPPET_RESUME : SNIPPET_PAUSE))
            return fail(err, "at offset %" PRIu64 ", counting is already %s", at,
                        mark == SNIPPET_PAUSE ? "paused" : "running");
    }
    *bytes = size + marks * SNIPPET_MARK_BYTES;
    return marks % 2 == 0 || fail(err, "the snippet pauses counting, and does not resume it");
}

static bool check_room(struct snippet_job *snippet, uint64_t copy_bytes, struct error *err)
{
    struct snippet_request *request = &snippet->request;
    uint64_t left = monitor.machine.memory_bytes;
    left -= MIN(left, RUNNER_BYTES + left / 128); /* the latter for page tables */
    if (request->large_area_bytes > left)
        return fail(err,
                    "-r14_size %s does not fit: this machine has room for %" PRIu64
                    "M (--memory sizes a virtual one)",
                    job_text(snippet->job, &snippet_options.r14_size, ""), left / MIB);
    left -= request->large_area_bytes;

    uint64_t run_bytes =
        (snippet->line_count + 1) *
        (job_has(snippet->job, &nanobench_options.verbose) ? VERBOSE_READING_BYTES : READING_BYTES);
    if (request->measurements > left / run_bytes)
        return fail(err, "-n_measurements %" PRIu64 " does not fit in memory: %" PRIu64 " would",
                    request->measurements, left / run_bytes);
    left -= request->measurements * run_bytes;

    /* The runner also holds each part as it came. */
    uint64_t given = 0;
    for (enum part part = 0; part < PARTS; part++)
        given += request->part_bytes[part];
    left = MIN(left - MIN(left, 2 * given), MAX_CODE_BYTES);
    request->code_bytes =
        SNIPPET_HARNESS_BYTES + request->alignment_offset + given - request->part_bytes[PART_BODY];
    uint64_t copies = request->flags & SNIPPET_BASIC ? 1 : 2;
    uint64_t most =
        (left - MIN(left, request->code_bytes)) / (copy_bytes ? copy_bytes : 1) / copies;
    if (request->unroll > most)
        return fail(err,
                    "-unroll_count %" PRIu64 " does not fit in the %" PRIu64
                    " MiB for code: %" PRIu64 " would, and -loop_count needs no room",
                    request->unroll, left / MIB, most);
    request->code_bytes += copies * request->unroll * copy_bytes;
    return true;
}

bool snippet_make_request(struct snippet_job *snippet, struct error *err)
{
    static const struct {
        const struct option_spec *option;
        uint64_t flag;
    } flags[] = {
        {&nanobench_options.basic_mode, SNIPPET_BASIC},
        {&nanobench_options.no_mem, SNIPPET_NO_MEM},
        {&nanobench_options.df, SNIPPET_DRAIN},
        {&nanobench_options.debug, SNIPPET_DEBUG},
    };
    const struct job *job = snippet->job;
    struct snippet_request *request = &snippet->request;
    for (size_t i = 0; i < COUNT(flags); i++)
        if (job_has(job, flags[i].option))
            request->flags |= flags[i].flag;
    request->unroll = job_number(job, &nanobench_options.unroll_count, 1000);
    request->loop = job_number(job, &nanobench_options.loop_count, 0);
    request->alignment_offset = job_number(job, &nanobench_options.alignment_offset, 0);
    request->measurements = job_number(job, &nanobench_options.n_measurements, 10);
    request->warm_ups = job_number(job, &nanobench_options.warm_up_count, 5);
    request->initial_warm_ups = job_number(job, &nanobench_options.initial_warm_up_count, 0);
    request->large_area_bytes = job_number(job, &snippet_options.r14_size, 0);

    uint64_t copy_bytes = 0;
    return find_parts(snippet, err) && size_copy(snippet, &copy_bytes, err) &&
           check_room(snippet, copy_bytes, err);
}

#include "lib/commands/nanobench.h"

#include "lib/commands/event_options.h"
#include "lib/job/options.h"

#define MAX_MEASUREMENTS 1000000
#define MAX_OFFSET       (1 << 20)
#define MAX_AREA_BYTES   (UINT64_C(1) << 40)

const struct part_names part_names[PARTS] = {
    [PART_BODY] = {&nanobench_options.assembly, &nanobench_options.code, "snippet"},
    [PART_INIT] = {&nanobench_options.asm_init, &nanobench_options.code_init, "init"},
    [PART_LATE_INIT] = {&nanobench_options.asm_late_init, &nanobench_options.code_late_init,
                        "late init"},
    [PART_ONE_TIME_INIT] = {&nanobench_options.asm_one_time_init,
                            &nanobench_options.code_one_time_init, "one-time init"},
};

/* nanoBench's own, in a table apart, so that their prefixes mean here what they mean there. */
const union nanobench_options nanobench_options = {
    .assembly = {"asm", 0, OPTION_TEXT, "CODE", "the snippet: x86 in Intel syntax, or A64", 0, 0},
    .asm_init = {"asm_init", 0, OPTION_TEXT, "CODE", "run before each first reading", 0, 0},
    .asm_late_init = {"asm_late_init", 0, OPTION_TEXT, "CODE", "run after each first reading", 0,
                      0},
    .asm_one_time_init = {"asm_one_time_init", 0, OPTION_TEXT, "CODE", "run once, before all else",
                          0, 0},
    .code = {"code", 0, OPTION_FILE, "FILE", "-asm as raw machine code", 0, 0},
    .code_init = {"code_init", 0, OPTION_FILE, "FILE", "-asm_init likewise", 0, 0},
    .code_late_init = {"code_late_init", 0, OPTION_FILE, "FILE", "-asm_late_init likewise", 0, 0},
    .code_one_time_init = {"code_one_time_init", 0, OPTION_FILE, "FILE",
                           "-asm_one_time_init likewise", 0, 0},
    .config = {"config", 0, OPTION_FILE, "FILE", "events to count, as EVENT.UMASK NAME lines", 0,
               0},
    .msr_config = {"msr_config", 0, OPTION_FILE, "FILE", "MSRs to read, in ring 0", 0, 0},
    .fixed_counters = {"fixed_counters", 0, OPTION_FLAG, NULL,
                       "show ticks and the fixed counters first", 0, 0},
    .n_measurements = {"n_measurements", 'n', OPTION_NUMBER, "N", "runs to record (default 10)", 1,
                       MAX_MEASUREMENTS},
    .unroll_count = {"unroll_count", 'u', OPTION_NUMBER, "N",
                     "copies of the snippet (default 1000)", 1, 0},
    .loop_count = {"loop_count", 0, OPTION_NUMBER, "N",
                   "turns of a loop around them (default 0: none)", 0, 0},
    .warm_up_count = {"warm_up_count", 0, OPTION_NUMBER, "N",
                      "runs before those recorded (default 5)", 0, UINT32_MAX},
    .initial_warm_up_count = {"initial_warm_up_count", 0, OPTION_NUMBER, "N",
                              "runs before any counting (default 0)", 0, 0},
    .alignment_offset = {"alignment_offset", 0, OPTION_NUMBER, "N",
                         "start N bytes past a multiple of 64", 0, MAX_OFFSET},
    .avg = {"avg", 0, OPTION_FLAG, NULL, "show the mean of the middle 60% of runs (default)", 0, 0},
    .median = {"median", 0, OPTION_FLAG, NULL, "show the median", 0, 0},
    .min = {"min", 0, OPTION_FLAG, NULL, "show the minimum", 0, 0},
    .max = {"max", 0, OPTION_FLAG, NULL, "show the maximum", 0, 0},
    .range = {"range", 0, OPTION_FLAG, NULL, "add the least and greatest difference", 0, 0},
    .basic_mode = {"basic_mode", 0, OPTION_FLAG, NULL,
                   "subtract an empty run, not one of half the copies", 0, 0},
    .no_mem = {"no_mem", 0, OPTION_FLAG, NULL, "keep counts in registers, and allow pausing", 0, 0},
    .no_normalization = {"no_normalization", 0, OPTION_FLAG, NULL,
                         "show totals, not figures for one copy", 0, 0},
    .remove_empty_events = {"remove_empty_events", 0, OPTION_FLAG, NULL,
                            "leave out lines that are zero", 0, 0},
    .df = {"df", 0, OPTION_FLAG, NULL, "drain the front end around the snippet", 0, 0},
    .usr = {"usr", 0, OPTION_NUMBER, "0|1", "count in ring 3 (default 1); implies --ring 3", 0, 1},
    .os = {"os", 0, OPTION_NUMBER, "0|1", "count in ring 0 (default 1 only there); likewise", 0, 1},
    .verbose = {"verbose", 0, OPTION_FLAG, NULL, "show every reading", 0, 0},
    .debug = {"debug", 0, OPTION_FLAG, NULL, "show the registers after the last copy", 0, 0},
};

const union snippet_options snippet_options = {
    .event = {"event", 'e', OPTION_TEXT, "EVENTS", "events to count, by name; may be repeated", 0,
              0},
    .r14_size = {"r14_size", 0, OPTION_SIZE, "SIZE",
                 "point R14 (or X28) at the start of a contiguous area", 1, MAX_AREA_BYTES},
    .name = {"name", 0, OPTION_TEXT, "NAME", "the snippet's name in the log (default: its text)", 0,
             0},
    .titled = {"titled", 0, OPTION_FLAG, NULL, NULL, 0, 0}, /* it is one of a job file's */
    .unassembled = {"unassembled", 0, OPTION_TEXT, NULL, NULL, 0,
                    0}, /* the assembler's error, for its row */
};

/* Only nanoBench's user-space version has -usr and -os. */
bool nanobench_wants_ring0(const struct job *job)
{
    return job_number(job, &task_options.ring,
                      job_has(job, &nanobench_options.usr) || job_has(job, &nanobench_options.os)
                          ? 3
                          : 0) == 0;
}

static bool check(const struct job *job, struct error *err)
{
    for (enum part part = 0; part < PARTS; part++)
        if (job_has(job, part_names[part].source) && job_has(job, part_names[part].file))
            return fail(err, "-%s and -%s give the same code: choose one",
                        part_names[part].source->name, part_names[part].file->name);
    if (job_has(job, &nanobench_options.msr_config) && !nanobench_wants_ring0(job))
        return fail(err, "-msr_config needs ring 0");
    bool ring0 = nanobench_wants_ring0(job);
    return job_number(job, &nanobench_options.usr, 1) ||
           job_number(job, &nanobench_options.os, ring0) ||
           fail(err, "with -usr 0 and -os 0 nothing is counted");
}

static const struct command nanobench = {
    .name = "nanobench",
    .summary = "measure a few instructions, with nanoBench's options and output",
    .details = "Options take one dash or two, and may be cut to a unique prefix.\n"
               "The snippet runs in ring 0 unless --ring 3 is given. It may change any register.",
    .example = "nanobench -asm 'add rax, rbx; add rbx, rax' -fixed_counters",
    .flags = COMMAND_JOB | COMMAND_ONE_DASH,
    .options = OPTION_TABLES(nanobench_options.rows, snippet_options.rows, task_options.rows,
                             event_file_options.rows),
    .check = check,
};

COMMAND(nanobench);

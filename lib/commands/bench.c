#include <stdlib.h>

#include "lib/bench/protocol.h"
#include "lib/bench/sweep.h"
#include "lib/commands/bench.h"
#include "lib/commands/event_options.h"
#include "lib/commands/topdown.h"
#include "lib/job/options.h"

#define MAX_PASSES 1000

const union bench_options bench_options = {
    .list = {"list", 'l', OPTION_FLAG, NULL, "name the benchmarks, each with its question", 0, 0},
    .event = {"event", 'e', OPTION_TEXT, "EVENTS",
              "events beside cycles and instructions; may be repeated", 0, 0},
    .sweep = {"sweep", 0, OPTION_TEXT, "VALUES", "replace each sweep: 1,2,5 or 4K..1M or 0..64+8",
              0, 0},
    .threads = {"threads", 0, OPTION_NUMBER, "N",
                "run on N CPUs at once, where a benchmark names no number", 1, ABI_MAX_CPUS},
    .runs = {"runs", 'r', OPTION_NUMBER, "N", "measure N runs in each pass", 1, BENCH_MAX_RUNS},
    .iterations = {"iterations", 'n', OPTION_NUMBER, "N",
                   "turns of the loop in a run (default: about 100 us)", 1, UINT64_C(1) << 40},
    .passes = {"passes", 0, OPTION_NUMBER, "N", "start afresh N times (default 1; on Linux 9)", 1,
               MAX_PASSES},
    .no_prefetch = {"no-prefetch", 0, OPTION_FLAG, NULL, "switch the hardware prefetchers off", 0,
                    0},
    .no_turbo = {"no-turbo", 0, OPTION_FLAG, NULL, "switch turbo off", 0, 0},
    .pin_clock = {"pin-clock", 0, OPTION_FLAG, NULL,
                  "hold the clock at its base rate, without turbo", 0, 0},
    .verbose = {"verbose", 'v', OPTION_FLAG, NULL,
                "in sweeps too, show each event's minimum and interval", 0, 0},
    .file = {"file", 0, OPTION_FILE, "PATH", "let the benchmarks open PATH; may be repeated", 0, 0},
};

static bool check(const struct job *job, struct error *err)
{
    struct sweep sweep;
    const bool good = sweep_parse(job_text(job, &bench_options.sweep, "1"), &sweep, err);
    free(sweep.values);
    return good;
}

static const struct command bench = {
    .name = "bench",
    .operands = "[FILE...] [PATTERN...]",
    .summary = "run the built-in microbenchmarks, or your own",
    .details = "FILE is a .c or .cc file that includes <baremeter/bench.h>, or a program built\n"
               "from one. Without it, the built-in suite runs. PATTERN chooses by name, as in\n"
               "'mem/*'.\n"
               "On an emulator only instruction counts are real; --target linux gives timings.",
    .example = "bench --target linux 'insn/imul*' mem/latency",
    .flags = COMMAND_JOB,
    .max_operands = ANY_OPERANDS,
    .options = OPTION_TABLES(bench_options.rows, topdown_options.rows, event_file_options.rows,
                             task_options.rows),
    .check = check,
};

COMMAND(bench);

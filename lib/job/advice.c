/* What to do in place of a command or an option that we lack, mostly one of perf's. */
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/job/tables.h"

#define NO_ATTACH "nothing else runs on the target, so name the PROGRAM to start there"

static const struct {
    const char *command; /* NULL if the words are commands */
    const char *words[5];
    const char *advice;
} habits[] = {
    {NULL, {"annotate"}, "use report --annotate FUNCTION"},
    {NULL, {"baremeter"}, "a job begins with the word after it"},
    {NULL, {"diff"}, "use compare"},
    {NULL, {"script"}, "use report --format perf-script"},
    {NULL, {"top"}, "use record, which shows the hot functions when it ends"},
    {NULL, {"version"}, "use --version"},
    {"record", {"-F", "--freq", "--count"}, "give -c PERIOD, the events between samples"},
    {"record", {"-a", "--all-cpus", "-p", "--pid"}, NO_ATTACH},
    {"record", {"-C"}, "--cpu N starts the program on a CPU"},
    {"stat", {"-a", "--all-cpus", "-p", "--pid"}, NO_ATTACH},
    {"stat", {"-C"}, "--cpu N starts the program on a CPU"},
    {"stat", {"-A", "--no-aggr", "--per-thread"}, "use --per-cpu"},
    {"stat", {"-M", "--metrics"}, "define one with --metric NAME=EXPR"},
    {"report", {"-i", "--input"}, "name the log with no option, as in: report saved.log"},
    {"report", {"-s", "--sort"}, "use --by function, task, cpu or line"},
    {"report", {"--children", "--no-children"}, "it shows self, and total if there are stacks"},
    {"report", {"-g", "--call-graph"}, "use --callers FUNCTION or --callees FUNCTION"},
    {"report", {"--stdio"}, "text is the default"},
    {"report", {"-o", "--output"}, "it writes to standard output, so use > FILE"},
};

/* A short option may have its value attached, and a long one after '='. */
static bool matches(const char *word, const char *habit)
{
    const size_t length = strlen(habit);
    const bool letter = habit[0] == '-' && length == 2;
    return !strncmp(word, habit, length) && (letter || !word[length] || word[length] == '=');
}

const char *job_advice(const char *command, const char *word)
{
    for (size_t i = 0; i < COUNT(habits); i++) {
        if (strcmp(habits[i].command ? habits[i].command : "", command ? command : "") != 0)
            continue;
        for (const char *const *habit = habits[i].words; *habit; habit++)
            if (matches(word, *habit))
                return habits[i].advice;
    }
    return NULL;
}

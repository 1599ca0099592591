/* Runs one benchmark with no measuring, for `record` or any other profiler to watch. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/prctl.h>
#include <time.h>

#include "lib/bench/set_up_name.h"
#include "user/harness/harness.h"

#define LEAST_SECONDS 0.1

const char *bmh_profiled;

static uint64_t wanted_turns, turns_so_far; /* the first is 0 to go by the clock */
static double began;

void bmh_profile_mark(bool in_loop)
{
    prctl(PR_SET_NAME, in_loop ? bmh_profiled : BENCH_SET_UP_NAME);
}

/* Before any constructor, since the C library's own can take 100,000s of instructions. */
static void mark_start_up(int argc)
{
    if (argc > 1)
        bmh_profile_mark(false);
}

static void (*const before_constructors)(int)
    __attribute__((used, section(".preinit_array"))) = mark_start_up;

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Each run doubles the turns so far, so that the clock is seldom read. */
void bmh_profile_advance(struct bmh_schedule *schedule, bool single)
{
    if (!turns_so_far && !wanted_turns)
        began = seconds();
    if (wanted_turns ? turns_so_far == wanted_turns : seconds() - began >= LEAST_SECONDS) {
        schedule->phase = BMH_DONE;
        return;
    }
    schedule->turns = single ? 1 : wanted_turns ?: turns_so_far ?: 1;
    turns_so_far += schedule->turns;
}

static int64_t number_of(const char *word)
{
    static const char powers[] = "KMG";
    char *end;
    errno = 0;
    int64_t number = strtoll(word, &end, 10);
    const char *power = *end && end > word ? strchr(powers, *end) : NULL;
    if (end == word || end[power != NULL] || errno ||
        (power && __builtin_mul_overflow(number, 1ll << 10 * (power - powers + 1), &number)))
        bench_fail("'%s' is no number: give NAME [PARAMETER] [--turns N]", word);
    return number;
}

static int64_t take_arguments(const struct bench_definition *definition, char **words)
{
    const char *parameter = NULL;
    for (; *words; words++) {
        if (strcmp(*words, "--turns") == 0 && words[1]) {
            const int64_t turns = number_of(*++words);
            if (turns < 1)
                bench_fail("--turns takes 1 or more");
            wanted_turns = (uint64_t)turns;
        } else if (parameter) {
            bench_fail("it takes one parameter, not '%s' too", *words);
        } else {
            parameter = *words;
        }
    }
    if (!parameter && (definition->sweep || definition->threads == BENCH_THREAD_SWEEP))
        bench_fail("give a parameter after its name: it sweeps %s", definition->sweep ?: "threads");
    return parameter ? number_of(parameter) : 0;
}

void bmh_profile(const struct bench_definition *definition, bench_function_ *body, char **words)
{
    bmh_profiled = definition->name;
    bmh_profile_mark(false);
    const int64_t parameter = take_arguments(definition, words);
    const int64_t threads = definition->threads == BENCH_THREAD_SWEEP ? parameter
                            : definition->threads == BENCH_CPU_PAIRS  ? 2
                                                                      : definition->threads ?: 1;
    if (threads < 1 || threads > ABI_MAX_CPUS)
        bench_fail("it cannot have %" PRId64 " threads", threads);

    unsigned cpus[ABI_MAX_CPUS];
    for (unsigned i = 0; i < threads; i++)
        cpus[i] = threads == 1 ? (unsigned)sched_getcpu() : i;
    struct bmh_team team = {.body = body, .count = (unsigned)threads};
    bmh_team_run(&team, parameter, cpus);
    bmh_team_free(&team);
    fprintf(stderr, "%s: %" PRIu64 " turns\n", bmh_profiled, turns_so_far);
}

/* Keeps the list of benchmarks, and does as the monitor says. */
#include <inttypes.h>
#include <stdarg.h>
#include <unistd.h>

#include "user/harness/harness.h"

#define EMPTY_TURNS 2048
#define EMPTY_RUNS  5

struct bmh_settings bmh_settings;

static struct benchmark {
    const struct bench_definition *definition;
    bench_function_ *body, *empty;
} * benchmarks;
static size_t benchmark_count;

void bench_register_(const struct bench_definition *definition, bench_function_ *body,
                     bench_function_ *empty)
{
    benchmarks = bmrt_resize(benchmarks, benchmark_count + 1, sizeof *benchmarks);
    benchmarks[benchmark_count++] = (struct benchmark){definition, body, empty};
}

char *bmh_ask(const char *request, const char *words)
{
    char *reply = bmrt_ask("bench %s%s", request, words);
    if (!reply) {
        fprintf(stderr, "cannot run the benchmarks: %s\n", baremeter_error());
        _exit(2);
    }
    return reply;
}

void bmh_tell(const char *request, ...)
{
    char *words;
    size_t size;
    FILE *out = bmrt_open_text(&words, &size);
    va_list args;
    va_start(args, request);
    for (const char *word; (word = va_arg(args, const char *));)
        if (bmh_profiled)
            fprintf(stderr, "%s: %s\n", bmh_profiled, word);
        else
            wire_put(out, word);
    va_end(args);
    fclose(out);
    if (!bmh_profiled)
        free(bmh_ask(request, words));
    free(words);
}

/* The monitor starts a new task for the next point. Of several threads, the first speaks. */
static __attribute__((noreturn, format(printf, 2, 0))) void
give_up(const char *request, const char *format, va_list args)
{
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first);
    char reason[1024];
    vsnprintf(reason, sizeof reason, format, args);
    fflush(NULL);
    bmh_tell(request, reason, NULL);
    _exit(bmh_profiled != NULL);
}

void bench_skip(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    give_up("skip", format, args);
}

void bench_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    give_up("fail", format, args);
}

static void define(const struct bench_definition *it)
{
    char threads[16], flags[16];
    snprintf(threads, sizeof threads, "%u", it->threads);
    snprintf(flags, sizeof flags, "%u", it->flags);
    bmh_tell("define", it->name ?: "", it->what ?: "", it->sweep ?: "", it->axis ?: "",
             it->emulated_sweep ?: "", threads, flags, NULL);
}

static void take_settings(char *words)
{
    struct bench_effort *effort = &bmh_settings.effort;
    bmh_settings.events = wire_take(&words);
    bmh_settings.flags = (unsigned)wire_take_number(&words);
    bmh_settings.tick_hz = wire_take_number(&words);
    effort->iterations = wire_take_number(&words);
    effort->least = wire_take_number(&words);
    effort->wanted = wire_take_number(&words);
    effort->most = wire_take_number(&words);
    effort->budget_ns = wire_take_number(&words);
    effort->limit_ns = wire_take_number(&words);
}

static void measure_empty_loop(const struct benchmark *benchmark, const unsigned *cpus)
{
    struct bmh_team team = {
        .body = benchmark->empty,
        .count = 1,
        .schedule.effort = {EMPTY_TURNS, EMPTY_RUNS, EMPTY_RUNS, EMPTY_RUNS, 0, 0},
    };
    bmh_team_run(&team, 0, cpus);
    bmh_keep_loop_cost(&team);
    bmh_team_free(&team);
}

static void measure_point(const struct benchmark *benchmark, char *words, bool first)
{
    struct bmh_team team = {.body = benchmark->body, .schedule.effort = bmh_settings.effort};
    const int64_t parameter = (int64_t)wire_take_number(&words);
    unsigned cpus[ABI_MAX_CPUS];
    do
        cpus[team.count++] = (unsigned)wire_take_number(&words);
    while (words && team.count < ABI_MAX_CPUS);

    if (first)
        measure_empty_loop(benchmark, cpus);
    bmh_team_run(&team, parameter, cpus);
    fflush(NULL);
    bmh_send_figures(&team);
    bmh_team_free(&team);
}

/* Without `bench`, the arguments name one benchmark to run as a plain program. */
static int run_alone(char **arguments)
{
    for (size_t i = 0; *arguments && i < benchmark_count; i++) {
        if (strcmp(benchmarks[i].definition->name ?: "", *arguments) == 0) {
            bmh_profile(benchmarks[i].definition, benchmarks[i].body, arguments + 1);
            return 0;
        }
    }
    if (*arguments)
        fprintf(stderr, "No benchmark is named '%s'.\n", *arguments);
    fputs("This program holds benchmarks. Run it with: baremeter bench PROGRAM\n"
          "To profile one: baremeter record PROGRAM NAME [PARAMETER] [--turns N]\nThe names are:\n",
          stderr);
    for (size_t i = 0; i < benchmark_count; i++)
        fprintf(stderr, "  %s\n", benchmarks[i].definition->name ?: "");
    return 2;
}

int main(int argc, char **argv)
{
    char *start = argc > 1 ? NULL : bmrt_ask("bench start"), *words = start;
    if (!start)
        return run_alone(argv + (argc > 0));
    const size_t index = *start ? wire_take_number(&words) : SIZE_MAX;
    if (index < benchmark_count) {
        take_settings(words);
        char *point;
        for (bool first = true; *(point = bmh_ask("next", "")); first = false) {
            measure_point(&benchmarks[index], point, first);
            free(point);
        }
        free(point);
    } else {
        for (size_t i = 0; i < benchmark_count; i++)
            define(benchmarks[i].definition);
    }
    free(start);
    return 0;
}

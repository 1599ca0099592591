/* --topdown, of `stat` and `bench`. */
#include "lib/events/topdown.h"

#include <string.h>

#include "lib/base/alloc.h"
#include "lib/commands/topdown.h"
#include "lib/stat/stat.h"
#include "user/monitor/core/analysis.h"

static bool is_asked(const struct job *job)
{
    return command_option(job->command, topdown_options.topdown.name) &&
           (job_has(job, &topdown_options.topdown) || job_has(job, &topdown_options.level));
}

/* A benchmark reads its own counters. */
static bool find(struct topdown *topdown, const struct job *job, const struct abi_cpu *cpu,
                 struct error *err)
{
    return topdown_find(topdown, cpu, (unsigned)job_number(job, &topdown_options.level, 0),
                        !strcmp(job->command->name, "stat"), err);
}

static bool choose(const struct job *job, const struct abi_cpu *cpu, char **events,
                   struct error *err)
{
    struct topdown topdown;
    if (!is_asked(job))
        return true;
    if (!find(&topdown, job, cpu, err))
        return false;
    *events = xstrdup(topdown.events);
    topdown_free(&topdown);
    return true;
}

static void derive(const struct job *job, const struct abi_cpu *cpu, json_t *values)
{
    struct topdown topdown;
    struct error err;
    if (!is_asked(job) || !find(&topdown, job, cpu, &err))
        return;
    for (size_t i = 0; i < topdown.count; i++) {
        /* A result that has no counts of these events gets no shares. */
        if (!stat_add_metric(values, topdown.shares[i], &err))
            continue;
        json_t *const share = json_array_get(values, json_array_size(values) - 1);
        json_t *const figure = json_object_get(share, "value");
        if (figure)
            json_object_set_new(share, "unit", json_string("percent"));
        /* A difference of rounded or overlapping counts may fall below zero. */
        if (json_real_value(figure) < 0)
            json_real_set(figure, 0);
    }
    topdown_free(&topdown);
}

static const struct analysis topdown_analysis = {choose, derive};

ANALYSIS(topdown_analysis);

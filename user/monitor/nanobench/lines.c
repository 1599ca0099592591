/* Chooses the lines of the output: the fixed ones, the config file's, -e's, then the MSRs. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/commands/nanobench.h"
#include "user/monitor/core/catalog.h"
#include "user/monitor/nanobench/snippet.h"

#define CORE_CYCLES "Core cycles"

static const struct fixed_line usual_fixed_lines[] = {
    {"Instructions retired", "instructions", 0},
    {CORE_CYCLES, "cycles", 0},
    {"Reference cycles", "ref-cycles", 0},
    {0},
};

void line_refuse(struct line *line, const char *why)
{
    if (!line->unsupported)
        line->unsupported = xstrdup(why);
}

static bool has_pmu(const struct snippet_job *snippet)
{
    return snippet->cpu->pmu.source != ABI_SOURCE_TIMER;
}

static struct line *add_line(struct snippet_job *snippet, const char *name, enum line_kind kind,
                             enum line_origin origin)
{
    struct line *line = &APPEND(snippet->lines, snippet->line_count);
    *line = (struct line){.name = name, .kind = kind, .origin = origin, .event = NO_EVENT};
    return line;
}

/* With no PMU this may be an emulator, where any MSR reads 0. */
static void add_register(struct snippet_job *snippet, const char *name, struct register_line setup,
                         enum line_origin origin)
{
    struct line *line = add_line(snippet, name, LINE_REGISTER, origin);
    line->setup = setup;
    if (!snippet->privileged)
        line_refuse(line, "only ring 0 can read an MSR");
    if (!has_pmu(snippet))
        line_refuse(line, "with no PMU, an MSR's count cannot be trusted");
}

/* Beside the plan's list, so that neither its limit nor its names stand in the way. */
static bool add_fixed_event(struct snippet_job *snippet, const struct fixed_line *fixed,
                            struct error *err)
{
    struct event_list own = {0}, *list = &snippet->plan.list;
    if (!events_parse(snippet->plan.catalog, fixed->event, &own, err))
        return false;
    const bool estimated = !has_pmu(snippet) && !strcmp(fixed->name, CORE_CYCLES);
    add_line(snippet, fixed->name, estimated ? LINE_ESTIMATE : LINE_EVENT, FROM_FIXED)->event =
        list->count;
    snippet->request.flags |= estimated ? SNIPPET_ESTIMATE : 0;
    APPEND(list->events, list->count) = own.events[0];
    free(own.events);
    return true;
}

static bool add_fixed(struct snippet_job *snippet, struct error *err)
{
    add_line(snippet, snippet->arch->ticks, LINE_TICKS, FROM_FIXED);
    const struct fixed_line *fixed = NULL;
    if (has_pmu(snippet) && snippet->arch->fixed_lines)
        fixed = snippet->arch->fixed_lines(snippet->cpu, snippet->privileged);
    for (fixed = fixed ? fixed : usual_fixed_lines; fixed->name; fixed++) {
        if (!fixed->event)
            add_register(snippet, fixed->name,
                         (struct register_line){.number = fixed->register_number}, FROM_FIXED);
        else if (!add_fixed_event(snippet, fixed, err))
            return false;
    }
    return true;
}

static bool plan_chosen(struct snippet_job *snippet, struct error *err)
{
    struct counter_plan *plan = &snippet->plan;
    struct config *config = &snippet->config;
    if (!plan_open(plan, snippet->job, snippet->cpu, err) ||
        !config_load(config, snippet->job, snippet->arch, &archived_files, err))
        return false;
    for (size_t i = 0; i < config->event_count; i++)
        if (!events_add_bits(plan->catalog, &config->events[i], &plan->list, err))
            return false;
    return plan_add_named(plan, snippet->job, err);
}

/* The plan's first `count` events, and the MSRs. */
static void add_chosen(struct snippet_job *snippet, size_t count)
{
    const struct config *config = &snippet->config;
    for (size_t i = 0; i < count; i++) {
        const struct event *event = &snippet->plan.list.events[i];
        add_line(snippet, event->name,
                 event->slots == EVENT_SLOT(ABI_SLOT_TIMER) ? LINE_NANOSECONDS : LINE_EVENT,
                 i < config->event_count ? FROM_FILE : FROM_NAME)
            ->event = i;
    }
    for (size_t i = 0; i < config->register_count; i++)
        add_register(snippet, config->registers[i].name, config->registers[i], FROM_FILE);
}

/* In ring 0 the user bit is set too: Broadwell miscounts L1 misses without it. */
static void choose_rings(struct snippet_job *snippet)
{
    struct event_list *list = &snippet->plan.list;
    uint32_t rings =
        (job_number(snippet->job, &nanobench_options.usr, 1) ? ABI_COUNT_USER : 0) |
        (job_number(snippet->job, &nanobench_options.os, snippet->privileged) ? ABI_COUNT_KERNEL
                                                                              : 0);
    for (size_t i = 0; i < list->count; i++)
        if (!list->events[i].rings_given)
            list->events[i].flags = rings;
}

bool snippet_choose_lines(struct snippet_job *snippet, struct error *err)
{
    const struct job *job = snippet->job;
    bool fixed =
        job_has(job, &nanobench_options.fixed_counters) ||
        !(job_has(job, &nanobench_options.config) || job_has(job, &nanobench_options.msr_config) ||
          job_has(job, &snippet_options.event));
    if (!plan_chosen(snippet, err))
        return false;
    const size_t chosen = snippet->plan.list.count;
    if (fixed && !add_fixed(snippet, err))
        return false;
    add_chosen(snippet, chosen);
    choose_rings(snippet);
    return true;
}

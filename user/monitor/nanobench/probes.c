/* Shares the lines out over rounds. Fixed lines come first, and each MSR has a round to itself. */
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "user/monitor/nanobench/snippet.h"

struct builder {
    struct snippet_job *snippet;
    uint32_t round;
    size_t in_round, most_in_round;
};

static void next_round(struct builder *builder)
{
    builder->round++;
    builder->in_round = 0;
}

static struct snippet_probe *add_probe(struct builder *builder, enum probe_kind kind, size_t line)
{
    if (builder->in_round == builder->most_in_round)
        next_round(builder);
    builder->in_round++;
    struct snippet_job *snippet = builder->snippet;
    struct snippet_probe *probe = &APPEND(snippet->probes, snippet->request.probe_count);
    *probe = (struct snippet_probe){.kind = kind, .round = builder->round, .line = (uint32_t)line};
    return probe;
}

/* -no_mem may split a round, but not within a group. */
static bool make_room(struct builder *builder, const struct event_list *list,
                      const struct event_round *round, size_t first, struct error *err)
{
    const struct event *event = &list->events[round->events[first]];
    size_t end = first + 1;
    while (event->group && end < round->count &&
           list->events[round->events[end]].group == event->group)
        end++;
    if (builder->in_round + end - first > builder->most_in_round)
        next_round(builder);
    return end - first <= builder->most_in_round ||
           fail(err, "-no_mem has registers for %zu counts, and the group of '%s' has %zu",
                builder->most_in_round, event->name, end - first);
}

static size_t line_of(const struct snippet_job *snippet, size_t event)
{
    size_t line = 0;
    while (snippet->lines[line].event != event)
        line++;
    return line;
}

/* The fixed events or the others, which are never read together, as in nanoBench. */
static bool add_events(struct builder *builder, bool fixed, struct error *err)
{
    const struct snippet_job *snippet = builder->snippet;
    const struct event_schedule *schedule = &snippet->plan.schedule;
    for (size_t n = 0; n < schedule->count; n++) {
        const struct event_round *round = &schedule->rounds[n];
        for (size_t i = 0; i < round->count; i++) {
            const size_t line = line_of(snippet, round->events[i]);
            if ((snippet->lines[line].origin == FROM_FIXED) != fixed)
                continue;
            if (!make_room(builder, &snippet->plan.list, round, i, err))
                return false;
            if (round->counters[i].slot == ABI_SLOT_TIMER)
                add_probe(builder, PROBE_TICKS, line);
            else
                add_probe(builder, PROBE_COUNTER, line)->counter = round->counters[i];
        }
        next_round(builder);
    }
    next_round(builder);
    return true;
}

static void add_register(struct builder *builder, size_t line)
{
    struct snippet_job *snippet = builder->snippet;
    const struct register_line *setup = &snippet->lines[line].setup;
    struct snippet_probe *probe = add_probe(builder, PROBE_REGISTER, line);
    probe->register_number = setup->number;
    probe->write_count = (uint32_t)setup->write_count;
    for (size_t i = 0; i < setup->write_count; i++)
        APPEND(snippet->writes, snippet->request.write_count) = setup->writes[i];
    next_round(builder);
}

bool snippet_make_probes(struct snippet_job *snippet, uint64_t free_slots, struct error *err)
{
    struct builder builder = {.snippet = snippet, .most_in_round = ABI_SLOTS};
    if (snippet->request.flags & SNIPPET_NO_MEM)
        builder.most_in_round = snippet->arch->no_mem_probes(snippet->cpu);
    if (snippet->line_count && snippet->lines[0].kind == LINE_TICKS)
        add_probe(&builder, PROBE_TICKS, 0);
    if (!plan_seat(&snippet->plan, free_slots, err) || !add_events(&builder, true, err) ||
        !add_events(&builder, false, err))
        return false;
    for (size_t i = 0; i < snippet->line_count; i++) {
        struct line *line = &snippet->lines[i];
        const struct event *event =
            line->event == NO_EVENT ? NULL : &snippet->plan.list.events[line->event];
        if (event && event->unsupported && line->kind != LINE_ESTIMATE)
            line_refuse(line, event->unsupported);
        if (line->kind == LINE_REGISTER && !line->unsupported)
            add_register(&builder, i);
    }
    return true;
}

/* How many events a trial schedule leaves without a counter. */
static size_t homeless(const struct event_list *list, uint64_t slots)
{
    struct event_list trial = {xcalloc(list->count + 1, sizeof *list->events), list->count};
    for (size_t i = 0; i < list->count; i++)
        trial.events[i] = list->events[i];
    struct event_schedule schedule;
    struct error unused;
    size_t count = events_schedule(&trial, slots, &schedule, &unused) ? 0 : list->count;
    event_schedule_free(&schedule);
    for (size_t i = 0; i < list->count; i++) {
        if (trial.events[i].unsupported != list->events[i].unsupported) {
            free(trial.events[i].unsupported);
            count++;
        }
    }
    free(trial.events);
    return count;
}

/* The kernel's watchdog takes the highest general counter. The user's events come first. */
bool snippet_can_spare_counter(const struct snippet_job *snippet)
{
    const struct event_list *list = &snippet->plan.list;
    uint64_t slots = snippet->cpu->pmu.slots, general = slots & EVENT_GENERAL_SLOTS;
    for (size_t i = 0; i < list->count; i++)
        if (list->events[i].alone && !list->events[i].unsupported)
            return false;
    return general && homeless(list, slots & ~EVENT_SLOT(63 - __builtin_clzll(general))) ==
                          homeless(list, slots);
}

/* Resolves and schedules a task's own events. */
#include <inttypes.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "user/monitor/core/catalog.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/verbs/reply.h"

/* Kept while the task lives, since event files are slow to load. */
static struct event_catalog *catalogs[ABI_MAX_CPUS];

static void forget_catalogs(struct task *task)
{
    (void)task;
    for (size_t cpu = 0; cpu < monitor.machine.cpu_count; cpu++) {
        event_catalog_free(catalogs[cpu]);
        catalogs[cpu] = NULL;
    }
}

static const struct task_hooks forgetter = {.finish = forget_catalogs};

TASK_OBSERVER(forgetter);

static void put_counter(const struct event *event, size_t round, const struct abi_counter *counter,
                        uint64_t free_slots, FILE *out)
{
    uint64_t blocks = event->alone  ? EVENT_GENERAL_SLOTS
                      : event->wide ? EVENT_SLOT(counter->slot + 1)
                                    : 0;
    fprintf(out,
            " %zu %" PRIu32 " %" PRIu32 " 0x%" PRIx64 " 0x%" PRIx64 " 0x%" PRIx64 " 0x%" PRIx64
            " 0x%" PRIx64,
            round, counter->slot, counter->flags, counter->select, counter->extra_register,
            counter->extra_value, event->slots & free_slots, blocks);
}

static void put_event(const struct event_list *list, size_t index,
                      const struct event_schedule *schedule, uint64_t free_slots, FILE *out)
{
    const struct event *event = &list->events[index];
    wire_put(out, event->name);
    wire_put(out, event->unsupported ? event->unsupported : "");
    for (size_t n = 0; n < schedule->count; n++)
        for (size_t i = 0; i < schedule->rounds[n].count; i++)
            if (schedule->rounds[n].events[i] == index)
                put_counter(event, n, &schedule->rounds[n].counters[i], free_slots, out);
}

static uint32_t find_cpu(const struct task *task, uint64_t number)
{
    for (uint32_t cpu = 0; cpu < monitor.machine.cpu_count; cpu++)
        if (monitor_task_cpu(cpu) == number)
            return cpu;
    return task->spawn.cpu;
}

static bool plan(struct task *task, char *words, FILE *out, struct error *err)
{
    const uint32_t cpu = find_cpu(task, wire_take_number(&words));
    uint64_t taken = wire_take_number(&words);
    if (!catalogs[cpu])
        catalogs[cpu] = job_catalog(task->job, &monitor.cpus[cpu], err);

    /* What the job holds on the task's first CPU, it holds on all. */
    taken |= monitor.cpus[task->spawn.cpu].pmu.slots & ~task->spawn.slots;
    uint64_t free_slots = monitor.cpus[cpu].pmu.slots & ~taken;
    struct event_list list = {0};
    struct event_schedule schedule = {0};
    bool planned = catalogs[cpu] && events_parse(catalogs[cpu], wire_take(&words), &list, err) &&
                   events_schedule(&list, free_slots, &schedule, err);
    for (size_t i = 0; planned && i < list.count; i++)
        put_event(&list, i, &schedule, free_slots, out);
    event_schedule_free(&schedule);
    event_list_free(&list);
    return planned;
}

static void answer(struct task *task, const char *text)
{
    char *words = xstrdup(text);
    struct text reply;
    struct error err;
    bool planned = plan(task, words, text_open(&reply), &err);
    text_close(&reply);
    if (planned)
        reply_ok(task, reply.bytes);
    else
        reply_error(task, "%s", err.text);
    free(reply.bytes);
    free(words);
}

static const struct channel_verb events = {"events", answer};

CHANNEL_VERB(events);

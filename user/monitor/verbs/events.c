/* Resolves and schedules a task's own events. */
#include "user/monitor/verbs/events.h"

#include <inttypes.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/verbs/reply.h"

/* The latest for each CPU. Threads and benchmarks ask for the same again, and files load slowly. */
static struct kept_plan {
    struct counter_plan plan;
    char *text; /* NULL unless it is seated */
    uint64_t free_slots;
} kept[ABI_MAX_CPUS];

static const struct counter_plan *offered; /* or NULL */
static const char *offered_text;
static json_t *simulated; /* the names of such events in any plan given out, as keys */

void task_plans_offer(const struct counter_plan *plan, const char *text)
{
    offered = plan;
    offered_text = text;
}

void task_plans_forget(void)
{
    for (size_t cpu = 0; cpu < monitor.machine.cpu_count; cpu++) {
        plan_close(&kept[cpu].plan);
        free(kept[cpu].text);
        kept[cpu].text = NULL;
    }
    json_decref(simulated);
    simulated = NULL;
    offered = NULL;
}

static void finish(struct task *task)
{
    (void)task;
    if (!offered)
        task_plans_forget();
}

static const struct task_hooks forgetter = {.finish = finish};

TASK_OBSERVER(forgetter);

static const struct counter_plan *find_plan(const struct job *job, uint32_t cpu, const char *text,
                                            uint64_t free_slots, struct error *err)
{
    if (offered && offered->cpu == &monitor.cpus[cpu] && free_slots == offered->cpu->pmu.slots &&
        strcmp(offered_text, text) == 0)
        return offered;
    struct kept_plan *latest = &kept[cpu];
    struct counter_plan *plan = &latest->plan;
    if (latest->text && strcmp(latest->text, text) == 0 && latest->free_slots == free_slots)
        return plan;
    free(latest->text);
    latest->text = NULL;
    event_list_free(&plan->list);
    if ((!plan->catalog && !plan_open(plan, job, &monitor.cpus[cpu], err)) ||
        !plan_add(plan, text, err) || !plan_seat(plan, free_slots, err))
        return NULL;
    latest->text = xstrdup(text);
    latest->free_slots = free_slots;
    return plan;
}

const char *task_event_source(uint32_t cpu, const char *name)
{
    return json_object_get(simulated, name) ? EVENT_SIMULATED : monitor_source(&monitor.cpus[cpu]);
}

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

static void put_event(const struct counter_plan *plan, size_t index, uint64_t free_slots, FILE *out)
{
    const struct event *event = &plan->list.events[index];
    wire_put(out, event->name);
    wire_put(out, event->unsupported ? event->unsupported : "");
    size_t round;
    const struct abi_counter *counter = plan_counter(plan, index, &round);
    if (!counter)
        return;
    put_counter(event, round, counter, free_slots, out);
    if (event->simulated) {
        fputs(WIRE_SIMULATED, out);
        json_object_set_new_nocheck(simulated = simulated ?: json_object(), event->name,
                                    json_true());
    }
}

static uint32_t find_cpu(const struct task *task, uint64_t number)
{
    for (uint32_t cpu = 0; cpu < monitor.machine.cpu_count; cpu++)
        if (monitor_task_cpu(cpu) == number)
            return cpu;
    return task->spawn.cpu;
}

static bool put_plan(struct task *task, char *words, FILE *out, struct error *err)
{
    const uint32_t cpu = find_cpu(task, wire_take_number(&words));
    uint64_t taken = wire_take_number(&words);

    /* What the job holds on the task's first CPU, it holds on all. */
    taken |= monitor.cpus[task->spawn.cpu].pmu.slots & ~task->spawn.slots;
    uint64_t free_slots = monitor.cpus[cpu].pmu.slots & ~taken;
    const struct counter_plan *plan = find_plan(task->job, cpu, wire_take(&words), free_slots, err);
    for (size_t i = 0; plan && i < plan->list.count; i++)
        put_event(plan, i, free_slots, out);
    return plan != NULL;
}

static void answer(struct task *task, const char *text)
{
    char *words = xstrdup(text);
    struct text reply;
    struct error err;
    bool planned = put_plan(task, words, text_open(&reply), &err);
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

#include "user/monitor/perf/seats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"

/* A counter runs on with no user until its slot is wanted, so that simulated caches stay warm. */
static struct seat {
    struct abi_counter counter;
    uint64_t slots; /* that it holds; 0 if it is not started */
    size_t users;
} seats[ABI_SLOTS];

/* As -e would name it, without the rings; NULL if Linux has no such event either. */
static char *name_of(const struct perf_event_attr *attr, const struct abi_cpu *cpu)
{
    static const char *const generics[] = {
        "cycles",
        "instructions",
        "cache-references",
        "cache-misses",
        "branches",
        "branch-misses",
        "bus-cycles",
        "stalled-cycles-frontend",
        "stalled-cycles-backend",
        "ref-cycles",
    };
    static const char *const caches[] = {"l1d", "l1i", "llc", "dtlb", "itlb", "bpu", "node"};
    static const char *const operations[] = {"read", "write", "prefetch"};
    const uint64_t config = attr->config, cache = config & 0xff, operation = config >> 8 & 0xff;
    if (attr->type == PERF_TYPE_HARDWARE && config < COUNT(generics))
        return xasprintf("%s:", generics[config]);
    if (attr->type == PERF_TYPE_HW_CACHE && cache < COUNT(caches) &&
        operation < COUNT(operations) && config >> 16 <= PERF_COUNT_HW_CACHE_RESULT_MISS)
        return xasprintf("%s-%s-%s:", caches[cache], operations[operation],
                         config >> 16 ? "miss" : "access");
    if (attr->type != PERF_TYPE_RAW)
        return NULL;
    /* On Arm, config1 only chooses how the count is read. */
    if (attr->config1 && strcmp(cpu->vendor, ABI_VENDOR_ARM) != 0)
        return xasprintf("cpu/config=0x%" PRIx64 ",config1=0x%" PRIx64 "/", config,
                         (uint64_t)attr->config1);
    return xasprintf("r%" PRIx64 ":", config);
}

bool seats_resolve(const struct task *task, const struct perf_event_attr *attr, struct event *event,
                   struct error *err)
{
    const struct abi_cpu *cpu = &monitor.cpus[task->spawn.cpu];
    char *name = name_of(attr, cpu);
    if (!name && (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE))
        return fail(err, "perf has no generic event 0x%" PRIx64, (uint64_t)attr->config);
    if (!name) {
        *event = (struct event){.canonical = xasprintf("an event of type %" PRIu32, attr->type)};
        event_refuse(event, "only the core's events and software events are counted");
        return true;
    }
    char *text =
        xasprintf("%s%s%s", name, attr->exclude_user ? "" : "u", attr->exclude_kernel ? "" : "k");
    struct event_catalog *catalog = event_catalog_new(cpu);
    struct event_list list = {0};
    const bool parsed = attr->exclude_user && attr->exclude_kernel
                            ? fail(err, "it would count in no ring")
                            : events_parse(catalog, text, &list, err);
    /* Scheduling finds what no counter of this CPU takes. */
    struct event_schedule schedule = {0};
    if (parsed && events_schedule(&list, cpu->pmu.slots, &schedule, err))
        *event = list.events[0];
    event_schedule_free(&schedule);
    free(list.events);
    event_catalog_free(catalog);
    free(text);
    free(name);
    return parsed;
}

/* The first round of a schedule for copies of the events, if it holds them all. */
static bool arrange(const struct event *const *events, size_t count, uint64_t slots,
                    struct abi_counter *first)
{
    struct event_list list = {xcalloc(count + 1, sizeof *list.events), count};
    for (size_t i = 0; i < count; i++) {
        list.events[i] = *events[i];
        list.events[i].name = xstrdup("");
        list.events[i].canonical = NULL;
    }
    struct event_schedule schedule = {0};
    const bool fits = events_schedule(&list, slots, &schedule, &(struct error){""}) &&
                      schedule.count == 1 && schedule.rounds[0].count == count;
    if (fits)
        *first = schedule.rounds[0].counters[0];
    event_schedule_free(&schedule);
    event_list_free(&list);
    return fits;
}

bool seats_suffice(const struct task *task, const struct event *const *events, size_t count)
{
    uint64_t slots = task->spawn.slots;
    for (const struct seat *seat = seats; seat < seats + ABI_SLOTS; seat++)
        slots |= seat->slots;
    return !count || arrange(events, count, slots, &(struct abi_counter){0});
}

static bool counts(const struct seat *seat, const struct event *event)
{
    const struct abi_counter *counter = &seat->counter;
    return seat->slots && (counter->flags & ~ABI_COUNT_ANY_CORE) == event->flags &&
           counter->extra_value == event->extra_value &&
           (counter->select == event->select ||
            (event->other_register && counter->select == event->other_select));
}

static bool holds_register(const struct abi_counter *wanted)
{
    for (const struct seat *seat = seats; wanted->extra_register && seat < seats + ABI_SLOTS;
         seat++)
        if (seat->slots && seat->counter.extra_register == wanted->extra_register &&
            seat->counter.extra_value != wanted->extra_value)
            return true;
    return false;
}

static bool find_room(const struct task *task, const struct event *event,
                      struct abi_counter *counter)
{
    if (!arrange(&event, 1, task->spawn.slots, counter))
        return false;
    if (holds_register(counter) && event->other_register) {
        counter->select = event->other_select;
        counter->extra_register = event->other_register;
    }
    return !holds_register(counter);
}

static void stop_unused(struct task *task)
{
    for (struct seat *seat = seats; seat < seats + ABI_SLOTS; seat++) {
        if (seat->slots && !seat->users) {
            backend->counter_stop(seat->counter.slot);
            task->spawn.slots |= seat->slots;
            seat->slots = 0;
        }
    }
}

static struct seat *start_seat(struct task *task, struct event *event)
{
    struct abi_counter counter;
    if (!find_room(task, event, &counter)) {
        stop_unused(task);
        if (!find_room(task, event, &counter))
            return NULL;
    }
    struct error why;
    if (!backend->counter_start(&counter, &why)) {
        event_refuse(event, "%s", why.text);
        return NULL;
    }
    struct seat *seat = &seats[counter.slot];
    *seat = (struct seat){.counter = counter, .slots = event_slots_at(event, counter.slot)};
    task->spawn.slots &= ~seat->slots;
    return seat;
}

const struct abi_counter *seat_take(struct task *task, struct event *event)
{
    struct seat *seat = seats;
    while (seat < seats + ABI_SLOTS && !counts(seat, event))
        seat++;
    if (event->unsupported || (seat == seats + ABI_SLOTS && !(seat = start_seat(task, event))))
        return NULL;
    if (!seat->counter.counts) {
        event_refuse(event, EVENT_NOT_MODELLED);
        return NULL;
    }
    seat->users++;
    return &seat->counter;
}

void seat_leave(const struct abi_counter *counter)
{
    seats[counter->slot].users--;
}

void seats_forget(void)
{
    memset(seats, 0, sizeof seats);
}

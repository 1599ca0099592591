#include "user/runtime/plan.h"

#include <inttypes.h>
#include <sched.h>

#include "user/runtime/channel.h"

void bmrt_event_refuse(struct bmrt_event *event, const char *reason)
{
    if (!event->unsupported)
        event->unsupported = bmrt_copy(reason);
}

struct bmrt_event *bmrt_plan_add(struct bmrt_plan *plan, const char *name)
{
    plan->events = bmrt_resize(plan->events, plan->count + 1, sizeof *plan->events);
    plan->events[plan->count] = (struct bmrt_event){.name = bmrt_copy(name)};
    return &plan->events[plan->count++];
}

static void take_event(struct bmrt_plan *plan, char **rest)
{
    struct bmrt_event *event = bmrt_plan_add(plan, wire_take(rest));
    const char *unsupported = wire_take(rest);
    if (*unsupported) {
        bmrt_event_refuse(event, unsupported);
        return;
    }
    struct abi_counter *setting = &event->counter.setting;
    event->round = (unsigned)wire_take_number(rest);
    setting->slot = (uint32_t)wire_take_number(rest) % ABI_SLOTS;
    setting->flags = (uint32_t)wire_take_number(rest);
    setting->select = wire_take_number(rest);
    setting->extra_register = wire_take_number(rest);
    setting->extra_value = wire_take_number(rest);
    event->slots = wire_take_number(rest);
    char *end;
    event->blocks = strtoull(wire_take(rest), &end, 0);
    event->simulated = strcmp(end, WIRE_SIMULATED) == 0;
    if (event->round >= plan->rounds)
        plan->rounds = event->round + 1;
}

static bool ask_monitor(struct bmrt_plan *plan, const char *events, uint64_t taken)
{
    uint32_t cpu;
    if (!bmrt_on_kernel(NULL, &cpu))
        cpu = (uint32_t)sched_getcpu();
    char *word = bmrt_word(events);
    char *reply = bmrt_ask("events %" PRIu32 " %#" PRIx64 "%s", cpu, taken, word);
    free(word);
    if (!reply)
        return false;
    for (char *rest = reply; rest;)
        take_event(plan, &rest);
    free(reply);
    return true;
}

bool bmrt_plan_make(struct bmrt_plan *plan, const char *events, uint64_t taken)
{
    *plan = (struct bmrt_plan){.rounds = 1};
    if (!*events || (bmrt_has_monitor() ? ask_monitor : bmrt_plan_alone)(plan, events, taken))
        return true;
    bmrt_plan_free(plan);
    return false;
}

void bmrt_plan_free(struct bmrt_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        free(plan->events[i].name);
        free(plan->events[i].unsupported);
    }
    free(plan->events);
    *plan = (struct bmrt_plan){0};
}

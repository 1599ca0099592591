/* Events and lists of them. */
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"

void event_refuse(struct event *event, const char *format, ...)
{
    if (event->unsupported)
        return;
    char reason[256];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    event->unsupported = xstrdup(reason);
}

void event_finish(const struct event_catalog *catalog, struct event *event)
{
    if (!event->rings_given)
        event->flags |= EVENT_BOTH_RINGS;
    if (event->in_guests && !event->in_host)
        event_refuse(event, "':G' counts in guests alone, and a task runs none");
    if (event->slots == EVENT_SLOT(ABI_SLOT_TIMER) || event->software)
        return;
    const struct abi_pmu *pmu = &catalog->cpu.pmu;
    if (pmu->source == ABI_SOURCE_TIMER && !event->foreign) {
        free(event->unsupported);
        event->unsupported = xasprintf("no PMU%s%.*s", pmu->why_not[0] ? ": " : "",
                                       (int)sizeof pmu->why_not, pmu->why_not);
    }
    catalog->arch->place(&catalog->cpu, event);
}

void event_clear(struct event *event)
{
    free(event->name);
    free(event->canonical);
    free(event->unsupported);
    *event = (struct event){0};
}

/* Takes over `event`, even on failure. */
bool event_list_add(struct event_list *list, struct event *event, struct error *err)
{
    if (list->count == EVENTS_MAX) {
        event_clear(event);
        return fail(err, "more than %d events, which is the limit for one job", EVENTS_MAX);
    }
    APPEND(list->events, list->count) = *event;
    return true;
}

bool events_add_bits(struct event_catalog *catalog, const struct event_bits *bits,
                     struct event_list *list, struct error *err)
{
    bool pinned = __builtin_popcountll(bits->slots) == 1 && bits->slots & EVENT_GENERAL_SLOTS;
    struct event event = {
        .name = xstrdup(bits->name),
        .canonical = xstrdup(bits->name),
        .select = bits->select,
        .flags = bits->flags,
        .rings_given = (bits->flags & ~ABI_COUNT_NO_JITTER) != 0,
        .extra_register = bits->extra_register,
        .extra_value = bits->extra_value,
        .slots = pinned ? bits->slots : 0,
        .alone = bits->alone,
    };
    struct error why;
    if (!catalog->arch->raw(&catalog->cpu, bits->select, &event, &why))
        event_refuse(&event, "%s", why.text);
    event_finish(catalog, &event);
    event.needs_records = false; /* whoever writes the bits gets what they count */
    if (bits->slots && !(bits->slots & (event.slots | EVENT_GENERAL_SLOTS)))
        event_refuse(&event, "that fixed counter counts another event");
    if (bits->slots)
        event.slots &= bits->slots;
    return event_list_add(list, &event, err);
}

void event_list_free(struct event_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        event_clear(&list->events[i]);
    free(list->events);
    *list = (struct event_list){0};
}

const char *event_unit(const struct abi_cpu *cpu)
{
    if (cpu->core_type != EVENT_EFFICIENT_CORE)
        return "cpu_core";
    /* Arrow Lake H has Crestmont cores (native model 2) beside its Skymont ones. */
    return cpu->model == 0xc5 && cpu->native_model == 2 ? "cpu_lowpower" : "cpu_atom";
}

char *event_key(const char *name)
{
    char *key = xstrdup(name);
    for (char *at = key; *at; at++)
        *at = (char)(*at == ':' ? '.' : tolower((unsigned char)*at));
    return key;
}

/* The ratios that `stat` derives unasked. */
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/log/log.h"
#include "lib/stat/stat.h"

const char *stat_weaker_source(const char *source, const json_t *operand)
{
    const char *other = log_find_text(operand, "source");
    const bool plain = !strcmp(source, "timer") || !strcmp(source, "kernel");
    return other && strcmp(other, "timer") != 0 && (plain || !strcmp(other, EVENT_SIMULATED))
               ? other
               : source;
}

static const struct ratio {
    const char *part, *whole, *name, *unit;
} ratios[] = {
    {"instructions", "cycles", "IPC", "insn per cycle"},
    {"branch-misses", "branches", "branch-miss-rate", "percent"},
    {"cache-misses", "cache-references", "cache-miss-rate", "percent"},
    {"L1-dcache-load-misses", "L1-dcache-loads", "L1-dcache-miss-rate", "percent"},
    {"L1-icache-load-misses", "L1-icache-loads", "L1-icache-miss-rate", "percent"},
    {"LLC-load-misses", "LLC-loads", "LLC-miss-rate", "percent"},
    {"LLC-store-misses", "LLC-stores", "LLC-store-miss-rate", "percent"},
    {"dTLB-store-misses", "dTLB-stores", "dTLB-store-miss-rate", "percent"},
    {"dTLB-load-misses", "dTLB-loads", "dTLB-miss-rate", "percent"},
    {"stalled-cycles-frontend", "cycles", "frontend-stall-rate", "percent"},
    {"stalled-cycles-backend", "cycles", "backend-stall-rate", "percent"},
};

/* If the event is the generic one `name` with at most rings after it: those, as in ":u". */
static const char *rings_after(const struct event *event, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(event->canonical, name, length) != 0)
        return NULL;
    const char *rest = event->canonical + length;
    return rest[strspn(rest, ":ukh")] ? NULL : rest;
}

static void add_ratio(json_t *values, const struct event_list *events, const struct ratio *ratio,
                      size_t part)
{
    const char *rings = rings_after(&events->events[part], ratio->part);
    const json_t *above = json_array_get(values, part);
    for (size_t whole = 0; rings && whole < events->count; whole++) {
        const json_t *below = json_array_get(values, whole);
        if (!rings_after(&events->events[whole], ratio->whole) ||
            events->events[whole].flags != events->events[part].flags ||
            !(log_get_number(below, "value") > 0) || !json_object_get(above, "value"))
            continue;
        double scale = strcmp(ratio->unit, "percent") == 0 ? 100 : 1;
        json_array_append_new(
            values,
            json_pack("{s:s+, s:f, s:s, s:s, s:s, s:s}", "name", ratio->name, rings, "value",
                      scale * log_get_number(above, "value") / log_get_number(below, "value"),
                      "unit", ratio->unit, "source",
                      stat_weaker_source(log_get_text(above, "source"), below), "of",
                      log_get_text(above, "name"), "per", log_get_text(below, "name")));
        return;
    }
}

void stat_add_ratios(json_t *values, const struct event_list *events)
{
    for (size_t part = 0; part < events->count; part++)
        for (size_t i = 0; i < COUNT(ratios); i++)
            add_ratio(values, events, &ratios[i], part);
}

/* One entry of an Intel or AMD event file. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/base/number.h"
#include "lib/events/x86_64/x86_64.h"
#include "lib/log/log.h"

#define MAX_NUMBERS    32
#define PEBS_ONLY      2
#define COLLECT_ALWAYS 3

struct numbers {
    uint64_t values[MAX_NUMBERS];
    size_t count;
};

/* Reads "0xB7, 0xBB". A key that is absent gives none, and values[0] is then 0. */
static bool get_numbers(const json_t *entry, const char *key, struct numbers *numbers,
                        struct error *err)
{
    *numbers = (struct numbers){0};
    const json_t *field = json_object_get(entry, key);
    if (!field || json_is_null(field))
        return true;
    if (json_is_integer(field)) {
        numbers->values[numbers->count++] = (uint64_t)json_integer_value(field);
        return true;
    }
    if (!json_is_string(field))
        return fail(err, "its %s is not a number", key);

    char *copy = xstrdup(json_string_value(field)), *state;
    bool good = true;
    for (char *word = strtok_r(copy, ", \t", &state); word && good;
         word = strtok_r(NULL, ", \t", &state))
        good =
            numbers->count < MAX_NUMBERS && number_parse(word, &numbers->values[numbers->count++]);
    free(copy);
    return good || fail(err, "its %s, '%.40s', is not a number", key, json_string_value(field));
}

/* Where a key lists two values, the second is for the other offcore register: place.c knows it. */
static bool set_select(const struct abi_cpu *cpu, const json_t *entry, struct event *event,
                       struct error *err)
{
    static const char *const terms[][2] = {
        {"EventCode", "event"}, {"UMask", "umask"},   {"CounterMask", "cmask"}, {"Invert", "inv"},
        {"EdgeDetect", "edge"}, {"AnyThread", "any"}, {"Equal", "eq"},
    };
    struct numbers numbers;
    for (size_t i = 0; i < COUNT(terms); i++)
        if (!get_numbers(entry, terms[i][0], &numbers, err) ||
            !x86_term(cpu, terms[i][1], numbers.values[0], event, err))
            return false;

    const char *key = json_object_get(entry, "UMask2") ? "UMask2" : "UMaskExt";
    if (!get_numbers(entry, key, &numbers, err))
        return false;
    if (numbers.values[0] > 0xff)
        return fail(err, "its %s has more than 8 bits", key);
    event->select |= numbers.values[0] << __builtin_ctzll(SELECT_UMASK2);
    return true;
}

static bool set_extra(const json_t *entry, struct event *event, struct error *err)
{
    struct numbers index, value, alone, pebs, collect;
    if (!get_numbers(entry, "MSRIndex", &index, err) ||
        !get_numbers(entry, "MSRValue", &value, err) ||
        !get_numbers(entry, "TakenAlone", &alone, err) || !get_numbers(entry, "PEBS", &pebs, err) ||
        !get_numbers(entry, "CollectPEBSRecord", &collect, err))
        return false;
    event->needs_records = pebs.values[0] == PEBS_ONLY || collect.values[0] == COLLECT_ALWAYS;
    event->extra_register = index.values[0];
    event->extra_value = index.values[0] ? value.values[0] : 0;
    event->alone = alone.values[0];
    return true;
}

/* Files give fixed counters dummy codes, and old ones number them from 1, so names decide. */
static void recode_fixed(struct event *event)
{
    static const struct {
        const char *name;
        uint64_t code;
    } known[] = {
        {"INST_RETIRED.ANY", 0x00c0},         {"CPU_CLK_UNHALTED.THREAD", 0x003c},
        {"CPU_CLK_UNHALTED.CORE", 0x003c},    {"CPU_CLK_UNHALTED.THREAD_ANY", 0x003c},
        {"CPU_CLK_UNHALTED.REF_TSC", 0x0300}, {"CPU_CLK_UNHALTED.REF", 0x0300},
    };
    for (size_t i = 0; i < COUNT(known); i++)
        if (strcasecmp(event->canonical, known[i].name) == 0)
            event->select = (event->select & ~SELECT_CODE) | known[i].code;
}

static bool set_slots(const struct abi_cpu *cpu, const json_t *entry, struct event *event,
                      struct error *err)
{
    const char *counter = log_find_text(entry, "Counter");
    if (counter && strncasecmp(counter, "Fixed", 5) == 0)
        return true;
    bool has_eight = (cpu->pmu.slots | cpu->pmu.reserved) & EVENT_SLOT(7);
    const char *key =
        has_eight && json_object_get(entry, "CounterHTOff") ? "CounterHTOff" : "Counter";
    struct numbers slots;
    if (!get_numbers(entry, key, &slots, err))
        return false;
    for (size_t i = 0; i < slots.count; i++) {
        if (slots.values[i] >= ABI_SLOT_TIMER)
            return fail(err, "there is no counter %" PRIu64, slots.values[i]);
        event->slots |= EVENT_SLOT(slots.values[i]) & EVENT_GENERAL_SLOTS;
    }
    return true;
}

bool x86_from_json(const struct abi_cpu *cpu, const json_t *entry, struct event *event,
                   struct error *err)
{
    if (!set_select(cpu, entry, event, err))
        return false;
    if (!(event->select & SELECT_EVENT))
        recode_fixed(event);
    if (!event->select && !json_object_get(entry, "EventCode"))
        return fail(err, "it has no EventCode");
    return set_extra(entry, event, err) && set_slots(cpu, entry, event, err);
}

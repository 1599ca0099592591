/* An event's number, from perf's terms, libpfm4 or an event file; and the counters that take it. */
#include <inttypes.h>
#include <strings.h>

#include "lib/base/number.h"
#include "lib/events/aarch64/aarch64.h"

#define LAST_NUMBER       0xffff
#define LAST_NUMBER_PMUV3 0x3ff /* before version 3.1 */
#define EVENT_CYCLES      0x11
#define EVENT_CHAIN       0x1e

static const struct event_detail modifiers[] = {
    {"u", "count at EL0", 0},
    {"k", "count at EL1", 0},
    {"hv", "count at EL2", 0},
    {NULL, NULL, 0},
};

static bool from_raw(const struct abi_cpu *cpu, uint64_t config, struct event *event,
                     struct error *err)
{
    (void)cpu;
    event->select = config;
    return config <= LAST_NUMBER ||
           fail(err, "%#" PRIx64 " is too large: Arm's event numbers end at %#x", config,
                LAST_NUMBER);
}

static bool from_term(const struct abi_cpu *cpu, const char *key, uint64_t value,
                      struct event *event, struct error *err)
{
    if (strcasecmp(key, "event") == 0 || strcasecmp(key, "config") == 0)
        return from_raw(cpu, value, event, err);
    /* perf asks for a 64-bit count with this, and here every count is one. */
    return strcasecmp(key, "long") == 0 ||
           fail(err, "unknown term '%s': on Arm the terms are event, config, long, period and name",
                key);
}

/* libpfm4 gives all of PMEVTYPER, whose filter bits the kernel sets from the flags. */
static void from_pfm(const struct abi_cpu *cpu, const char *written, const uint64_t *codes,
                     size_t count, struct event *event)
{
    (void)cpu;
    (void)written;
    (void)count;
    event->select = codes[0] & LAST_NUMBER;
}

static bool from_json(const struct abi_cpu *cpu, const json_t *entry, struct event *event,
                      struct error *err)
{
    const json_t *code = json_object_get(entry, "EventCode");
    uint64_t number = (uint64_t)json_integer_value(code);
    if (json_object_get(entry, "UMask"))
        return fail(err, "it has a UMask, so it is no Arm event");
    if (!json_is_integer(code) &&
        !(json_is_string(code) && number_parse(json_string_value(code), &number)))
        return fail(err, "it has no EventCode that is a number");
    return from_raw(cpu, number, event, err);
}

static void place(const struct abi_cpu *cpu, struct event *event)
{
    const struct abi_pmu *pmu = &cpu->pmu;
    if (event->extra_register)
        event_refuse(event, "Arm's events have no extra register");
    if (event->select == EVENT_CHAIN)
        event_refuse(event, "counters are not chained: every count has 64 bits without that");
    if (pmu->version && pmu->version < ABI_PMUV3P1 && event->select > LAST_NUMBER_PMUV3)
        event_refuse(event, "this PMU's event numbers end at %#x", LAST_NUMBER_PMUV3);
    /* The cycle counter is always there. */
    if (event->select != EVENT_CYCLES && !abi_may_count(pmu, event->select))
        event_refuse(event, "%s has no event 0x%02" PRIx64 ", by its PMCEID registers",
                     pmu->source == ABI_SOURCE_EMULATED ? "the emulated PMU" : "this PMU",
                     event->select);
    if (!event->slots)
        event->slots =
            EVENT_GENERAL_SLOTS | (event->select == EVENT_CYCLES ? EVENT_SLOT(ABI_SLOT_FIXED) : 0);
}

const struct event_arch events_aarch64 = {
    .name = "aarch64",
    .some_pmu = "arm_ac53",
    .knows = arm_knows,
    .pmu_name = arm_pmu_name,
    .example_cpu = arm_example_cpu,
    .map_key = arm_map_key,
    .generic = arm_generic,
    .raw = from_raw,
    .term = from_term,
    .from_pfm = from_pfm,
    .from_json = from_json,
    .place = place,
    .modifiers = modifiers,
    .common = arm_common_events,
    .linux_pmus = "armv[89]_*",
    .has_hypervisor = true,
};

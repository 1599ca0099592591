/* The bits of an event select, from perf's terms, a raw number or libpfm4. */
#include <inttypes.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/x86_64/x86_64.h"

#define COMMON_BITS (SELECT_CODE | SELECT_EDGE | SELECT_INVERT | SELECT_CMASK)

/* A value fills its field's bits from the lowest up, as in Linux's sysfs formats. */
static const struct field {
    const char *name, *short_name; /* perf's, libpfm4's */
    uint64_t intel, amd;
} fields[] = {
    {"event", NULL, SELECT_EVENT, SELECT_EVENT | SELECT_AMD_EVENT},
    {"umask", NULL, SELECT_UMASK | SELECT_UMASK2, SELECT_UMASK},
    {"cmask", "c", SELECT_CMASK, SELECT_CMASK},
    {"inv", "i", SELECT_INVERT, SELECT_INVERT},
    {"edge", "e", SELECT_EDGE, SELECT_EDGE},
    {"any", "t", SELECT_ANY_THREAD, 0},
    {"eq", NULL, SELECT_EQUAL, 0},
    {"in_tx", "intx", SELECT_IN_TX, 0},
    {"in_tx_cp", "intxcp", SELECT_IN_TX_CP, 0},
};

static const struct {
    const char *name;
    uint64_t address;
} extras[] = {
    {"offcore_rsp", MSR_OFFCORE_RSP_0},
    {"ldlat", MSR_LOAD_LATENCY},
    {"frontend", MSR_FRONTEND},
};

static const struct event_detail modifiers[] = {
    {"u", "count in user mode", 0},
    {"k", "count in the kernel", 0},
    {"c", "count cycles with at least this many events, 0 to 255", 0},
    {"i", "invert the comparison with c", 0},
    {"e", "count only when the condition begins", 0},
    {"t", "count for both threads of the core (Intel)", 0},
    {"ldlat", "the least load latency, in cycles (Intel)", 0},
    {NULL, NULL, 0},
};

static bool set_field(const struct field *field, enum core core, uint64_t value,
                      struct event *event, struct error *err)
{
    uint64_t bits = (core & AMD ? 0 : field->intel) | (core & INTEL ? 0 : field->amd);
    if (!bits && value)
        event_refuse(event, "'%s' is Intel's alone", field->name);
    if (!bits)
        return true;
    int width = __builtin_popcountll(bits);
    if (value >> width)
        return fail(err, "%s=%#" PRIx64 " is too large: on this CPU the most is %#" PRIx64,
                    field->name, value, (UINT64_C(1) << width) - 1);
    event->select &= ~bits;
    for (; bits; bits &= bits - 1, value >>= 1)
        event->select |= value & 1 ? bits & -bits : 0;
    return true;
}

static bool from_raw(const struct abi_cpu *cpu, uint64_t config, struct event *event,
                     struct error *err)
{
    enum core core = x86_core(cpu);
    uint64_t known = COMMON_BITS | (core & INTEL ? 0 : SELECT_AMD_EVENT) |
                     (core & AMD ? 0 : SELECT_ANY_THREAD | SELECT_EQUAL | SELECT_UMASK2);
    event->select = config & ~SELECT_CONTROL;
    if (event->select & ~known)
        return fail(err, "bits %#" PRIx64 " are no part of an event on this CPU",
                    event->select & ~known);
    return true;
}

bool x86_term(const struct abi_cpu *cpu, const char *key, uint64_t value, struct event *event,
              struct error *err)
{
    enum core core = x86_core(cpu);
    for (const struct field *field = fields; field < fields + COUNT(fields); field++)
        if (strcasecmp(key, field->name) == 0 ||
            (field->short_name && strcasecmp(key, field->short_name) == 0))
            return set_field(field, core, value, event, err);
    for (size_t i = 0; i < COUNT(extras); i++) {
        if (strcasecmp(key, extras[i].name) != 0)
            continue;
        if (event->extra_register && event->extra_register != extras[i].address)
            return fail(err, "an event takes only one of offcore_rsp, ldlat and frontend");
        event->extra_register = extras[i].address;
        event->extra_value = value;
        if (core & AMD)
            event_refuse(event, "'%s' is Intel's alone", extras[i].name);
        return true;
    }
    if (strcasecmp(key, "config") == 0)
        return from_raw(cpu, value, event, err);
    if (strcasecmp(key, "config1") == 0) {
        event->extra_register = x86_extra_register(event->select);
        event->extra_value = value;
        return event->extra_register || !value ||
               fail(err, "config1 needs an event that has an extra register");
    }
    return fail(err,
                "unknown term '%s': the terms are event, umask, cmask, inv, edge, any, eq, in_tx, "
                "in_tx_cp, offcore_rsp, ldlat, frontend, config, config1, period and name",
                key);
}

static void from_pfm(const struct abi_cpu *cpu, const char *written, const uint64_t *codes,
                     size_t count, struct event *event)
{
    event->select = codes[0] & ~SELECT_CONTROL;
    event->extra_value = count > 1 ? codes[1] : 0;
    x86_correct(cpu, written, event);
    if (event->extra_value)
        event->extra_register = x86_extra_register(event->select);
    if (event->extra_value && !event->extra_register)
        event_refuse(event, "it needs an extra register, and which one is not known");
    if ((x86_core(cpu) & AMD) && (event->select & SELECT_AMD_SVM))
        event_refuse(event, "h and g count nothing where no hypervisor runs");
}

const struct event_arch events_x86_64 = {
    .name = "x86_64",
    .some_pmu = "skl",
    .knows = x86_knows,
    .pmu_name = x86_pmu_name,
    .example_cpu = x86_example_cpu,
    .map_key = x86_map_key,
    .generic = x86_generic,
    .raw = from_raw,
    .term = x86_term,
    .from_pfm = from_pfm,
    .from_json = x86_from_json,
    .place = x86_place,
    .modifiers = modifiers,
};

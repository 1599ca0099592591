/* perf's names, which mean the same on every CPU. Each architecture has their encodings. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/events/internal.h"
#include "lib/events/rapl.h"

enum kind {
    HARDWARE,
    CLOCK,
    ELAPSED,
    SOFTWARE,
};

static const struct generic {
    const char *name, *description;
    enum kind kind;
} generics[] = {
    {"cycles", "Core cycles, at the core's real clock", HARDWARE},
    {"instructions", "Instructions retired", HARDWARE},
    {"branches", "Branches retired", HARDWARE},
    {"branch-misses", "Mispredicted branches retired (on Arm, speculative ones too)", HARDWARE},
    {"cache-references", "Requests to the last-level cache (on AMD, to L2; on Arm, to L1)",
     HARDWARE},
    {"cache-misses", "Misses in the last-level cache (on AMD, in L2; on Arm, in L1)", HARDWARE},
    {"ref-cycles", "Cycles at a constant reference rate, while not halted", HARDWARE},
    {"bus-cycles", "Cycles of the bus or crystal clock, while not halted", HARDWARE},
    {"stalled-cycles-frontend", "Cycles in which the front end delivered nothing", HARDWARE},
    {"stalled-cycles-backend", "Cycles in which the back end accepted nothing", HARDWARE},
    {"slots", "Issue slots: cycles times the pipeline's width", HARDWARE},
    {"topdown-retiring", "Issue slots whose work retired", HARDWARE},
    {"topdown-bad-spec", "Issue slots lost to bad speculation", HARDWARE},
    {"topdown-fe-bound", "Issue slots that the front end left empty", HARDWARE},
    {"topdown-be-bound", "Issue slots that the back end left empty", HARDWARE},
    {"topdown-heavy-ops", "Issue slots that retired parts of long instructions", HARDWARE},
    {"topdown-br-mispredict", "Issue slots lost to mispredicted branches", HARDWARE},
    {"topdown-fetch-lat", "Issue slots lost while the front end waited", HARDWARE},
    {"topdown-mem-bound", "Issue slots lost while the back end waited for memory", HARDWARE},
    {"L1-dcache-loads", "Loads from the L1 data cache (on AMD and Arm, all accesses)", HARDWARE},
    {"L1-dcache-load-misses", "Lines brought into the L1 data cache", HARDWARE},
    {"L1-dcache-stores", "Stores to the L1 data cache", HARDWARE},
    {"L1-icache-loads", "Fetches from the L1 instruction cache", HARDWARE},
    {"L1-icache-load-misses", "Misses in the L1 instruction cache", HARDWARE},
    {"LLC-loads", "Demand reads that reached the last-level cache", HARDWARE},
    {"LLC-load-misses", "Demand reads that missed the last-level cache", HARDWARE},
    {"LLC-stores", "Demand writes that reached the last-level cache", HARDWARE},
    {"LLC-store-misses", "Demand writes that missed the last-level cache", HARDWARE},
    {"dTLB-loads", "Look-ups in the data TLB", HARDWARE},
    {"dTLB-load-misses", "Loads that walked the page tables", HARDWARE},
    {"dTLB-stores", "Stores that looked in the data TLB", HARDWARE},
    {"dTLB-store-misses", "Stores that walked the page tables", HARDWARE},
    {"iTLB-loads", "Fetches that hit the second-level TLB (on Arm, all look-ups)", HARDWARE},
    {"iTLB-load-misses", "Fetches that walked the page tables", HARDWARE},
    {"mem-loads", "Loads, with their addresses and latencies", HARDWARE},
    {"mem-stores", "Stores, with their addresses", HARDWARE},
    {EVENT_COST, "The emulator's estimate of cycles, with its misses and mispredictions", HARDWARE},
    {"context-switches", "Times that a thread gave up its CPU, or lost it", SOFTWARE},
    {"cpu-migrations", "Times that a thread moved to another CPU", SOFTWARE},
    {"page-faults", "Page faults", SOFTWARE},
    {"minor-faults", "Page faults that needed no disk", SOFTWARE},
    {"major-faults", "Page faults that waited for a disk", SOFTWARE},
    {"task-clock", "Nanoseconds that the task ran, from the timer", CLOCK},
    {"cpu-clock", "The same as task-clock", CLOCK},
    {"duration_time", "Nanoseconds from start to end, however many threads ran", ELAPSED},
};

/* The dotted ones are the names in Intel's manuals, which libpfm4 lacks for most cores. */
static const char *const aliases[][2] = {
    {"cpu-cycles", "cycles"},
    {"branch-instructions", "branches"},
    {"branch-loads", "branches"},
    {"branch-load-misses", "branch-misses"},
    {"idle-cycles-frontend", "stalled-cycles-frontend"},
    {"idle-cycles-backend", "stalled-cycles-backend"},
    {"cs", "context-switches"},
    {"migrations", "cpu-migrations"},
    {"faults", "page-faults"},
    {"cpu_clk_unhalted.thread", "cycles"},
    {"cpu_clk_unhalted.core", "cycles"},
    {"cpu_clk_unhalted.ref_tsc", "ref-cycles"},
    {"inst_retired.any", "instructions"},
};

/* libpfm4's names for Intel's architectural events, for a CPU that it has no table of. */
static const char *const architectural[][2] = {
    {"unhalted_core_cycles", "cycles"},          {"instruction_retired", "instructions"},
    {"instructions_retired", "instructions"},    {"unhalted_reference_cycles", "ref-cycles"},
    {"llc_references", "cache-references"},      {"llc_misses", "cache-misses"},
    {"branch_instructions_retired", "branches"}, {"mispredicted_branch_retired", "branch-misses"},
};

static const char *why_absent(const char *name)
{
    if (strcmp(name, EVENT_COST) == 0)
        return "only the emulator for x86-64 estimates it: count cycles";
    return text_begins(name, "topdown-") ? EVENT_NO_METRICS
                                         : "no event of this CPU is known to count it";
}

static void encode(const struct event_catalog *catalog, const struct generic *generic,
                   struct event *event)
{
    event->canonical = xstrdup(generic->name);
    event->elapsed = generic->kind == ELAPSED;
    event->software = generic->kind == SOFTWARE;
    if (event->software)
        return;
    if (generic->kind != HARDWARE)
        event->slots = EVENT_SLOT(ABI_SLOT_TIMER);
    else if (!catalog->cpu.vendor[0])
        event_refuse(event, "its encoding depends on the CPU: add --pmu");
    else if (!catalog->arch->generic(&catalog->cpu, generic->name, event))
        event_refuse(event, "%s", why_absent(generic->name));
}

static bool find_named(const struct event_catalog *catalog, const char *key, struct event *event)
{
    for (size_t i = 0; i < COUNT(aliases); i++)
        if (strcmp(key, aliases[i][0]) == 0)
            key = aliases[i][1];
    bool intel = strcmp(catalog->cpu.vendor, "GenuineIntel") == 0;
    for (size_t i = 0; intel && !catalog->pmu && i < COUNT(architectural); i++)
        if (strcmp(key, architectural[i][0]) == 0)
            key = architectural[i][1];
    for (size_t i = 0; i < COUNT(generics); i++) {
        if (strcasecmp(key, generics[i].name) == 0) {
            encode(catalog, &generics[i], event);
            return true;
        }
    }
    return false;
}

bool generic_find(const struct event_catalog *catalog, const char *key, struct event *event)
{
    if (find_named(catalog, key, event))
        return true;
    /* A word alone may also be an event of libpfm4's, as L1D is. */
    char *name = perf_cache_name(key);
    const bool found = name && (strchr(key, '-') || !libpfm_has(catalog, key));
    if (found && !find_named(catalog, name, event))
        encode(catalog, &(struct generic){name, NULL, HARDWARE}, event);
    free(name);
    return found;
}

/* Those that this CPU may have. Only a reading tells whether it does. */
static void energy_each(const struct event_catalog *catalog, event_visitor *visit, void *context)
{
    static const char *const domains[][2] = {
        {"power/energy-pkg/", "Joules that the package used, for stat"},
        {"power/energy-cores/", "Joules that the package's cores used, for stat"},
        {"power/energy-gpu/", "Joules that the package's graphics used, for stat"},
        {"power/energy-ram/", "Joules that the package's memory used, for stat"},
        {"power/energy-psys/", "Joules that the whole machine used, for stat"},
        {"power_core/energy-core/", "Joules that the core used, for stat"},
    };
    for (size_t i = 0; i < COUNT(domains); i++)
        if (rapl_find(&catalog->cpu, domains[i][0], &(struct rapl_counter){0}, &(struct error){""}))
            visit(context, &(struct event_entry){.table = "energy",
                                                 .name = domains[i][0],
                                                 .description = domains[i][1]});
}

void generic_each(const struct event_catalog *catalog, event_visitor *visit, void *context)
{
    for (size_t i = 0; i < COUNT(generics); i++) {
        struct event event = {0};
        encode(catalog, &generics[i], &event);
        struct event_entry entry = {
            .table = "generic", .name = generics[i].name, .description = generics[i].description};
        event_show(catalog, &entry, &event, visit, context);
    }
    energy_each(catalog, visit, context);
}

bool events_have_cost(const struct event_catalog *catalog)
{
    return catalog->arch->generic(&catalog->cpu, EVENT_COST, &(struct event){0});
}

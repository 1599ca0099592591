/* perf's names, which mean the same on every CPU. Each architecture has their encodings. */
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"

enum kind {
    HARDWARE,
    CLOCK,
    ELAPSED,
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
    {"L1-dcache-loads", "Loads from the L1 data cache (on AMD and Arm, all accesses)", HARDWARE},
    {"L1-dcache-load-misses", "Lines brought into the L1 data cache", HARDWARE},
    {"L1-dcache-stores", "Stores to the L1 data cache", HARDWARE},
    {"L1-icache-loads", "Fetches from the L1 instruction cache", HARDWARE},
    {"L1-icache-load-misses", "Misses in the L1 instruction cache", HARDWARE},
    {"LLC-loads", "Demand reads that reached the last-level cache", HARDWARE},
    {"LLC-load-misses", "Demand reads that missed the last-level cache", HARDWARE},
    {"dTLB-loads", "Look-ups in the data TLB", HARDWARE},
    {"dTLB-load-misses", "Loads that walked the page tables", HARDWARE},
    {"dTLB-stores", "Stores that looked in the data TLB", HARDWARE},
    {"dTLB-store-misses", "Stores that walked the page tables", HARDWARE},
    {"iTLB-load-misses", "Fetches that walked the page tables", HARDWARE},
    {"task-clock", "Nanoseconds that the task ran, from the timer", CLOCK},
    {"cpu-clock", "The same as task-clock, since a task has its CPU to itself", CLOCK},
    {"duration_time", "Nanoseconds from start to end, however many threads ran", ELAPSED},
};

/* perf has every combination. Only those of `generics` have encodings. */
#define CACHE_NAMES                                                                                \
    "@(l1-[di]cache|llc|[di]tlb|node)-@(loads|stores|prefetches|@(load|store|prefetch)-misses)"

/* Patterns of perf's other names, each with the reason that no CPU counts it here. */
static const char *const foreign[][2] = {
    {"@(cs|context-switches|?(cpu-)migrations|?(@(page|minor|major|alignment|emulation)-)faults)",
     "an event of Linux: on bare metal nothing is scheduled or paged in"},
    {"@(sched|?(raw_)syscalls|irq|block|kmem|net).*",
     "a tracepoint of Linux, which does not run here"},
    {"@(user|system)_time", "the timer runs in every ring: count cycles:u and cycles:k"},
    {"topdown-*", "the top-down metrics register is not read: `list topdown` shows events"},
    {"mem-@(loads|stores)", "it needs precise sampling, which is not supported"},
};

/* The dotted ones are the names in Intel's manuals, which libpfm4 lacks for most cores. */
static const char *const aliases[][2] = {
    {"cpu-cycles", "cycles"},
    {"branch-instructions", "branches"},
    {"branch-loads", "branches"},
    {"branch-load-misses", "branch-misses"},
    {"idle-cycles-frontend", "stalled-cycles-frontend"},
    {"idle-cycles-backend", "stalled-cycles-backend"},
    {"l1-dcache-misses", "L1-dcache-load-misses"},
    {"l1-icache-misses", "L1-icache-load-misses"},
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

static void encode(const struct event_catalog *catalog, const struct generic *generic,
                   struct event *event)
{
    event->canonical = xstrdup(generic->name);
    event->elapsed = generic->kind == ELAPSED;
    if (generic->kind != HARDWARE)
        event->slots = EVENT_SLOT(ABI_SLOT_TIMER);
    else if (!catalog->cpu.vendor[0])
        event_refuse(event, "its encoding depends on the CPU: add --pmu");
    else if (!catalog->arch->generic(&catalog->cpu, generic->name, event))
        event_refuse(event, "no event of this CPU is known to count it");
}

static bool find_foreign(const char *key, struct event *event)
{
    for (size_t i = 0; i < COUNT(foreign); i++) {
        if (fnmatch(foreign[i][0], key, FNM_EXTMATCH) == 0) {
            event->canonical = xstrdup(key);
            event->foreign = true;
            event_refuse(event, "%s", foreign[i][1]);
            return true;
        }
    }
    return false;
}

bool generic_find(const struct event_catalog *catalog, const char *key, struct event *event)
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
    if (fnmatch(CACHE_NAMES, key, FNM_EXTMATCH) != 0)
        return find_foreign(key, event);
    encode(catalog, &(struct generic){key, NULL, HARDWARE}, event);
    return true;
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
}

void events_add_defaults(struct event_catalog *catalog, struct event_list *list)
{
    size_t first = list->count;
    struct error full;
    events_parse(catalog, "task-clock,cycles,instructions,branches,branch-misses", list, &full);
    for (size_t i = first; i < list->count; i++)
        list->events[i].implied = true;
}

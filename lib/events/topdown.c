/*
 * The recipes are Intel's TMA metrics, AMD's "Pipeline Utilization" and Arm's telemetry
 * specifications, as Linux's tools/perf/pmu-events has them. A sibling thread is always halted,
 * so none needs its terms for SMT.
 */
#include "lib/events/topdown.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/events/aarch64/aarch64.h"
#include "lib/events/x86_64/x86_64.h"

#define CYCLES   "topdown-cycles"
#define SLOTS    "topdown-slots"
#define RETIRED  "topdown-retiring"
#define WASTED   "topdown-bad-spec"
#define FRONT    "topdown-fe-bound"
#define BACK     "topdown-be-bound"
#define ISSUED   "topdown-issued"
#define RECOVERY "topdown-recovery"
#define STALLED  "topdown-stalled"
#define FLUSHES  "topdown-mispredicts"
#define HEAVY    "topdown-heavy-ops"
#define MISSED   "topdown-br-mispredict"
#define FETCH    "topdown-fetch-lat"
#define MEMORY   "topdown-mem-bound"

#define ALL_SLOTS "W * " CYCLES
#define UNRETIRED ISSUED " - " RETIRED

enum share {
    RETIRING,
    BAD_SPECULATION,
    FRONTEND_BOUND,
    BACKEND_BOUND,
    SHARES,
};

struct counted {
    const char *name; /* NULL ends a list */
    uint64_t select;
};

/* Each share and `total` are in slots, and W stands for the width. One NULL share is the rest. */
struct recipe {
    struct counted events[7];
    const char *total, *shares[SHARES];
};

static const struct recipe metrics = {
    {{SLOTS, 0x0400}, {RETIRED, 0x8000}, {WASTED, 0x8100}, {FRONT, 0x8200}, {BACK, 0x8300}},
    SLOTS,
    {RETIRED, WASTED, FRONT, BACK},
};

static const struct counted level_2[] = {
    {HEAVY, 0x8400}, {MISSED, 0x8500}, {FETCH, 0x8600}, {MEMORY, 0x8700}, {0}};

static const struct recipe ice_lake = {
    {{SLOTS, 0x01a4}, {RETIRED, 0x02c2}, {FRONT, 0x019c}, {BACK, 0x02a4}},
    SLOTS,
    {RETIRED, NULL, FRONT, BACK},
};

static const struct recipe sandy_bridge = {
    {{RETIRED, 0x02c2}, {FRONT, 0x019c}, {ISSUED, 0x010e}, {RECOVERY, 0x0100030d}},
    ALL_SLOTS,
    {RETIRED, UNRETIRED " + W * " RECOVERY, FRONT, NULL},
};

static const struct recipe skylake = {
    {{RETIRED, 0x02c2}, {FRONT, 0x019c}, {ISSUED, 0x010e}, {RECOVERY, 0x010d}},
    ALL_SLOTS,
    {RETIRED, UNRETIRED " + W * " RECOVERY, FRONT, NULL},
};

static const struct recipe goldmont = {
    {{RETIRED, 0x00c2}, {FRONT, 0x009c}, {ISSUED, 0x000e}, {RECOVERY, 0x02ca}},
    ALL_SLOTS,
    {RETIRED, UNRETIRED " + " RECOVERY, FRONT, NULL},
};

static const struct recipe tremont = {
    {{RETIRED, 0xc2}, {FRONT, 0x71}, {BACK, 0x74}}, ALL_SLOTS, {RETIRED, NULL, FRONT, BACK}};

static const struct recipe crestmont = {
    {{RETIRED, 0x72}, {FRONT, 0x71}, {BACK, 0x74}}, ALL_SLOTS, {RETIRED, NULL, FRONT, BACK}};

static const struct recipe skymont = {
    {{RETIRED, 0x02c2}, {FRONT, 0x019c}, {BACK, 0x02a4}}, ALL_SLOTS, {RETIRED, NULL, FRONT, BACK}};

static const struct recipe zen4 = {
    {{RETIRED, 0x00c1}, {ISSUED, 0x07aa}, {FRONT, 0x1000001a0}, {BACK, 0x100001ea0}},
    ALL_SLOTS,
    {RETIRED, UNRETIRED, FRONT, BACK},
};

#define ARM_STALL_SLOT 0x3f

/* clang-format off */
#define ARM_EVENTS {RETIRED, 0x3a}, {ISSUED, 0x3b}, {BACK, 0x3d}, {FRONT, 0x3e}, {STALLED, 0x3f}

/* A misprediction's four cycles of stalls are moved to bad speculation. */
#define NEOVERSE(excess, front_cycles, back_cycles) {                                              \
    {ARM_EVENTS, {FLUSHES, 0x10}},                                                                 \
    ALL_SLOTS,                                                                                     \
    {RETIRED " / " ISSUED " * (" ALL_SLOTS " - (" STALLED excess "))",                             \
     "(" UNRETIRED ") / " ISSUED " * (" ALL_SLOTS " - (" STALLED excess ")) + 4 * W * " FLUSHES,   \
     FRONT excess " - " front_cycles " * W * " FLUSHES,                                            \
     BACK " - " back_cycles " * W * " FLUSHES}}
/* clang-format on */

static const struct recipe neoverse_v1 = NEOVERSE("", "4", "0");
static const struct recipe neoverse_n2 = NEOVERSE("", "1", "3");
/* Before revision r0p3 two events count one slot too many in each cycle. */
static const struct recipe early_neoverse_n2 = NEOVERSE(" - " CYCLES, "1", "3");
/* Of unknown width: every slot either stalls, or takes an operation. */
static const struct recipe other_arm = {
    {ARM_EVENTS}, STALLED " + " ISSUED, {RETIRED, UNRETIRED, FRONT, BACK}};

struct choice {
    const struct recipe *recipe; /* or NULL */
    unsigned width;
};

static struct choice choose_arm(const struct abi_cpu *cpu)
{
    const char *name = arm_pmu_name(cpu) ?: "";
    if (!strcmp(name, "arm_v1"))
        return (struct choice){&neoverse_v1, 8};
    if (!strcmp(name, "arm_v2"))
        return (struct choice){&neoverse_n2, 8};
    if (!strcmp(name, "arm_n2"))
        return (struct choice){cpu->stepping < 3 ? &early_neoverse_n2 : &neoverse_n2, 5};
    return (struct choice){abi_may_count(&cpu->pmu, ARM_STALL_SLOT) ? &other_arm : NULL, 0};
}

static struct choice choose_from_gracemont(const struct abi_cpu *cpu)
{
    static const uint8_t gracemonts[] = {0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xbe};
    static const uint8_t crestmonts[] = {0xaa, 0xac, 0xb5, 0xaf, 0xb6};
    const int model = cpu->family == 6 ? (int)cpu->model : 0;
    if (memchr(gracemonts, model, sizeof gracemonts))
        return (struct choice){&tremont, 5};
    if (memchr(crestmonts, model, sizeof crestmonts) || !strcmp(event_unit(cpu), "cpu_lowpower"))
        return (struct choice){&crestmont, 6};
    return (struct choice){&skymont, 8};
}

static struct choice choose_x86(const struct abi_cpu *cpu, bool by_kernel)
{
    const enum core core = x86_core(cpu);
    if (by_kernel && cpu->pmu.slots & EVENT_SLOT(ABI_SLOT_METRIC))
        return (struct choice){&metrics, 0};
    if (core & (ICELAKE | GOLDEN | LION) || cpu->pmu.slots & EVENT_SLOT(ABI_SLOT_METRIC))
        return (struct choice){&ice_lake, 0};
    if (core & (SANDY | IVY | HASWELL | BROADWELL | SKYLAKE))
        return (struct choice){core == SKYLAKE ? &skylake : &sandy_bridge, 4};
    if (core & (GOLDMONT | TREMONT))
        return core == GOLDMONT ? (struct choice){&goldmont, 3} : (struct choice){&tremont, 4};
    if (core == GRACEMONT)
        return choose_from_gracemont(cpu);
    return (struct choice){core & (ZEN4 | ZEN5) ? &zen4 : NULL, core == ZEN4 ? 6 : 8};
}

static void add_share(struct topdown *topdown, struct choice choice, const char *name,
                      const char *slots)
{
    char *text = xasprintf("tma_%s=100 * (%s) / (%s)", name, slots, choice.recipe->total);
    for (char *at = text; (at = strchr(at, 'W'));)
        *at = (char)('0' + choice.width);
    topdown->shares[topdown->count++] = text;
}

static void add_level_1(struct topdown *topdown, struct choice choice)
{
    static const char *const names[SHARES] = {"retiring", "bad_speculation", "frontend_bound",
                                              "backend_bound"};
    const char *const *shares = choice.recipe->shares;
    for (enum share n = 0; n < SHARES; n++) {
        char *slots = shares[n] ? xstrdup(shares[n])
                                : xasprintf("%s - (%s) - (%s) - (%s)", choice.recipe->total,
                                            shares[(n + 1) % SHARES], shares[(n + 2) % SHARES],
                                            shares[(n + 3) % SHARES]);
        add_share(topdown, choice, names[n], slots);
        free(slots);
    }
}

/* The register has one half of each share, and the other half is the rest of it. */
static void add_level_2(struct topdown *topdown, struct choice choice)
{
    static const char *const halves[][2] = {
        {"heavy_operations", HEAVY},    {"light_operations", RETIRED " - " HEAVY},
        {"branch_mispredicts", MISSED}, {"machine_clears", WASTED " - " MISSED},
        {"fetch_latency", FETCH},       {"fetch_bandwidth", FRONT " - " FETCH},
        {"memory_bound", MEMORY},       {"core_bound", BACK " - " MEMORY},
    };
    for (size_t i = 0; i < COUNT(halves); i++)
        add_share(topdown, choice, halves[i][0], halves[i][1]);
}

static void write_events(const struct counted *events, const char *first_comma, FILE *out)
{
    for (const struct counted *event = events; event->name; event++)
        fprintf(out, "%scpu/config=%#" PRIx64 ",name=%s/", event == events ? first_comma : ",",
                event->select, event->name);
}

/* A weak group: they run together where there are counters enough. `cycles` may be NULL. */
static char *list_events(const struct recipe *recipe, const char *cycles, unsigned level)
{
    struct text text;
    FILE *out = text_open(&text);
    fputc('{', out);
    if (cycles)
        fprintf(out, "cpu/%s,name=" CYCLES "/,", cycles);
    write_events(recipe->events, "", out);
    if (level == 2)
        write_events(level_2, ",", out);
    fputs("}:W", out);
    return text_close(&text);
}

bool topdown_find(struct topdown *topdown, const struct abi_cpu *cpu, unsigned level,
                  bool by_kernel, struct error *err)
{
    *topdown = (struct topdown){0};
    if (cpu->pmu.source == ABI_SOURCE_TIMER)
        return fail(err, "top-down needs a PMU, and there is none: %.*s",
                    (int)sizeof cpu->pmu.why_not, cpu->pmu.why_not);
    struct choice choice = arm_knows(cpu)   ? choose_arm(cpu)
                           : x86_knows(cpu) ? choose_x86(cpu, by_kernel)
                                            : (struct choice){0};
    if (!choice.recipe)
        return fail(err, "this CPU has no top-down events: Intel has them from Sandy Bridge and "
                         "Goldmont on, AMD from Zen 4 on, and Arm with STALL_SLOT");
    const bool deep = choice.recipe == &metrics && cpu->pmu.slots & EVENT_SLOT(ABI_SLOT_METRIC + 4);
    if (level == 2 && !deep)
        return fail(err, "top-down's level 2 needs `stat`, and the metrics register of an Intel "
                         "performance core from Golden Cove on");

    /* The emulated core has one slot in each cycle of its estimated cost. */
    const bool emulated = cpu->pmu.source == ABI_SOURCE_EMULATED && !arm_knows(cpu);
    const char *cycles = emulated ? EVENT_COST : "cycles";
    topdown->level = level ? level : deep ? 2 : 1;
    topdown->events = list_events(choice.recipe, choice.width ? cycles : NULL, topdown->level);
    choice.width = emulated ? 1 : choice.width;
    add_level_1(topdown, choice);
    if (topdown->level == 2)
        add_level_2(topdown, choice);
    return true;
}

void topdown_free(struct topdown *topdown)
{
    for (size_t i = 0; i < topdown->count; i++)
        free(topdown->shares[i]);
    free(topdown->events);
}

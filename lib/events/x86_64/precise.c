/* Which event, on which counter, gives precise samples: Intel's PEBS and AMD's IBS. */
#include "lib/events/precise.h"

#include "lib/events/x86_64/x86_64.h"

#define INSTRUCTIONS      0x00c0
#define EVEN_INSTRUCTIONS 0x01c0 /* INST_RETIRED.PREC_DIST */
#define RETIRED_OPS       0x01c2
#define INTEL_CYCLES      0x003c
#define BRANCHES          0x00c4
#define MISPREDICTIONS    0x00c5
#define PEBS_UMASK        0x0400 /* of those two, before Ice Lake */
#define AMD_CYCLES        0x0076
#define AMD_OPS           0x00c1

/* Added to an event of retirement: the cycles in which fewer than 16 retire, which is all. */
#define EVERY_CYCLE (SELECT_INVERT | UINT64_C(16) << 24)

/* Before Ice Lake and Goldmont Plus only events of retirement write records, on four counters. */
static bool place_before_ice_lake(enum core core, struct event *event, unsigned level,
                                  struct error *err)
{
    if (event->select == INTEL_CYCLES)
        event->select = EVERY_CYCLE | (level == MOST_PRECISE ? EVEN_INSTRUCTIONS
                                       : core == SKYLAKE     ? INSTRUCTIONS
                                                             : RETIRED_OPS);
    else if (event->select == INSTRUCTIONS && (core != BROADWELL || level == MOST_PRECISE))
        event->select = EVEN_INSTRUCTIONS;
    else if (event->select == BRANCHES || event->select == MISPREDICTIONS)
        event->select |= PEBS_UMASK;
    else if (event->select & (SELECT_CMASK | SELECT_INVERT | SELECT_EDGE | SELECT_ANY_THREAD) &&
             (event->select & ~SELECT_CODE) != EVERY_CYCLE)
        return fail(err, "before Ice Lake a precise event takes no c, i, e or t");

    if (core == BROADWELL && (event->select & SELECT_CODE) == EVEN_INSTRUCTIONS)
        return fail(err, "on Broadwell that takes only periods that are multiples of 64, which "
                         "keep step with loops (erratum BDM55): use instructions:pp or cycles:pp");
    const uint64_t number = event->select & SELECT_EVENT;
    if (number < 0xc0 || number > 0xd4)
        return fail(err, "before Ice Lake only cycles and events of retirement are precise");
    event->slots &= (event->select & SELECT_CODE) == EVEN_INSTRUCTIONS ? 0x2 : 0xf;
    return true;
}

/* The third level also spreads samples evenly, which one counter of each kind does. */
static void place_from_ice_lake(enum core core, struct event *event, unsigned level)
{
    if (core & (GOLDEN | LION) && (event->select & SELECT_EVENT) == INSTRUCTIONS)
        event->slots &= ~EVENT_SLOT(0);
    if (core == GRACEMONT && event->extra_register == MSR_LOAD_LATENCY)
        event->slots &= 0x3;
    if (level < MOST_PRECISE)
        return;
    if (event->slots & FIXED(0))
        event->slots = FIXED(0);
    else if (core != ICELAKE)
        event->slots &= core == LION ? 0x3 : 0x1;
}

static bool place_intel(enum core core, struct event *event, unsigned level, struct error *err)
{
    if (core & (HASWELL | BROADWELL | SKYLAKE))
        return place_before_ice_lake(core, event, level, err);
    if (core == GOLDMONT)
        event->slots &= EVENT_SLOT(0);
    else if (core & (ICELAKE | GOLDEN | LION | TREMONT | GRACEMONT | OTHER_INTEL))
        place_from_ice_lake(core, event, level);
    else
        return fail(err, "precise samples need Haswell, Goldmont or later");
    return true;
}

static bool place(const struct abi_cpu *cpu, struct event *event, unsigned level, struct error *err)
{
    if (!x86_knows(cpu))
        return fail(err, "precise samples need Intel's PEBS or AMD's IBS");
    const enum core core = x86_core(cpu);
    if (core & INTEL)
        return place_intel(core, event, level, err);
    if (!(core & ZEN))
        return fail(err, "precise samples need Zen or later");
    return event->select == AMD_CYCLES || event->select == AMD_OPS ||
           fail(err, "on AMD only cycles and retired ops (r0c1) are precise");
}

bool event_make_precise(const struct abi_cpu *cpu, struct event *event, unsigned level,
                        struct error *err)
{
    struct event placed = *event;
    if (!place(cpu, &placed, level, err))
        return false;
    if (!placed.slots)
        return fail(err, "no counter that can count it is that precise%s",
                    level == MOST_PRECISE ? ": use :pp" : "");
    placed.flags |= ABI_COUNT_PRECISE;
    placed.recorded = true;
    placed.any_core = false; /* each type of core has its own counters and words for it */
    *event = placed;
    return true;
}

const char *event_for_data(const struct abi_cpu *cpu)
{
    return x86_knows(cpu) && x86_core(cpu) & INTEL ? "mem-loads:pp" : "cycles:pp";
}

bool event_has_addresses(const struct abi_cpu *cpu, const struct event *event)
{
    const uint64_t number = event->select & SELECT_EVENT;
    return x86_core(cpu) & AMD || number == 0xcd || (number >= 0xd0 && number <= 0xd4);
}

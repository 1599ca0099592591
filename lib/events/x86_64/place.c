/*
 * Which counters can count an event. One on the wrong counter does not fault: it counts wrongly.
 * The constraints are those that Linux keeps in arch/x86/events/{intel,amd}/core.c.
 */
#include <inttypes.h>

#include "lib/base/alloc.h"
#include "lib/events/x86_64/x86_64.h"

#define EVERY        UINT32_MAX
#define EVEN_SLOTS   UINT64_C(0x55555555)
#define ANY_UMASK    0x100
#define FIXED_COUNT  7
#define FIRST_METRIC 0x80 /* the unit mask of topdown-retiring */
#define AMD_FLOPS    0x003

/* The first row that fits wins. An event with no row runs on any general counter. */
static const struct constraint {
    uint32_t cores;
    uint16_t first, last, umask;
    uint32_t slots;
} constraints[] = {
    {INTEL, 0x2e, 0x2e, ANY_UMASK, EVERY},
    {INTEL, 0x3c, 0x3c, ANY_UMASK, EVERY},
    {INTEL, 0xc0, 0xc0, 0x00, EVERY},
    {INTEL, 0xc4, 0xc5, 0x00, EVERY},
    {OTHER_INTEL, 0x00, 0xff, ANY_UMASK, 0xf},

    {CORE2, 0x10, 0x10, ANY_UMASK, 0x1},
    {CORE2, 0x11, 0x13, ANY_UMASK, 0x2},
    {CORE2, 0x14, 0x18, ANY_UMASK, 0x1},
    {CORE2, 0x19, 0x19, ANY_UMASK, 0x2},
    {CORE2, 0xa1, 0xa1, ANY_UMASK, 0x1},
    {CORE2, 0xc9, 0xcb, ANY_UMASK, 0x1},
    {NEHALEM, 0x40, 0x4e, ANY_UMASK, 0x3},
    {NEHALEM | WESTMERE, 0x51, 0x51, ANY_UMASK, 0x3},
    {NEHALEM | WESTMERE, 0x63, 0x63, ANY_UMASK, 0x3},
    {WESTMERE, 0x60, 0x60, ANY_UMASK, 0x1},
    {WESTMERE, 0xb3, 0xb3, ANY_UMASK, 0x1},

    {SANDY, 0x48, 0x48, ANY_UMASK, 0x4},
    {IVY | HASWELL | BROADWELL | LION, 0x48, 0x48, 0x01, 0x4},
    {SANDY, 0xa3, 0xa3, 0x02, 0x4},
    {SANDY, 0xa3, 0xa3, 0x06, 0x4},
    {IVY | HASWELL | BROADWELL | LION, 0xa3, 0xa3, 0x08, 0x4},
    {IVY | HASWELL | BROADWELL | LION, 0xa3, 0xa3, 0x0c, 0x4},
    {SANDY | IVY | HASWELL | BROADWELL | SKYLAKE, 0xc0, 0xc0, 0x01, 0x2},
    {SANDY | IVY | HASWELL, 0xcd, 0xcd, ANY_UMASK, 0x8},
    {SANDY | IVY | HASWELL | BROADWELL | ICELAKE, 0xa3, 0xa3, ANY_UMASK, 0xf},
    {IVY, 0x79, 0x9c, ANY_UMASK, 0xf},
    {SANDY | IVY | HASWELL | BROADWELL | SKYLAKE, 0xc6, 0xd3, ANY_UMASK, 0xf},

    {ICELAKE, 0x03, 0x0a, ANY_UMASK, 0xf},
    {ICELAKE, 0x1f, 0x32, ANY_UMASK, 0xf},
    {ICELAKE, 0x48, 0x56, ANY_UMASK, 0xf},
    {ICELAKE, 0x60, 0x8b, ANY_UMASK, 0xf},
    {ICELAKE, 0xa8, 0xb0, ANY_UMASK, 0xf},
    {ICELAKE, 0xb7, 0xbd, ANY_UMASK, 0xf},
    {ICELAKE, 0xd0, 0xf4, ANY_UMASK, 0xf},

    {GOLDEN, 0x01, 0x8f, ANY_UMASK, 0xf},
    {GOLDEN, 0xa3, 0xa3, ANY_UMASK, 0xf},
    {GOLDEN | LION, 0xa4, 0xa4, 0x04, 0x1},
    {GOLDEN | LION, 0xa4, 0xa4, 0x08, 0x1},
    {GOLDEN, 0xcd, 0xcd, 0x01, 0xfe},
    {GOLDEN, 0xcd, 0xce, ANY_UMASK, 0x1},
    {GOLDEN | LION, 0xd0, 0xdf, ANY_UMASK, 0xf},
    {LION, 0x20, 0x20, ANY_UMASK, 0xf},
    {LION, 0x2a, 0x2b, ANY_UMASK, 0xf},
    {LION, 0x75, 0x75, 0x01, 0x4},
    {LION, 0xa4, 0xa4, 0x10, 0x8},
    {LION, 0xb1, 0xb1, 0x01, 0x8},
    {LION, 0xcd, 0xcd, 0x01, 0x3fc},
    {LION, 0xcd, 0xcd, 0x02, 0x3},

    {BULLDOZER, 0x000, 0x000, ANY_UMASK, 0x08},
    {BULLDOZER, 0x003, 0x004, ANY_UMASK, 0x08},
    {BULLDOZER, 0x00b, 0x00d, ANY_UMASK, 0x08},
    {BULLDOZER, 0x000, 0x01f, ANY_UMASK, 0x38},
    {BULLDOZER, 0x023, 0x023, ANY_UMASK, 0x07},
    {BULLDOZER, 0x02d, 0x02d, ANY_UMASK, 0x08},
    {BULLDOZER, 0x02e, 0x02e, ANY_UMASK, 0x09},
    {BULLDOZER, 0x031, 0x031, ANY_UMASK, 0x07},
    {BULLDOZER, 0x043, 0x046, ANY_UMASK, 0x07},
    {BULLDOZER, 0x08f, 0x08f, ANY_UMASK, 0x01},
    {BULLDOZER, 0x054, 0x09f, ANY_UMASK, 0x07},
    {BULLDOZER, 0x0d0, 0x0da, ANY_UMASK, 0x07},
    {BULLDOZER, 0x187, 0x188, ANY_UMASK, 0x01},
    {BULLDOZER, 0x160, 0x19f, ANY_UMASK, 0x07},
    {BULLDOZER, 0x1c0, 0x1c0, ANY_UMASK, 0x38},
    {BULLDOZER, 0x1d6, 0x1d8, ANY_UMASK, 0x3f},
    {BULLDOZER, 0x1d0, 0x1df, ANY_UMASK, 0x07},
};

static uint64_t general_slots(enum core core, uint64_t number, uint64_t umask)
{
    for (const struct constraint *row = constraints; row < constraints + COUNT(constraints); row++)
        if ((row->cores & core) && number >= row->first && number <= row->last &&
            (row->umask == ANY_UMASK || row->umask == umask))
            return row->slots;
    return EVENT_GENERAL_SLOTS;
}

uint64_t x86_extra_register(uint64_t select)
{
    switch (select & SELECT_CODE) {
    case 0x01b7:
    case 0x012a:
        return MSR_OFFCORE_RSP_0;
    case 0x01bb:
    case 0x02b7:
    case 0x012b:
        return MSR_OFFCORE_RSP_1;
    case 0x01cd:
    case 0x100b:
    case 0x05d0:
        return MSR_LOAD_LATENCY;
    case 0x01c6:
    case 0x40ad:
    case 0x04c2:
        return MSR_FRONTEND;
    default:
        return 0;
    }
}

/* Each offcore register has an event of its own, and either will do. */
static void place_offcore(enum core core, struct event *event)
{
    uint64_t code = event->select & SELECT_CODE, other = 0;
    if (x86_extra_register(code) == MSR_OFFCORE_RSP_1)
        event->extra_register = MSR_OFFCORE_RSP_1;
    else if (code == 0x012a)
        other = 0x012b;
    else if (code == 0x01b7 && !(core & (NEHALEM | OTHER_INTEL)))
        other = core & ATOM ? 0x02b7 : 0x01bb;
    /* On Atom, bit 38 (outstanding requests) exists in the first register alone. */
    if (other && !(core & ATOM && (event->extra_value >> 38 & 1))) {
        event->other_select = (event->select & ~SELECT_CODE) | other;
        event->other_register = MSR_OFFCORE_RSP_1;
    }
}

static void check_intel(const struct abi_cpu *cpu, struct event *event)
{
    uint64_t extra = event->extra_register;
    if (extra && extra != MSR_OFFCORE_RSP_0 && extra != MSR_OFFCORE_RSP_1 &&
        extra != MSR_LOAD_LATENCY && extra != MSR_FRONTEND)
        event_refuse(event, "it needs MSR %#" PRIx64 ", which baremeter does not program", extra);
    event->needs_records |= extra == MSR_LOAD_LATENCY;
    uint32_t version = cpu->pmu.version; /* 0 for a CPU that is not here */
    if (version && version < 3 && (event->select & SELECT_ANY_THREAD))
        event_refuse(event, "counting for both threads needs PMU version 3, and this is %u",
                     version);
    if (version && version < 5 && (event->select & (SELECT_UMASK2 | SELECT_EQUAL)))
        event_refuse(event, "PMU version %u has no second unit mask and no eq", version);
}

static uint64_t intel_slots(enum core core, struct event *event)
{
    /* Event 0 with unit mask n + 1 stands for fixed counter n. */
    uint64_t number = event->select & SELECT_EVENT, umask = (event->select & SELECT_UMASK) >> 8;
    if (number == 0 && umask > 0 && core != NO_CPU) {
        const bool metric = umask >= FIRST_METRIC && umask < FIRST_METRIC + EVENT_METRICS;
        if (umask > FIXED_COUNT && !metric)
            event_refuse(event, "event 0 with that unit mask stands for no counter");
        else if (event->select & ~SELECT_CODE)
            event_refuse(event, "a fixed counter takes no c, i, e or t");
        if (metric)
            return EVENT_SLOT(ABI_SLOT_METRIC + umask - FIRST_METRIC);
        return umask > FIXED_COUNT ? 0 : FIXED(umask - 1);
    }
    if (event->select & SELECT_IN_TX_CP)
        return EVENT_SLOT(2);
    uint64_t fixed = event->select == 0x00c0 ? FIXED(0) : event->select == 0x003c ? FIXED(1) : 0;
    return general_slots(core, number, umask) | fixed;
}

/* The events of the SDM's architectural table, with any counter mask, and fixed counters 0 to 2. */
static bool is_architectural(uint64_t select)
{
    static const uint64_t codes[] = {0x003c, 0x00c0, 0x013c, 0x4f2e, 0x412e,
                                     0x00c4, 0x00c5, 0x0100, 0x0200, 0x0300};
    for (size_t i = 0; i < COUNT(codes); i++)
        if ((select & ~(SELECT_CMASK | SELECT_INVERT | SELECT_EDGE)) == codes[i])
            return true;
    return false;
}

static void place_intel(const struct abi_cpu *cpu, enum core core, struct event *event)
{
    check_intel(cpu, event);
    event->any_core = cpu->core_type && !event->one_core_type && is_architectural(event->select);
    if (event->extra_register == MSR_OFFCORE_RSP_0)
        place_offcore(core, event);
    if (!event->slots)
        event->slots = intel_slots(core, event);
}

static void place_amd(enum core core, struct event *event)
{
    uint64_t number = (event->select & SELECT_AMD_EVENT) >> 24 | (event->select & SELECT_EVENT);
    if (!event->slots)
        event->slots = general_slots(core, number, ANY_UMASK);
    if (event->extra_register)
        event_refuse(event, "MSR %#" PRIx64 " is Intel's alone", event->extra_register);

    /* It can add more than 15 a cycle, and then needs the next counter for the upper bits. */
    event->wide = (core & ZEN) && number == AMD_FLOPS;
    if (event->wide)
        event->slots &= EVEN_SLOTS;

    bool northbridge = (core & OLD_AMD) && (number & 0xe0) == 0xe0;
    event->node_wide = northbridge;
    if (northbridge && core != K8)
        event_refuse(event, "on this family it needs the northbridge's own counters");
}

void x86_place(const struct abi_cpu *cpu, struct event *event)
{
    enum core core = x86_core(cpu);
    if (!(event->flags & EVENT_BOTH_RINGS))
        event_refuse(event, "x86 has no hypervisor ring to count in");
    event->flags &= ~ABI_COUNT_HYPERVISOR;
    event->simulated =
        cpu->pmu.source == ABI_SOURCE_EMULATED && x86_is_simulated(core, event->select);
    if (core & AMD)
        place_amd(core, event);
    else
        place_intel(cpu, core, event);
}

/* The TSC's rate. No one reference can be counted on, so each is tried in turn. */
#include "drivers/acpi.h"
#include "kernel/clock.h"
#include "kernel/facts.h"
#include "kernel/memory/frames.h"
#include "x86.h"

#define PM_TIMER_HZ 3579545
#define PIT_HZ      1193182
#define GUESSED_HZ  UINT64_C(2000000000)

#define FADT_PM_TIMER 76 /* offsets in ACPI's tables */
#define HPET_ADDRESS  44

#define HPET_PERIOD_FS (0x04 / 4)
#define HPET_CONFIG    (0x10 / 4)
#define HPET_COUNTER   (0xf0 / 4)
#define FS_PER_S       UINT64_C(1000000000000000)

#define PIT_CHANNEL2 0x42
#define PIT_COMMAND  0x43
#define PIT_GATE     0x61

/* The window lasts this many reads, which bounds the error; but less than one turn of the PIT. */
#define WINDOW_READS 20000
#define WINDOW_TICKS BIT(25)
#define EDGE_POLLS   1000
#define EDGE_TRIES   8

struct edge {
    uint64_t tick, doubt;
    uint32_t count;
};

/* Notes when the counter changes. The best of several tries sheds SMIs and a host's preemption. */
static struct edge find_edge(uint32_t (*read)(void))
{
    struct edge best = {.doubt = NEVER};
    for (int try = 0; try < EDGE_TRIES; try++) {
        uint64_t before = clock_ticks();
        const uint32_t old = read();
        for (int polls = 0; polls < EDGE_POLLS; polls++) {
            const uint64_t between = clock_ticks();
            const uint32_t count = read();
            const uint64_t doubt = clock_ticks() - before;
            if (count != old && doubt < best.doubt)
                best = (struct edge){before + doubt / 2, doubt, count};
            if (count != old)
                break;
            before = between;
        }
    }
    return best;
}

static void wait_until(uint64_t tick)
{
    /* Not PAUSE, and seldom RDTSC: each takes an emulator a thousand times longer than a NOP. */
    while (clock_ticks() < tick)
        for (int turn = 0; turn < 32; turn++)
            __asm__ volatile(".rept 62; nop; .endr");
}

struct rate tsc_compare(uint32_t (*read)(void), uint32_t mask)
{
    const struct edge first = find_edge(read);
    if (first.doubt == NEVER)
        return (struct rate){0};
    wait_until(first.tick + min(first.doubt * WINDOW_READS, WINDOW_TICKS));
    const struct edge last = find_edge(read);
    if (last.doubt == NEVER)
        return (struct rate){0};
    return (struct rate){last.tick - first.tick, (last.count - first.count) & mask};
}

static uint64_t calibrate(uint32_t (*read)(void), uint32_t mask, uint64_t reference_hz)
{
    const struct rate rate = tsc_compare(read, mask);
    return rate.counts ? clock_scale(rate.ticks, reference_hz, rate.counts) : 0;
}

/* A hypervisor may pass these leaves on, and run the TSC at another rate. */
static uint64_t from_crystal(void)
{
    const struct cpuid leaf = cpuid(0x15, 0);
    return leaf.eax && !under_hypervisor() ? (uint64_t)leaf.ecx * leaf.ebx / leaf.eax : 0;
}

static uint64_t from_base_clock(void)
{
    return field(cpuid(0x16, 0).eax, 15, 0) * UINT64_C(1000000);
}

static uint16_t pm_timer_port;

static uint32_t read_pm_timer(void)
{
    return port_in32(pm_timer_port);
}

static uint64_t from_pm_timer(void)
{
    pm_timer_port = (uint16_t)acpi_field(acpi_table("FACP"), FADT_PM_TIMER, 4);
    return pm_timer_port ? calibrate(read_pm_timer, (uint32_t)low_bits(24), PM_TIMER_HZ) : 0;
}

static volatile uint32_t *hpet;

static uint32_t read_hpet(void)
{
    return hpet[HPET_COUNTER];
}

static uint64_t from_hpet(void)
{
    const uint64_t address = acpi_field(acpi_table("HPET"), HPET_ADDRESS, 8);
    if (!address)
        return 0;
    hpet = memory_map(address, KIB, MAP_DEVICE);
    const uint32_t period_fs = hpet[HPET_PERIOD_FS];
    if (!period_fs || period_fs > 100000000) /* the specification's limit */
        return 0;
    hpet[HPET_CONFIG] |= 1;
    return calibrate(read_hpet, UINT32_MAX, FS_PER_S / period_fs);
}

static uint32_t read_pit(void)
{
    port_out8(PIT_COMMAND, 0x80); /* latch channel 2 */
    const uint32_t low = port_in8(PIT_CHANNEL2);
    return ~(low | (uint32_t)port_in8(PIT_CHANNEL2) << 8);
}

static uint64_t from_pit(void)
{
    port_out8(PIT_GATE, (uint8_t)((port_in8(PIT_GATE) & 0x0c) | 1)); /* gate on, speaker off */
    port_out8(PIT_COMMAND, 0xb4); /* channel 2 counts down from 65536, again and again */
    port_out8(PIT_CHANNEL2, 0);
    port_out8(PIT_CHANNEL2, 0);
    return calibrate(read_pit, UINT16_MAX, PIT_HZ);
}

static const struct source {
    const char *name;
    uint64_t (*measure)(void);
} sources[] = {
    {"cpuid-crystal", from_crystal},
    {"acpi-pm-timer", from_pm_timer},
    {"hpet", from_hpet},
    {"pit", from_pit},
    {"cpuid-base-clock", from_base_clock},
};

static const struct source *chosen;

void tsc_init(void)
{
    for (size_t i = 0; i < COUNT(sources) && !clock_hz; i++) {
        chosen = &sources[i];
        clock_hz = chosen->measure();
    }
    machine_fact("tick_source", "%s", clock_hz ? chosen->name : "guessed");
    machine_fact("tick_invariant", cpuid(0x80000007, 0).edx & BIT(8) ? "yes" : "no");
    clock_hz = clock_hz ?: GUESSED_HZ;
}

const char *arch_tick_rate(uint64_t n, uint64_t *hz)
{
    if (n >= COUNT(sources))
        return NULL;
    if (&sources[n] != chosen)
        *hz = sources[n].measure();
    return sources[n].name;
}

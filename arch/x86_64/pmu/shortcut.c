/* Hands a counter and its ring to shortcut_nmi.S, and takes them back. */
#include "apic.h"
#include "kernel/cpu.h"
#include "kernel/endpoint.h"
#include "kernel/task.h"
#include "pmu.h"

#define WINDOW_STEP (4 * PAGE_BYTES)
#define FRAME_BYTES 16

void nmi_shortcut(void), nmi_shortcut_stacks(void);
void nmi_shortcut_gated(void), nmi_shortcut_gated_stacks(void);

_Static_assert(offsetof(struct shortcut, periods) == SHORTCUT_PERIODS &&
                   offsetof(struct shortcut, window.shift) == SHORTCUT_WINDOW_SHIFT &&
                   offsetof(struct abi_stack_sample, top) == RECORD_TOP &&
                   offsetof(struct abi_stack_sample, callers) ==
                       RECORD_TOP + 8 * RECORD_TOP_WORDS &&
                   sizeof(struct abi_stack_sample) == RECORD_BYTES && ABI_MAX_FRAMES == 128 &&
                   sizeof(struct shortcut) == SHORTCUT_HANDLER,
               "shortcut_nmi.S knows these offsets");

static struct counter *only_sampler(struct cpu *cpu)
{
    return &cpu->counters.slot[__builtin_ctzll(cpu->counters.sampling)];
}

/* Records that can be put with no wrap, and no need to wake the monitor. */
static uint64_t quiet_records(const struct ring *ring)
{
    const uint64_t outstanding = ring->head - ring->shared->tail;
    const uint64_t most = min(max(ring->shared->wake, 1) - 1, ring->capacity);
    return min(most - min(most, outstanding), ring->capacity - ring->head % ring->capacity);
}

static bool maps_with(uint64_t page, uint64_t shift)
{
    const void *const alias = space_peek(&job.space, page, MAP_READ);
    return alias && (uint64_t)alias == page + shift;
}

/* Each sample that misses the window grows it a step, so it soon holds all that the task uses. */
static struct stack_window widened(struct stack_window old, uint64_t sp)
{
    const void *const at_sp = space_peek(&job.space, sp, MAP_READ);
    if (!at_sp)
        return old;
    const uint64_t shift = (uint64_t)at_sp - sp;
    uint64_t low = old.low, high = old.last + FRAME_BYTES;
    if (!old.span || shift != old.shift || sp + WINDOW_STEP < low || sp > high + WINDOW_STEP)
        low = high = align_down(sp, PAGE_BYTES);
    for (const uint64_t end = high + WINDOW_STEP; high != end && maps_with(high, shift);)
        high += PAGE_BYTES;
    for (const uint64_t end = low - WINDOW_STEP; low != end && maps_with(low - PAGE_BYTES, shift);)
        low -= PAGE_BYTES;
    const uint64_t span = high == low ? 0 : high - low - ABI_TOP_WORDS * sizeof(uint64_t) + 1;
    return (struct stack_window){low, span, high - FRAME_BYTES, shift};
}

void arch_shortcut_begin(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (!set->sampling || set->sampling & (set->sampling - 1) || pmu->merged || job.privileged ||
        set->active & BIT(ABI_SLOT_TIMER))
        return;
    /* Without a global control, one write stops only one counter. */
    if (set->in_handler && !pmu->control_msr && set->loaded != set->sampling)
        return;
    const struct counter *const counter = only_sampler(cpu);
    const struct ring *const ring = counter->ring;
    /* The head is published late, so the reader must be one that waits for the job to park. */
    if (!ring || !ring->parks)
        return;

    const uint64_t next = (uint64_t)ring_next(ring);
    const uint32_t slot = counter->config.slot;
    const uint64_t shut = pmu->control_msr ? pmu->kept_control : pmu->select[slot];
    struct shortcut *const shortcut = &cpu->arch.shortcut;
    /* From the last NMI's frame, which ends with RSP and SS. */
    const uint64_t latest_sp = *(uint64_t *)&cpu->arch.stacks[STACK_NMI][TRAP_STACK_BYTES - 16];
    *shortcut = (struct shortcut){
        .first = next,
        .cursor = next,
        .limit = next + quiet_records(ring) * ring->record_bytes,
        .name = cpu->current->name.tag,
        .least = counter->least,
        .spread = counter->spread,
        .latest = counter->least / 2,
        .seed = random_next(&set->seed) | 1,
        .reader = counter->config.reader,
        .counter_msr = pmu->counter_msr[slot],
        .counter_high = counter->mask >> 32,
        .clear_msr = pmu->clear_msr,
        .clear_bits = set->sampling,
        .lvt = apic_window ? &apic_window[APIC_LVT_PERF / 4] : NULL,
        .gate_msr = pmu->control_msr ? pmu->control_msr : pmu->select_msr[slot],
        .gate_shut = shut,
        .gate_open = shut | (pmu->control_msr ? set->loaded : SELECT_EN),
        .window = ring->stacks ? widened(shortcut->window, latest_sp) : (struct stack_window){0},
    };
    static void (*const handlers[2][2])(void) = {{nmi_shortcut, nmi_shortcut_stacks},
                                                 {nmi_shortcut_gated, nmi_shortcut_gated_stacks}};
    STORE(cpu->arch.nmi_handler, handlers[set->in_handler][ring->stacks]);
}

void arch_shortcut_end(struct cpu *cpu)
{
    struct shortcut *const shortcut = &cpu->arch.shortcut;
    if (SWAP(cpu->arch.nmi_handler, nmi_entry) == nmi_entry || shortcut->cursor == shortcut->first)
        return;
    struct counter *const counter = only_sampler(cpu);
    const uint64_t taken = (shortcut->cursor - shortcut->first) / counter->ring->record_bytes;
    counter->ring->shared->head = counter->ring->head += taken;
    counter->overflows += taken;

    /*
     * Each reload only took its period off the hardware's value. So the count at which the
     * hardware next reads 0 is known; state it from a point before any value that it can hold.
     */
    const uint64_t before = BIT(31);
    counter->total += (-counter->last & counter->mask) + shortcut->periods - before;
    counter->last = -before & counter->mask;
}

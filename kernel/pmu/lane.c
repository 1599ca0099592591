#include "kernel/pmu/lane.h"

#include "kernel/cpu.h"
#include "kernel/pmu/endpoint.h"
#include "kernel/pmu/unwind.h"
#include "kernel/task.h"

#define LONGEST_PERIOD BIT(31)

_Static_assert(offsetof(struct lane, taken) == LANE_TAKEN && sizeof(struct lane) == LANE_BYTES &&
                   offsetof(struct abi_record, callers) == RECORD_CALLERS &&
                   sizeof(struct abi_record) == RECORD_REST && ABI_MOST_CALLERS == MOST_CALLERS,
               "the assembly knows these offsets");

/* The head is published late, so the reader must be one that waits for the job to park. */
static bool lend(const struct counter *counter, const struct thread *thread, struct lane *lane)
{
    const struct ring *const ring = counter->ring;
    const struct unwind_cache *const cache = ring && ring->stacks ? unwind_cache(ring->cpu) : NULL;
    if (!ring || !ring->parks || (ring->stacks && !(ring->stream && cache)) ||
        counter->config.flags & ABI_COUNT_DETAILS ||
        counter->least + counter->spread > LONGEST_PERIOD)
        return false;
    /* The long path writes the record that wraps the ring, wakes the monitor, or names the thread.
     */
    const uint64_t next = (uint64_t)ring_next(ring), wake = min(ring->shared->wake, ring->capacity);
    const uint64_t before_wake = wake - min(wake, ring_outstanding(ring) + (ring->stream ? 2 : 1));
    const uint64_t quiet =
        ring->stream ? before_wake : min(before_wake, -ring->head & (ring->capacity - 1));
    *lane = (struct lane){
        .cache = cache,
        .first = next,
        .cursor = next,
        .limit = next + (ring_knows(ring, thread) ? quiet * ring->record_bytes : 0),
        .tag = ring->stream ? sizeof(struct abi_record) / 8 : thread->name.tag,
        .least = counter->least,
        .spread = counter->spread,
        .latest = counter->least / 2,
        .reader = counter->config.reader,
    };
    return true;
}

uint32_t lanes_lend(struct cpu *cpu, struct lane lanes[MOST_LANES])
{
    const struct counters *const set = &cpu->counters;
    /* Slots from the metrics' on are not the hardware's own, and the timer writes rings too. */
    if (job.privileged || set->active >> ABI_SLOT_METRIC || !cpu->current)
        return 0;
    uint32_t count = 0;
    FOR_EACH_BIT (slot, set->sampling) {
        if (count == MOST_LANES || !lend(&set->slot[slot], cpu->current, &lanes[count]))
            return 0;
        for (uint32_t other = 0; other < count; other++)
            if (lanes[other].first == lanes[count].first)
                return 0;
        count++;
    }
    return count;
}

void lanes_reclaim(struct cpu *cpu, const struct lane lanes[MOST_LANES])
{
    FOR_EACH_BIT (slot, cpu->counters.sampling) {
        const struct lane *const lane = lanes++;
        struct counter *const counter = &cpu->counters.slot[slot];
        if (lane->cursor == lane->first)
            continue;
        counter->overflows +=
            lane->taken ?: (lane->cursor - lane->first) / sizeof(struct abi_record);
        ring_commit(counter->ring, lane->cursor - lane->first);
        /*
         * Each reload only took its period off the hardware's value. So the count at which the
         * hardware next reads 0 is known; state it from a point before any value that it can hold.
         */
        counter->total += (-counter->last & counter->mask) + lane->periods - LONGEST_PERIOD;
        counter->last = -LONGEST_PERIOD & counter->mask;
    }
}

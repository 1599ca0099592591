/* Intel's PEBS, formats 2 to 6. Intel SDM vol. 3B, "Processor Event Based Sampling". */
#include "details.h"
#include "kernel/memory/frames.h"
#include "kernel/syscall.h"

#define MSR_PEBS_DATA_CFG 0x3f2u
#define MSR_LOAD_LATENCY  0x3f6u
#define MSR_DS_AREA       0x600u

#define MISC_NO_PEBS        BIT(12)
#define CAPABILITY_BASELINE BIT(14) /* every counter writes records, with the groups asked for */
#define DATA_MEMORY         1u

#define FORMAT_ADAPTIVE  4
#define BUFFERED_RECORDS 32

/* The CPU uses the kernel's addresses, which every task's page tables have too. */
struct debug_store {
    uint64_t branch_trace[4];
    uint64_t *base, *index, *most, *threshold;
    uint64_t reset[48], unused[8];
    uint64_t buffer[25 * (BUFFERED_RECORDS + 8)]; /* more may come during skid */
};

static uint64_t *reset_of(const struct x86_pebs *pebs, uint64_t slot)
{
    return &pebs->store->reset[slot >= ABI_SLOT_FIXED && pebs->format < 5 ? slot - 24 : slot];
}

/*
 * The CPU repeats a period until the buffer is drained. A wide spread would then skew the count,
 * and a small factor would keep step with a loop. The record is of the event after the overflow.
 */
static void draw_period(struct cpu *cpu, const struct counter *counter)
{
    uint64_t period = counter_next_period(&cpu->counters, counter);
    if (counter->config.flags & ABI_COUNT_BUFFERED && counter->spread)
        for (period = (period + 15 * counter->config.period) / 16 - 2;
             !(period % 2 && period % 3 && period % 5 && period % 7);)
            period++;
    *reset_of(&cpu->arch.pmu.pebs, counter->config.slot) = (1 - period) & counter->mask;
}

static int64_t check(const struct cpu *cpu, const struct abi_counter *config, uint64_t others)
{
    const struct x86_pebs *const pebs = &cpu->arch.pmu.pebs;
    if (!pebs->baseline && config->slot >= 4)
        return refuse(EINVAL, "only counters 0 to 3 of this CPU give precise samples");
    if (!pebs->baseline && pebs->format >= FORMAT_ADAPTIVE && config->flags & ABI_COUNT_ADDRESSES)
        return refuse(EOPNOTSUPP, "the precise samples of this CPU have no data addresses");
    if (others && pebs->format == 2)
        return refuse(EBUSY, "before Skylake the samples of two precise events look alike");
    return 0;
}

static void program(struct cpu *cpu, struct counter *counter)
{
    struct x86_pebs *const pebs = &cpu->arch.pmu.pebs;
    const size_t records = counter->config.flags & ABI_COUNT_BUFFERED ? BUFFERED_RECORDS : 1;
    pebs->store->threshold = pebs->store->base + records * pebs->record_words;
    draw_period(cpu, counter);
}

static void run(const struct cpu *cpu, bool on)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    uint64_t enable = on ? pmu->precise_slots : 0;
    FOR_EACH_BIT (slot, pmu->pebs.format < FORMAT_ADAPTIVE ? enable : 0)
        if (cpu->counters.slot[slot].config.extra_register == MSR_LOAD_LATENCY)
            enable |= BIT(32 + slot);
    msr_write(MSR_PEBS_ENABLE, enable);
}

/* Takes the records of every precise counter, and not only of the one that asks. */
static void sample(struct cpu *cpu, struct counter *asker, const struct registers *interrupted)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    struct debug_store *const store = pmu->pebs.store;
    const bool adaptive = pmu->pebs.format >= FORMAT_ADAPTIVE;
    for (const uint64_t *record = store->base; record < store->index;
         record += pmu->pebs.record_words) {
        /* Format 2 has the whole status there, which may even be 0. */
        const uint64_t slots = pmu->pebs.format == 2 ? UINT64_MAX : record[adaptive ? 2 : 18];
        FOR_EACH_BIT (slot, slots & pmu->precise_slots) {
            struct counter *const counter = &cpu->counters.slot[slot];
            const uint64_t sign = counter->mask / 2 + 1;
            counter->total += 1 - ((counter->last ^ sign) - sign); /* up to its overflow, and one */
            counter->last = *reset_of(&pmu->pebs, slot);
            details_put(counter, interrupted, record[adaptive ? 1 : 22], ABI_DATA_PEBS,
                        &record[adaptive ? 4 : 19]);
        }
    }
    store->index = store->base;
    draw_period(cpu, asker);
}

static const struct precise_unit pebs_unit = {check, program, run, sample};

void pebs_probe(struct cpu *cpu, uint64_t capabilities)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    const uint32_t format = field(capabilities, 11, 8);
    const bool baseline = format >= FORMAT_ADAPTIVE && capabilities & CAPABILITY_BASELINE;
    uint64_t misc, frame;
    pmu->precise_lack = "PEBS of format 2 to 6, which precise samples need";
    if (!(cpuid(1, 0).edx & BIT(21)) || !arch_register_write(MSR_PEBS_ENABLE, 0) ||
        !pmu_probe_msr(MSR_MISC_ENABLE, &misc) || misc & MISC_NO_PEBS || format < 2 || format > 6 ||
        !pmu->clear_msr || (baseline && !arch_register_write(MSR_PEBS_DATA_CFG, DATA_MEMORY)) ||
        !(frame = memory_take(align_up(sizeof(struct debug_store), PAGE_BYTES), PAGE_BYTES)))
        return;
    struct debug_store *const store = memset(physical(frame), 0, sizeof *store);
    const uint32_t words = format < FORMAT_ADAPTIVE ? 22 + format : baseline ? 8 : 4;
    store->base = store->index = store->buffer;
    store->most = store->threshold = store->buffer + COUNT(store->buffer) / words * words;
    pmu->pebs = (struct x86_pebs){store, format, words, baseline};
    if (arch_register_write(MSR_DS_AREA, (uint64_t)store)) {
        pmu->precise = &pebs_unit;
        pmu->detail_status |= STATUS_PEBS_BUFFER;
    }
}

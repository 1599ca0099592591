/*
 * AMD's IBS of ops: APM vol. 2, "Instruction-Based Sampling". It runs beside the counter whose
 * event it samples, which then only counts.
 */
#include "apic.h"
#include "details.h"
#include "kernel/syscall.h"

#define MSR_IBS_FETCH_CTL 0xc0011030u
#define MSR_IBS_OP_CTL    0xc0011033u
#define MSR_IBS_OP_RIP    0xc0011034u
#define MSR_IBS_OP_DATA   0xc0011035u /* then DATA2, DATA3 and the linear address */
#define MSR_IBS_CONTROL   0xc001103au

#define OP_ENABLE        BIT(17)
#define OP_VALID         BIT(18)
#define OP_COUNTS_OPS    BIT(19)
#define DATA_RIP_INVALID BIT(38)
#define CONTROL_HAS_LVT  BIT(8)

/* Ops are sampled, and their count is 27 bits that can be read and written. Every Zen has these. */
#define NEEDED_FEATURES 0xddu

#define APIC_EXTENDED_LVT(n) (0x500u + 16 * (n))
#define EVENT_OPS            0xc1
#define LONGEST_PERIOD       (BIT(27) / 3 * 2 - 1) /* with jitter, it fits the count */

static int64_t check(const struct cpu *cpu, const struct abi_counter *config, uint64_t others)
{
    (void)cpu;
    if (others)
        return refuse(EBUSY, "IBS takes the precise samples of one event at a time");
    return config->period <= LONGEST_PERIOD
               ? 0
               : refuse(ERANGE, "IBS takes a period of %lu or less", LONGEST_PERIOD);
}

/* The period's low four bits are lost, and its high seven stay where they are. */
static void draw_period(struct cpu *cpu, struct counter *counter)
{
    const uint64_t period = counter_next_period(&cpu->counters, counter) + 8;
    msr_write(MSR_IBS_OP_CTL, field(period, 19, 4) | field(period, 26, 20) << 20 |
                                  (counter->config.select == EVENT_OPS ? OP_COUNTS_OPS : 0));
}

/* Each time, since firmware may have had the APIC meanwhile. */
static void program(struct cpu *cpu, struct counter *counter)
{
    apic_write(APIC_EXTENDED_LVT(field(msr_read(MSR_IBS_CONTROL), 3, 0)), APIC_NMI);
    draw_period(cpu, counter);
}

static void run(const struct cpu *cpu, bool on)
{
    (void)cpu;
    msr_write(MSR_IBS_OP_CTL, (msr_read(MSR_IBS_OP_CTL) & ~OP_ENABLE) | (on ? OP_ENABLE : 0));
}

static void sample(struct cpu *cpu, struct counter *counter, const struct registers *interrupted)
{
    if (!(msr_read(MSR_IBS_OP_CTL) & OP_VALID))
        return;
    uint64_t data[4];
    for (uint32_t i = 0; i < (counter->config.flags & ABI_COUNT_ADDRESSES ? COUNT(data) : 1); i++)
        data[i] = msr_read(MSR_IBS_OP_DATA + i);
    /* IBS has no filter of rings. */
    const uint64_t ip = msr_read(MSR_IBS_OP_RIP);
    const uint32_t ring = ip >= USER_END || job.privileged ? ABI_COUNT_KERNEL : ABI_COUNT_USER;
    if (!(data[0] & DATA_RIP_INVALID) && counter->config.flags & ring)
        details_put(counter, interrupted, ip, ABI_DATA_IBS, data + 1);
    draw_period(cpu, counter);
}

static const struct precise_unit ibs_unit = {check, program, run, sample};

void ibs_probe(struct cpu *cpu)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    uint64_t control;
    pmu->precise_lack = "IBS, which precise samples need; the firmware may have a switch for it";
    if (cpu->info.family < 0x17 || !(cpuid(0x80000001, 0).ecx & BIT(10)) ||
        ~cpuid(0x8000001b, 0).eax & NEEDED_FEATURES || !arch_register_write(MSR_IBS_OP_CTL, 0))
        return;
    arch_register_write(MSR_IBS_FETCH_CTL, 0);
    pmu->precise_lack = "interrupt for IBS: the firmware has assigned it no entry of the APIC";
    if (pmu_probe_msr(MSR_IBS_CONTROL, &control) && control & CONTROL_HAS_LVT)
        pmu->precise = &ibs_unit;
}

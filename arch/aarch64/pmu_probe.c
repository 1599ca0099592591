/* Finds out what this CPU's PMU has, and where its interrupt goes. */
#include "boot/devicetree.h"
#include "gic.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"
#include "pmu.h"

#define VERSION_OWN 0xf /* the maker's own design */

/* Linux's Documentation/devicetree/bindings/arm/pmu.yaml. Many other devices are named "pmu". */
#define PMU_KINDS                                                                                  \
    "arm,armv8-pmuv3 arm,cortex-*-pmu arm,neoverse-*-pmu apm,potenza-pmu brcm,vulcan-pmu "         \
    "cavium,thunder-pmu nvidia,carmel-pmu nvidia,denver-pmu"

/* A core with a cache must have events for it. QEMU has only 0x00, 0x08, 0x11 and three stalls. */
#define QEMU_EVENTS (BIT(0x00) | BIT(0x08) | BIT(0x11) | BIT(0x23) | BIT(0x24) | BIT(0x3c))

/* This CPU's place in the node's interrupt-affinity, or else in /cpus; -1 if it is not listed. */
static int place_in(int node, int own)
{
    uint32_t handle;
    int place = 0;
    if (!devicetree_cell(node, "interrupt-affinity", 0, &handle)) {
        for (int other = -1; (other = devicetree_next_cpu(other)) != own && other >= 0;)
            place++;
        return place;
    }
    for (; devicetree_cell(node, "interrupt-affinity", (uint32_t)place, &handle); place++)
        if (handle == devicetree_number(own, "phandle", 0))
            return place;
    return -1;
}

/* One private interrupt for all, or a shared one for each. Each core type may have its node. */
static uint32_t find_interrupt(const struct cpu *cpu)
{
    const int own = cpu_node(cpu->info.hardware_id);
    for (int node = -1; (node = devicetree_find(node, PMU_KINDS)) >= 0;) {
        const int place = place_in(node, own);
        const uint32_t first = gic_interrupt_of(node, 0);
        if (place >= 0 && first)
            return first < GIC_FIRST_SPI ? first : gic_interrupt_of(node, (uint32_t)place);
    }
    return 0;
}

static void name_version(struct abi_pmu *pmu)
{
    static const char *const names[] = {
        [1] = "pmuv3",   [4] = "pmuv3p1", [5] = "pmuv3p4", [6] = "pmuv3p5",
        [7] = "pmuv3p7", [8] = "pmuv3p8", [9] = "pmuv3p9",
    };
    format(pmu->name, sizeof pmu->name, "%s",
           (pmu->version < COUNT(names) ? names[pmu->version] : NULL) ?: "pmuv3");
}

static void read_abilities(struct cpu *cpu)
{
    struct abi_pmu *const pmu = &cpu->info.pmu;
    const uint64_t control = SYSREG_READ(pmcr_el0);
    const uint64_t first = SYSREG_READ(pmceid0_el0), second = SYSREG_READ(pmceid1_el0);
    machine_fact("raw.pmcr_el0", "0x%lx", control);
    machine_fact("raw.pmceid0_el0", "0x%lx", first);
    machine_fact("raw.pmceid1_el0", "0x%lx", second);

    name_version(pmu);
    cpu->arch.pmu.count = field(control, 15, 11);
    pmu->slots = low_bits(cpu->arch.pmu.count) | BIT(ABI_SLOT_FIXED);
    pmu->width_bits = pmu->version >= ABI_PMUV3P5 ? 64 : 32;
    pmu->fixed_width_bits = 64;
    pmu->common_events[0] = (uint32_t)first | second << 32;
    if (pmu->version >= ABI_PMUV3P1)
        pmu->common_events[1] = first >> 32 | second >> 32 << 32;
    pmu->source = !(pmu->common_events[0] & ~QEMU_EVENTS) ? ABI_SOURCE_EMULATED
                  : under_hypervisor()                    ? ABI_SOURCE_VIRTUAL
                                                          : ABI_SOURCE_HARDWARE;
}

static const char *probe(struct cpu *cpu)
{
    struct arm_pmu *const pmu = &cpu->arch.pmu;
    cpu->info.pmu.version = field(SYSREG_READ(id_aa64dfr0_el1), 11, 8);
    if (!cpu->info.pmu.version)
        return "the CPU reports no PMU";
    if (cpu->info.pmu.version == VERSION_OWN)
        return "the CPU's PMU is its maker's own, and no PMUv3";
    /* Firmware that hides the node may also trap the registers, so they stay untouched. */
    pmu->interrupt = find_interrupt(cpu);
    if (!pmu->interrupt)
        return "the device tree gives no interrupt for this CPU's PMU";

    read_abilities(cpu);
    if (!pmu->count)
        return "the hypervisor leaves us no event counter";
    pmu_reset(cpu);
    pmu->stalls = overflow_stalls(cpu);
    machine_fact("pmu_companion", pmu->stalls ? "yes" : "no");
    gic_enable(pmu->interrupt);
    return NULL;
}

const struct pmu_ops *arch_pmu_probe(struct cpu *cpu, const char **why_not)
{
    *why_not = probe(cpu);
    return *why_not ? NULL : &pmuv3_ops;
}

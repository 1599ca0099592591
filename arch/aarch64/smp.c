/* Starts the other CPUs, by PSCI or from a spin table, as their nodes under /cpus say. */
#include "arm.h"
#include "boot/boot.h"
#include "boot/devicetree.h"
#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"

#define ANSWER_NS (10 * NS_PER_S)
#define POLL_NS   100000

extern const char secondary_start[];

uint64_t secondary_stack; /* start.S takes it */

static uint64_t mpidr_of(int node)
{
    return devicetree_number(node, "reg", UINT64_MAX);
}

int cpu_node(uint64_t mpidr)
{
    int node = devicetree_next_cpu(-1);
    while (node >= 0 && mpidr_of(node) != mpidr)
        node = devicetree_next_cpu(node);
    return node;
}

static bool release(int node)
{
    const uint64_t entry = boot.image.start + ((uint64_t)secondary_start - IMAGE_BASE);
    if (devicetree_says(node, "enable-method", "psci"))
        return psci_cpu_on(mpidr_of(node), entry) == 0;
    const uint64_t mailbox = devicetree_number(node, "cpu-release-addr", UINT64_MAX);
    if (!devicetree_says(node, "enable-method", "spin-table") || mailbox == UINT64_MAX)
        return false;
    /* The CPU watches it with its caches off. */
    volatile uint64_t *const word = map_lasting(mailbox, sizeof *word, 0);
    *word = entry;
    clean_to_memory(word, sizeof *word);
    BARRIER("sev");
    return true;
}

static bool await_cpu(uint32_t before)
{
    for (const uint64_t end = clock_after(ANSWER_NS);
         LOAD(cpu_count) == before && clock_ticks() < end;)
        nap(POLL_NS);
    return LOAD(cpu_count) > before;
}

void arch_start_cpus(void)
{
    uint32_t listed = 1;
    bool stuck = false; /* a CPU that answers late would take the next one's place */
    const struct cpu *next = NULL;
    for (int node = -1; (node = devicetree_next_cpu(node)) >= 0;) {
        if (mpidr_of(node) == this_cpu()->info.hardware_id)
            continue;
        listed++;
        if (stuck || !(next = next ?: cpu_new()))
            continue;
        const uint32_t before = LOAD(cpu_count);
        STORE(secondary_stack, (uint64_t)next + CPU_BYTES);
        if (release(node)) {
            stuck = !await_cpu(before);
            next = NULL;
        }
        STORE(secondary_stack, 0);
    }
    identify_core_types();
    if (cpu_count < listed)
        machine_fact("cpus_not_started", "%u of %u (the limit is %u)", listed - cpu_count, listed,
                     ABI_MAX_CPUS);
}

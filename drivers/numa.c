/* ACPI 6, "System Resource Affinity Table". */
#include "drivers/numa.h"

#include "boot/boot.h"
#include "drivers/acpi.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"

#define SRAT_ENTRIES 48
#define SRAT_APIC    0
#define SRAT_MEMORY  1
#define SRAT_X2APIC  2
#define SRAT_ENABLED 1

static void place_cpu(uint64_t id, uint64_t node)
{
    FOR_EACH_CPU (cpu)
        if (cpu->info.hardware_id == id)
            boot.cpu_nodes[cpu->index] = (uint32_t)node;
}

void numa_read(void)
{
    const struct acpi_table *const srat = acpi_table("SRAT");
    bool several = false;
    for (uint64_t at = SRAT_ENTRIES, size; (size = acpi_field(srat, at + 1, 1)); at += size) {
        const uint64_t type = acpi_field(srat, at, 1);
        if (type == SRAT_APIC && acpi_field(srat, at + 4, 4) & SRAT_ENABLED)
            place_cpu(acpi_field(srat, at + 3, 1), acpi_field(srat, at + 2, 1));
        if (type == SRAT_X2APIC && acpi_field(srat, at + 12, 4) & SRAT_ENABLED)
            place_cpu(acpi_field(srat, at + 8, 4), acpi_field(srat, at + 4, 4));
        const uint64_t start = acpi_field(srat, at + 8, 8);
        const struct boot_bank bank = {{start, start + acpi_field(srat, at + 16, 8)},
                                       (uint32_t)acpi_field(srat, at + 2, 4)};
        if (type == SRAT_MEMORY && acpi_field(srat, at + 28, 4) & SRAT_ENABLED &&
            ranges_overlap(&boot.ram, start, bank.range.end) && boot.bank_count < COUNT(boot.banks))
            boot.banks[boot.bank_count++] = bank;
    }
    for (uint32_t i = 0; i < boot.bank_count; i++)
        FOR_EACH_CPU (cpu)
            several |= boot.banks[i].node != boot.cpu_nodes[cpu->index];
    if (!several) {
        boot.bank_count = 0;
        return;
    }
    FOR_EACH_CPU (cpu)
        machine_fact("node", "%u", boot.cpu_nodes[cpu->index]);
    for (const struct boot_bank *bank = boot.banks; bank < boot.banks + boot.bank_count; bank++)
        machine_fact("bank", "%u %lu", bank->node,
                     ranges_overlap(&boot.ram, bank->range.start, bank->range.end));
}

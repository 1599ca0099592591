/* What this CPU is. */
#include "arm.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"

#define MPIDR_THREADS BIT(24) /* the lowest level of affinity is the thread */

#define STATE_RAW(name) machine_fact("raw." #name, "0x%lx", SYSREG_READ(name))

static void state_facts(void)
{
    machine_fact("entry_level", "EL%u", entry_level);
    STATE_RAW(midr_el1);
    STATE_RAW(revidr_el1);
    STATE_RAW(ctr_el0);
    STATE_RAW(id_aa64pfr0_el1);
    STATE_RAW(id_aa64dfr0_el1);
    STATE_RAW(id_aa64isar0_el1);
    STATE_RAW(id_aa64mmfr0_el1);
}

void identify_cpu(void)
{
    struct abi_cpu *const info = &this_cpu()->info;
    const uint64_t midr = SYSREG_READ(midr_el1), mpidr = SYSREG_READ(mpidr_el1);
    format(info->vendor, sizeof info->vendor, ABI_VENDOR_ARM);
    info->family = field(midr, 31, 24);
    info->model = field(midr, 15, 4);
    info->stepping = field(midr, 23, 20) << 4 | field(midr, 3, 0);
    info->native_model = (uint32_t)midr;

    /* Affinity does not say which level is a package, so `core` alone tells cores apart. */
    const uint32_t affinity = field(mpidr, 39, 32) << 24 | field(mpidr, 23, 0);
    info->hardware_id = mpidr & MPIDR_AFFINITY;
    info->thread = mpidr & MPIDR_THREADS ? affinity & 0xff : 0;
    info->core = mpidr & MPIDR_THREADS ? affinity >> 8 : affinity;
    state_facts();
}

void identify_core_types(void)
{
    bool mixed = false;
    FOR_EACH_CPU (cpu)
        mixed |= cpu->info.model != cpus[0]->info.model;
    FOR_EACH_CPU (cpu)
        cpu->info.core_type = mixed ? cpu->info.model : 0;
}

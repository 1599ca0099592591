/* What this CPU is. The part numbers are those of Linux's arch/arm64/include/asm/cputype.h. */
#include "arm.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"

#define MPIDR_THREADS BIT(24) /* the lowest level of affinity is the thread */

static const struct {
    uint8_t implementer;
    uint16_t part;
    const char *name;
} names[] = {
    {0x00, 0x051, "QEMU max"},    {0x41, 0xd03, "Cortex-A53"},  {0x41, 0xd04, "Cortex-A35"},
    {0x41, 0xd05, "Cortex-A55"},  {0x41, 0xd07, "Cortex-A57"},  {0x41, 0xd08, "Cortex-A72"},
    {0x41, 0xd09, "Cortex-A73"},  {0x41, 0xd0a, "Cortex-A75"},  {0x41, 0xd0b, "Cortex-A76"},
    {0x41, 0xd0c, "Neoverse N1"}, {0x41, 0xd0d, "Cortex-A77"},  {0x41, 0xd40, "Neoverse V1"},
    {0x41, 0xd41, "Cortex-A78"},  {0x41, 0xd44, "Cortex-X1"},   {0x41, 0xd46, "Cortex-A510"},
    {0x41, 0xd47, "Cortex-A710"}, {0x41, 0xd48, "Cortex-X2"},   {0x41, 0xd49, "Neoverse N2"},
    {0x41, 0xd4d, "Cortex-A715"}, {0x41, 0xd4f, "Neoverse V2"}, {0x41, 0xd80, "Cortex-A520"},
    {0x41, 0xd82, "Cortex-X4"},   {0x43, 0x0af, "ThunderX2"},   {0x46, 0x001, "A64FX"},
    {0x48, 0xd01, "Kunpeng 920"}, {0x50, 0x000, "X-Gene"},      {0xc0, 0xac3, "AmpereOne"},
};

static void state_name(const struct abi_cpu *info)
{
    char name[48];
    format(name, sizeof name, "implementer 0x%x, part 0x%x", info->family, info->model);
    for (size_t i = 0; i < COUNT(names); i++)
        if (names[i].implementer == info->family && names[i].part == info->model)
            format(name, sizeof name, "%s", names[i].name);
    machine_fact("cpu", "%s r%up%u", name, info->stepping >> 4, info->stepping & 0xf);
}

#define STATE_RAW(name) machine_fact("raw." #name, "0x%lx", SYSREG_READ(name))

static void state_facts(const struct abi_cpu *info)
{
    state_name(info);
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
    state_facts(info);
}

void identify_core_types(void)
{
    bool mixed = false;
    FOR_EACH_CPU (cpu)
        mixed |= cpu->info.model != cpus[0]->info.model;
    FOR_EACH_CPU (cpu)
        cpu->info.core_type = mixed ? cpu->info.model : 0;
}

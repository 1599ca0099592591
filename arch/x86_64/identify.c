/* What this CPU is, and what it says about its own activity. */
#include "kernel/cpu.h"
#include "kernel/facts.h"
#include "pmu/pmu.h"

#define MSR_SMI_COUNT  0x34u
#define MSR_MPERF      0xe7u
#define MSR_APERF      0xe8u
#define MSR_AMD_DE_CFG 0xc0011029u

#define MISC_LIMIT_CPUID       BIT(22)
#define MISC_NO_EXECUTE_HIDDEN BIT(34)
#define DE_CFG_LFENCE_ORDERS   BIT(1)

#define LEAF_HYPERVISOR 0x40000000u
#define LEAF_MODEL      0x40000100u /* the PMU model in emulator/ names itself here */
#define LEAF_EXTENDED   0x80000000u

static struct cpuid ask(uint32_t leaf, uint32_t subleaf)
{
    struct cpuid result;
    __asm__ volatile("cpuid"
                     : "=a"(result.eax), "=b"(result.ebx), "=c"(result.ecx), "=d"(result.edx)
                     : "a"(leaf), "c"(subleaf));
    return result;
}

bool under_hypervisor(void)
{
    return ask(1, 0).ecx & BIT(31);
}

struct cpuid cpuid(uint32_t leaf, uint32_t subleaf)
{
    /* A hypervisor's leaves come in blocks of 256, each known by its signature. */
    const bool exists = (leaf & 0xc0000000) == LEAF_HYPERVISOR
                            ? under_hypervisor()
                            : leaf <= ask(leaf & LEAF_EXTENDED, 0).eax;
    return exists ? ask(leaf, subleaf) : (struct cpuid){0};
}

static bool signed_as(uint32_t leaf, const char signature[12])
{
    const struct cpuid found = cpuid(leaf, 0);
    return memcmp((const uint32_t[]){found.ebx, found.ecx, found.edx}, signature, 12) == 0;
}

bool on_pmu_model(void)
{
    return signed_as(LEAF_MODEL, "baremeterPMU");
}

bool on_metal(void)
{
    return !under_hypervisor() || (on_pmu_model() && !signed_as(LEAF_HYPERVISOR, "KVMKVMKVM\0\0"));
}

bool vendor_is_intel(void)
{
    return text_equal(this_cpu()->info.vendor, "GenuineIntel");
}

bool vendor_is_amd(void)
{
    const char *const vendor = this_cpu()->info.vendor;
    return text_equal(vendor, "AuthenticAMD") || text_equal(vendor, "HygonGenuine");
}

bool msr_change(uint32_t index, uint64_t set, uint64_t clear)
{
    uint64_t old;
    if (!arch_register_read(index, &old))
        return false;
    const uint64_t new = (old | set) & ~clear;
    return new == old || arch_register_write(index, new);
}

static void read_model(struct abi_cpu *info)
{
    const struct cpuid vendor = ask(0, 0);
    memcpy(info->vendor, (const uint32_t[]){vendor.ebx, vendor.edx, vendor.ecx}, 12);
    const uint32_t signature = ask(1, 0).eax, family = field(signature, 11, 8);
    info->family = family + (family == 0xf ? field(signature, 27, 20) : 0);
    info->model = field(signature, 7, 4) | (family >= 6 ? field(signature, 19, 16) << 4 : 0);
    info->stepping = field(signature, 3, 0);
}

static uint32_t bits_for(uint32_t count)
{
    return count > 1 ? 32 - (uint32_t)__builtin_clz(count - 1) : 0;
}

/* An APIC ID is package, core and thread, side by side; CPUID says how wide the last two are. */
static void read_topology(struct abi_cpu *info)
{
    const uint32_t leaf = cpuid(0x1f, 0).ebx ? 0x1f : 0xb;
    const struct cpuid basic = cpuid(1, 0);
    uint32_t id = field(basic.ebx, 31, 24), thread_bits = 0;
    uint32_t package_shift = basic.edx & BIT(28) ? bits_for(field(basic.ebx, 23, 16)) : 0;
    if (cpuid(leaf, 0).ebx) {
        id = cpuid(leaf, 0).edx;
        thread_bits = field(cpuid(leaf, 0).eax, 4, 0);
        for (uint32_t level = 0; level < 8 && field(cpuid(leaf, level).ecx, 15, 8); level++)
            package_shift = field(cpuid(leaf, level).eax, 4, 0);
    } else if (vendor_is_amd()) {
        package_shift = field(cpuid(0x80000008, 0).ecx, 15, 12) ?: package_shift;
        thread_bits = bits_for(field(cpuid(0x8000001e, 0).ebx, 15, 8) + 1);
    } else {
        const uint32_t core_bits = bits_for(field(cpuid(4, 0).eax, 31, 26) + 1);
        thread_bits = package_shift > core_bits ? package_shift - core_bits : 0;
    }
    info->hardware_id = id;
    info->thread = id & (uint32_t)low_bits(thread_bits);
    info->core = (id & (uint32_t)low_bits(package_shift)) >> thread_bits;
    info->package = id >> package_shift;
}

static void state_leaves(void)
{
    static const uint32_t leaves[][2] = {
        {0, 0},    {1, 0},          {6, 0},          {7, 0},          {7, 1},
        {0xa, 0},  {0x15, 0},       {0x16, 0},       {0x1a, 0},       {0x23, 0},
        {0x23, 1}, {0x80000001, 0}, {0x80000007, 0}, {0x80000021, 0}, {0x80000022, 0},
    };
    for (size_t i = 0; i < COUNT(leaves); i++) {
        const struct cpuid value = cpuid(leaves[i][0], leaves[i][1]);
        char key[40];
        format(key, sizeof key, "raw.cpuid.0x%x.%u", leaves[i][0], leaves[i][1]);
        if (value.eax | value.ebx | value.ecx | value.edx)
            machine_fact(key, "0x%x 0x%x 0x%x 0x%x", value.eax, value.ebx, value.ecx, value.edx);
    }
}

void identify_cpu(void)
{
    struct cpu *const cpu = this_cpu();
    uint64_t unused;
    read_model(&cpu->info);
    if (vendor_is_intel() && pmu_probe_msr(MSR_MISC_ENABLE, &unused))
        msr_change(MSR_MISC_ENABLE, 0, MISC_LIMIT_CPUID | MISC_NO_EXECUTE_HIDDEN);
    /* Where this MSR is missing, LFENCE already waits for earlier instructions. */
    if (vendor_is_amd() && !(cpuid(0x80000021, 0).eax & BIT(2)))
        msr_change(MSR_AMD_DE_CFG, DE_CFG_LFENCE_ORDERS, 0);

    read_topology(&cpu->info);
    if (vendor_is_intel() && cpuid(7, 0).edx & BIT(15)) {
        cpu->info.core_type = field(cpuid(0x1a, 0).eax, 31, 24);
        cpu->info.native_model = field(cpuid(0x1a, 0).eax, 23, 0);
    }
    /* A guest's count leaves out the SMIs that really stop it: the host's. */
    if (vendor_is_intel() && on_metal() && arch_register_read(MSR_SMI_COUNT, &unused))
        cpu->arch.activity_has |= ABI_HAS_SMIS;
    if (cpuid(6, 0).ecx & BIT(0) && arch_register_read(MSR_MPERF, &unused) &&
        arch_register_read(MSR_APERF, &unused))
        cpu->arch.activity_has |= ABI_HAS_CLOCK;
    state_leaves();
}

void arch_activity(struct abi_activity *now)
{
    *now = (struct abi_activity){.has = this_cpu()->arch.activity_has};
    if (now->has & ABI_HAS_SMIS)
        now->smis = (uint32_t)msr_read(MSR_SMI_COUNT);
    else if (amd_count_smis(this_cpu(), &now->smis))
        now->has |= ABI_HAS_SMIS;
    if (now->has & ABI_HAS_CLOCK) {
        now->actual = msr_read(MSR_APERF);
        now->nominal = msr_read(MSR_MPERF);
    }
    now->ticks = clock_ticks();
}

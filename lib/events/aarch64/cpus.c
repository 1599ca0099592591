/* Which of libpfm4's tables describes a core, by its MIDR. */
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/aarch64/aarch64.h"

#define MIDR(implementer, part) ((uint32_t)(implementer) << 24 | 0xfu << 16 | (part) << 4)
#define MIDR_PART_MASK          0xff0ffff0u /* implementer, architecture and part */

/* A table's first row is its example. */
static const struct part {
    const char *pmu;
    uint32_t midr;
} parts[] = {
    {"arm_ac53", MIDR(0x41, 0xd03)},      {"arm_ac57", MIDR(0x41, 0xd07)},
    {"arm_ac57", MIDR(0x41, 0xd08)}, /* Cortex-A72 kept the A57's events */
    {"arm_n1", MIDR(0x41, 0xd0c)},        {"arm_v1", MIDR(0x41, 0xd40)},
    {"arm_n2", MIDR(0x41, 0xd49)},        {"arm_n2", MIDR(0x6d, 0xd49)}, /* Cobalt 100 */
    {"arm_v2", MIDR(0x41, 0xd4f)},        {"arm_thunderx2", MIDR(0x43, 0x0af)},
    {"arm_thunderx2", MIDR(0x42, 0x516)}, {"arm_a64fx", MIDR(0x46, 0x001)},
    {"arm_kunpeng", MIDR(0x48, 0xd01)},   {"arm_xgene", MIDR(0x50, 0x000)},
};

bool arm_knows(const struct abi_cpu *cpu)
{
    return strncmp(cpu->vendor, ABI_VENDOR_ARM, sizeof cpu->vendor) == 0;
}

const char *arm_pmu_name(const struct abi_cpu *cpu)
{
    for (size_t i = 0; i < COUNT(parts); i++)
        if ((cpu->native_model & MIDR_PART_MASK) == parts[i].midr)
            return parts[i].pmu;
    return NULL;
}

bool arm_example_cpu(const char *pmu, struct abi_cpu *cpu)
{
    for (size_t i = 0; i < COUNT(parts); i++) {
        if (strcasecmp(pmu, parts[i].pmu) == 0) {
            snprintf(cpu->vendor, sizeof cpu->vendor, ABI_VENDOR_ARM);
            cpu->native_model = parts[i].midr;
            cpu->family = parts[i].midr >> 24;
            cpu->model = parts[i].midr >> 4 & 0xfff;
            return true;
        }
    }
    return false;
}

char *arm_map_key(const struct abi_cpu *cpu, bool with_stepping)
{
    return xasprintf("0x%016x", cpu->native_model & (with_stepping ? UINT32_MAX : MIDR_PART_MASK));
}

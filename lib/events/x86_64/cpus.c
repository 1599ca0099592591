/* Which core a CPU has, and which of libpfm4's tables describes it. */
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/x86_64/x86_64.h"

/* Family 6, by the model numbers of Linux's intel-family.h. */
static const struct intel_part {
    const char *pmu;
    enum core core;
    uint8_t models[10];
    uint32_t first_stepping;
} intel_parts[] = {
    {"core", CORE2, {0x0f, 0x16, 0x17, 0x1d}, 0},
    {"nhm", NEHALEM, {0x1a, 0x1e, 0x1f}, 0},
    {"nhm_ex", NEHALEM, {0x2e}, 0},
    {"wsm", WESTMERE, {0x25}, 0},
    {"wsm_dp", WESTMERE, {0x2c, 0x2f}, 0},
    {"snb", SANDY, {0x2a}, 0},
    {"snb_ep", SANDY, {0x2d}, 0},
    {"ivb", IVY, {0x3a}, 0},
    {"ivb_ep", IVY, {0x3e}, 0},
    {"hsw", HASWELL, {0x3c, 0x45, 0x46}, 0},
    {"hsw_ep", HASWELL, {0x3f}, 0},
    {"bdw", BROADWELL, {0x3d, 0x47}, 0},
    {"bdw_ep", BROADWELL, {0x4f, 0x56}, 0},
    {"skl", SKYLAKE, {0x5e, 0x4e, 0x8e, 0x9e, 0xa5, 0xa6}, 0},
    {"clx", SKYLAKE, {0x55}, 5},
    {"skx", SKYLAKE, {0x55}, 0},
    {"icl", ICELAKE, {0x7e, 0x7d, 0x8c, 0x8d, 0xa7}, 0},
    {"icx", ICELAKE, {0x6a, 0x6c}, 0},
    {"spr", GOLDEN, {0x8f, 0xcf}, 0},
    {NULL, GOLDEN, {0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5, 0xad, 0xae}, 0},
    {NULL, LION, {0xbd, 0xc5, 0xc6, 0xcc}, 0},
    {"atom", EARLY_ATOM, {0x1c, 0x26, 0x27, 0x35, 0x36}, 0},
    {"slm", EARLY_ATOM, {0x37, 0x4c, 0x4d}, 0},
    {"glm", GOLDMONT, {0x5c, 0x5f}, 0},
    {"tmt", TREMONT, {0x86, 0x96, 0x9c}, 0},
    {"knl", EARLY_ATOM, {0x57}, 0},
    {"knm", EARLY_ATOM, {0x85}, 0},
    {NULL, GOLDMONT, {0x7a}, 0},
    {NULL, GRACEMONT, {0xbe, 0xaf, 0xb6, 0xdd}, 0},
};

/* The first row that fits wins, and a row's first model is its example. */
static const struct amd_part {
    const char *pmu;
    enum core core;
    uint32_t family, first_model, last_model;
} amd_parts[] = {
    {"amd64_k8_revb", K8, 0x0f, 0x00, 0x03},
    {"amd64_k8_revc", K8, 0x0f, 0x04, 0x0f},
    {"amd64_k8_revd", K8, 0x0f, 0x10, 0x1f},
    {"amd64_k8_reve", K8, 0x0f, 0x20, 0x3f},
    {"amd64_k8_revg", K8, 0x0f, 0x60, 0x8f},
    {"amd64_k8_revf", K8, 0x0f, 0x40, 0xff},
    {"amd64_fam10h_shanghai", K8, 0x10, 0x04, 0x06},
    {"amd64_fam10h_istanbul", K8, 0x10, 0x08, 0x0a},
    {"amd64_fam10h_barcelona", K8, 0x10, 0x00, 0xff},
    {"amd64_fam11h_turion", K8, 0x11, 0x00, 0xff},
    {"amd64_fam12h_llano", K8, 0x12, 0x00, 0xff},
    {"amd64_fam14h_bobcat", K8, 0x14, 0x00, 0xff},
    {"amd64_fam15h_interlagos", BULLDOZER, 0x15, 0x00, 0xff},
    {"amd64_fam16h", JAGUAR, 0x16, 0x00, 0xff},
    {"amd64_fam17h_zen1", ZEN1, 0x17, 0x00, 0x2f},
    {"amd64_fam17h_zen1", ZEN1, 0x17, 0x50, 0x5f},
    {"amd64_fam17h_zen2", ZEN2, 0x17, 0x30, 0xff},
    {"amd64_fam17h_zen1", ZEN1, 0x18, 0x00, 0xff}, /* Hygon */
    {"amd64_fam19h_zen4", ZEN4, 0x19, 0x10, 0x1f},
    {"amd64_fam19h_zen4", ZEN4, 0x19, 0x60, 0xaf},
    {"amd64_fam19h_zen3", ZEN2, 0x19, 0x00, 0x5f},
};

static bool made_by(const struct abi_cpu *cpu, const char *vendor)
{
    return strncmp(cpu->vendor, vendor, sizeof cpu->vendor) == 0;
}

static bool is_amd(const struct abi_cpu *cpu)
{
    return made_by(cpu, "AuthenticAMD") || made_by(cpu, "HygonGenuine");
}

bool x86_knows(const struct abi_cpu *cpu)
{
    return is_amd(cpu) || made_by(cpu, "GenuineIntel");
}

static const struct intel_part *intel_part(const struct abi_cpu *cpu)
{
    if (!made_by(cpu, "GenuineIntel") || cpu->family != 6 || !cpu->model)
        return NULL;
    for (const struct intel_part *part = intel_parts; part < intel_parts + COUNT(intel_parts);
         part++)
        if (memchr(part->models, (int)cpu->model, sizeof part->models) &&
            cpu->stepping >= part->first_stepping)
            return part;
    return NULL;
}

static const struct amd_part *amd_part(const struct abi_cpu *cpu)
{
    for (const struct amd_part *part = amd_parts; part < amd_parts + COUNT(amd_parts); part++)
        if (is_amd(cpu) && cpu->family == part->family && cpu->model >= part->first_model &&
            cpu->model <= part->last_model)
            return part;
    return NULL;
}

enum core x86_core(const struct abi_cpu *cpu)
{
    if (!cpu->vendor[0])
        return NO_CPU;
    if (is_amd(cpu)) {
        const struct amd_part *part = amd_part(cpu);
        return part ? part->core : cpu->family >= 0x17 ? ZEN5 : K8;
    }
    if (cpu->core_type == EVENT_EFFICIENT_CORE)
        return GRACEMONT;
    const struct intel_part *part = intel_part(cpu);
    return part ? part->core : OTHER_INTEL;
}

const char *x86_pmu_name(const struct abi_cpu *cpu)
{
    const struct intel_part *intel = intel_part(cpu);
    const struct amd_part *amd = amd_part(cpu);
    return intel ? intel->pmu : amd ? amd->pmu : NULL;
}

bool x86_example_cpu(const char *pmu, struct abi_cpu *cpu)
{
    for (size_t i = 0; i < COUNT(intel_parts); i++) {
        if (intel_parts[i].pmu && strcasecmp(pmu, intel_parts[i].pmu) == 0) {
            snprintf(cpu->vendor, sizeof cpu->vendor, "GenuineIntel");
            cpu->family = 6;
            cpu->model = intel_parts[i].models[0];
            cpu->stepping = intel_parts[i].first_stepping;
            return true;
        }
    }
    for (size_t i = 0; i < COUNT(amd_parts); i++) {
        if (strcasecmp(pmu, amd_parts[i].pmu) == 0) {
            snprintf(cpu->vendor, sizeof cpu->vendor, "AuthenticAMD");
            cpu->family = amd_parts[i].family;
            cpu->model = amd_parts[i].first_model;
            return true;
        }
    }
    return false;
}

char *x86_map_key(const struct abi_cpu *cpu, bool with_stepping)
{
    if (with_stepping)
        return xasprintf("%.16s-%u-%X-%X", cpu->vendor, cpu->family, cpu->model, cpu->stepping);
    return xasprintf("%.16s-%u-%X", cpu->vendor, cpu->family, cpu->model);
}

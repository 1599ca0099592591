/* With no OS an Intel core stays at the ratio that firmware left, often its lowest. SDM vol. 3B. */
#include "kernel/facts.h"
#include "pmu.h"

#define MSR_PLATFORM_INFO    0xceu
#define MSR_PERF_CTL         0x199u
#define MSR_TURBO_RATIOS     0x1adu
#define MSR_PM_ENABLE        0x770u
#define MSR_HWP_CAPABILITIES 0x771u
#define MSR_HWP_REQUEST      0x774u

/* HWP is used only if it is on already, since nothing but a reset turns it off. */
void intel_ask_top_ratio(void)
{
    const struct cpuid features = cpuid(1, 0), power = cpuid(6, 0);
    const bool has_hwp = power.eax & BIT(7);
    uint64_t on = 0, base = 0, top = 0;
    /* Before AVX, and on early Atoms, the request has other layouts. */
    if (!on_metal() || !(features.ecx & BIT(7)) || !(features.ecx & BIT(28) || has_hwp))
        return;
    if (has_hwp && pmu_probe_msr(MSR_PM_ENABLE, &on) && on & 1) {
        /* The least and the most; the preference for performance is 0. */
        if (pmu_probe_msr(MSR_HWP_CAPABILITIES, &top) &&
            arch_register_write(MSR_HWP_REQUEST, field(top, 7, 0) * 0x101))
            machine_fact("clock_request", "HWP level %u", field(top, 7, 0));
        return;
    }
    if (power.eax & BIT(1))
        pmu_probe_msr(MSR_TURBO_RATIOS, &top);
    pmu_probe_msr(MSR_PLATFORM_INFO, &base);
    const uint64_t ratio = max(field(top, 7, 0), field(base, 15, 8));
    if (ratio && arch_register_write(MSR_PERF_CTL, ratio << 8))
        machine_fact("clock_request", "ratio %lu", ratio);
}

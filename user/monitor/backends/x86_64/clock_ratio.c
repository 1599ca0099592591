/* With no OS an Intel core stays at the ratio that firmware left, often its lowest. SDM vol. 3B. */
#include "user/monitor/backends/x86_64/clock_ratio.h"

#include <cpuid.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "user/monitor/core/machine.h"
#include "user/monitor/core/registers.h"

#define MSR_PLATFORM_INFO    0xceu
#define MSR_PERF_CTL         0x199u
#define MSR_TURBO_RATIOS     0x1adu
#define MSR_PM_ENABLE        0x770u
#define MSR_HWP_CAPABILITIES 0x771u
#define MSR_HWP_REQUEST      0x774u

#define HAS_SPEEDSTEP (1u << 7) /* in CPUID 1's ECX */
#define HAS_TURBO     (1u << 1) /* these two in CPUID 6's EAX */
#define HAS_HWP       (1u << 7)

/* 0 if it faults. CPU 0's value goes into the log, for bug reports. */
static uint64_t probe(uint32_t cpu, uint32_t msr)
{
    char key[32];
    uint64_t value = 0;
    const bool present = register_read(cpu, msr, &value);
    snprintf(key, sizeof key, "raw.msr.%#x", msr);
    if (cpu == 0)
        machine_add_fact(key, present ? "0x%" PRIx64 : "faults", value);
    return value;
}

/* HWP is used only if it is on already, since nothing but a reset turns it off. */
void clock_ask_top_ratio(uint32_t cpu)
{
    uint32_t features = 0, power = 0, unused;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    __get_cpuid(6, &power, &unused, &unused, &unused);
    /* Before AVX, and on early Atoms, the request has other layouts. */
    if (!(features & HAS_SPEEDSTEP) || !(features & bit_AVX || power & HAS_HWP))
        return;
    if (power & HAS_HWP && probe(cpu, MSR_PM_ENABLE) & 1) {
        /* The least and the most; the preference for performance is 0. */
        const uint64_t level = probe(cpu, MSR_HWP_CAPABILITIES) & 0xff;
        if (level && register_write(cpu, MSR_HWP_REQUEST, level * 0x101) && cpu == 0)
            machine_add_fact("clock_request", "HWP level %" PRIu64, level);
        return;
    }
    const uint64_t turbo = power & HAS_TURBO ? probe(cpu, MSR_TURBO_RATIOS) & 0xff : 0;
    const uint64_t base = probe(cpu, MSR_PLATFORM_INFO) >> 8 & 0xff, ratio = MAX(turbo, base);
    if (ratio && register_write(cpu, MSR_PERF_CTL, ratio << 8) && cpu == 0)
        machine_add_fact("clock_request", "ratio %" PRIu64, ratio);
}

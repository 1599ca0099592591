#include "user/monitor/backends/platform.h"

#include <cpuid.h>
#include <inttypes.h>
#include <string.h>

#include "abi/boot_line.h"
#include "lib/base/text.h"
#include "user/monitor/backends/x86_64/clock_ratio.h"
#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/core/registers.h"

#define MSR_MICROCODE 0x8bu

#define LEAF_HYPERVISOR 0x40000000u
#define LEAF_BRAND      0x80000002u /* and the next two */
#define IS_GUEST        (1u << 31)  /* in CPUID 1's ECX */

#define INTEL_CYCLES 0x3c
#define AMD_CYCLES   0x76

static bool is_intel(const struct abi_cpu *cpu)
{
    return !strcmp(cpu->vendor, "GenuineIntel");
}

static void add_text(const char *key, char *text)
{
    text = text_trim(text);
    if (*text)
        machine_add_fact(key, "%s", text);
}

static void name_cpu(void)
{
    uint32_t words[13] = {0};
    for (uint32_t i = 0, *at = words; i < 3; i++, at += 4)
        __get_cpuid(LEAF_BRAND + i, at, at + 1, at + 2, at + 3);
    add_text("cpu", (char *)words);
}

/* Returns whether the CPU's clock is ours to set, as that of QEMU's own emulation is. */
static bool name_hypervisor(void)
{
    uint32_t words[5] = {0};
    __cpuid(1, words[0], words[1], words[2], words[3]);
    if (!(words[2] & IS_GUEST)) {
        machine_add_fact("hypervisor", "none");
        return true;
    }
    __cpuid(LEAF_HYPERVISOR, words[0], words[1], words[2], words[3]);
    add_text("hypervisor", (char *)(words + 1));
    return !strcmp((char *)(words + 1), "TCGTCGTCGTCG");
}

/* Intel fills the register in at the next CPUID, in its high half. */
static void name_microcode(bool intel)
{
    uint64_t value;
    uint32_t unused[4];
    if (intel)
        register_write(0, MSR_MICROCODE, 0);
    __cpuid(1, unused[0], unused[1], unused[2], unused[3]);
    if (register_read(0, MSR_MICROCODE, &value))
        machine_add_fact("microcode", "0x%" PRIx32, (uint32_t)(value >> (intel ? 32 : 0)));
}

/* That option is for machines where touching such registers goes wrong. The last one counts. */
static bool pmu_is_off(void)
{
    bool off = false;
    const char *line = (const char *)monitor.machine.command_line.address;
    for (struct boot_word word; boot_line_next(&line, &word);)
        if (word.value && boot_word_among(&word, "pmu "))
            off = word.value_size == 3 && text_begins(word.value, "off");
    return off;
}

void platform_prepare(void)
{
    const bool intel = is_intel(monitor.cpus);
    name_cpu();
    const bool sets_clock = name_hypervisor() && intel && !pmu_is_off();
    name_microcode(intel);
    for (uint32_t cpu = 0; sets_clock && cpu < monitor.machine.cpu_count; cpu++)
        clock_ask_top_ratio(cpu);
}

/* Other vendors copy Intel's architectural PMU. */
uint64_t platform_watchdog_event(const struct abi_cpu *cpu)
{
    return text_begins(cpu->pmu.name, "amd") ? AMD_CYCLES : INTEL_CYCLES;
}

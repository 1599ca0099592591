#include <inttypes.h>

#include "lib/base/text.h"
#include "lib/nanobench/x86_64/x86_64.h"

#define MSR_MPERF 0xe7
#define MSR_APERF 0xe8

static bool is_amd(const struct abi_cpu *cpu)
{
    return !strcmp(cpu->vendor, "AuthenticAMD") || !strcmp(cpu->vendor, "HygonGenuine");
}

char *x86_nop_statement(uint64_t size, struct error *err)
{
    if (size < 1 || size > X86_LONGEST_NOP) {
        fail(err, "a NOP has 1 to %d bytes, not %" PRIu64, X86_LONGEST_NOP, size);
        return NULL;
    }
    uint8_t bytes[X86_LONGEST_NOP];
    x86_nop(bytes, size);
    struct text text;
    FILE *out = text_open(&text);
    for (size_t i = 0; i < size; i++)
        fprintf(out, "%s%d", i ? "," : ".byte ", bytes[i]);
    return text_close(&text);
}

/* AMD has no fixed counters. */
static const struct fixed_line *fixed_lines(const struct abi_cpu *cpu, bool privileged)
{
    static const struct fixed_line amd[] = {
        {"MPERF", NULL, MSR_MPERF},
        {"APERF", NULL, MSR_APERF},
        {0},
    };
    return !is_amd(cpu) ? NULL : privileged ? amd : amd + 2;
}

/* R8 to R11, or to R13: snippets written for nanoBench use the others. */
static size_t no_mem_probes(const struct abi_cpu *cpu)
{
    return is_amd(cpu) ? 6 : 4;
}

static const struct nanobench_arch x86_64 = {
    .name = "x86_64",
    .prelude = ".intel_syntax noprefix",
    .comment = "#",
    .nop = x86_nop_statement,
    .ticks = "RDTSC",
    .fixed_lines = fixed_lines,
    .no_mem_probes = no_mem_probes,
    .parse_event = x86_parse_event,
    .parse_register = x86_parse_register,
};

NANOBENCH_ARCH(x86_64);

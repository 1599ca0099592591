#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/nanobench/arch.h"

#define BLANKS      " \t"
#define NOP_BYTES   4
#define LAST_NUMBER 0xffff

static char *nop(uint64_t size, struct error *err)
{
    if (size == NOP_BYTES)
        return xstrdup("nop");
    fail(err, "an A64 NOP has %d bytes, not %" PRIu64, NOP_BYTES, size);
    return NULL;
}

/* Nothing counts reference cycles. */
static const struct fixed_line *fixed_lines(const struct abi_cpu *cpu, bool privileged)
{
    static const struct fixed_line lines[] = {
        {"Instructions retired", "instructions", 0},
        {"Core cycles", "cycles", 0},
        {0},
    };
    (void)cpu;
    (void)privileged;
    return lines;
}

/* X19 to X24. */
static size_t no_mem_probes(const struct abi_cpu *cpu)
{
    (void)cpu;
    return 6;
}

/* EVENT [NAME] */
static bool parse_event(char *line, struct config *config, struct error *err)
{
    size_t length = strcspn(line, BLANKS);
    const char *name = line + length + strspn(line + length, BLANKS);
    char *end;
    uint64_t number = strtoull(line, &end, 16);
    line[length] = '\0';
    if (!isxdigit((unsigned char)*line) || *end || number > LAST_NUMBER)
        return fail(err,
                    "'%s' is no Arm event number: a line is like 1B INST_SPEC, in hex and with no "
                    "unit mask",
                    line);
    APPEND(config->events, config->event_count) = (struct event_bits){
        .name = xstrdup(*name ? name : line), .select = number, .slots = EVENT_GENERAL_SLOTS};
    return true;
}

static const struct nanobench_arch aarch64 = {
    .name = "aarch64",
    /* Every extension that the assembler knows: the CPU decides what runs. */
    .prelude = ".arch armv9.3-a+crypto+sha3+sm4+fp16fml+rng+memtag+sve2-aes+sve2-sha3+sve2-sm4"
               "+sve2-bitperm+f32mm+f64mm",
    .comment = "//",
    .unit_bytes = NOP_BYTES,
    .nop = nop,
    .ticks = "CNTVCT",
    .fixed_lines = fixed_lines,
    .no_mem_probes = no_mem_probes,
    .parse_event = parse_event,
};

NANOBENCH_ARCH(aarch64);

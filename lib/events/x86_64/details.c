/*
 * Decodes branch records, and the data of PEBS and IBS, into perf's terms. Intel SDM vol. 3B,
 * "Last Branch Records" and "Load Latency Performance Monitoring Facility"; AMD's PPRs.
 */
#include <linux/perf_event.h>

#include "lib/base/alloc.h"
#include "lib/events/precise.h"
#include "lib/events/x86_64/x86_64.h"

#define HAS(word, n) ((word) >> (n)&1)

#define MEM(field, value) PERF_MEM_S(field, value)
#define HIT(level, name)  (MEM(LVL, HIT) | MEM(LVL, level) | MEM(LVLNUM, name))
#define REMOTE            MEM(REMOTE, REMOTE)

#define IN_L1           HIT(L1, L1)
#define IN_FLIGHT       HIT(LFB, LFB)
#define IN_L2           HIT(L2, L2)
#define IN_L3           HIT(L3, L3)
#define IN_OTHER_CACHE  (HIT(REM_CCE1, ANY_CACHE) | REMOTE)
#define IN_MEMORY       HIT(LOC_RAM, RAM)
#define IN_OTHER_MEMORY (HIT(REM_RAM1, RAM) | REMOTE)
#define BEYOND_L1       (MEM(LVL, MISS) | MEM(LVL, L1))
#define BEYOND_L3       (MEM(LVL, MISS) | MEM(LVL, L3))
#define NOWHERE         (MEM(LVL, NA) | MEM(LVLNUM, NA))

static uint64_t extend_sign(uint64_t address, unsigned flag_bits)
{
    return (uint64_t)((int64_t)(address << flag_bits) >> flag_bits);
}

/* False if the entry holds no branch. */
static bool decode_branch(enum abi_branch_format format, struct abi_branch raw,
                          struct branch *branch)
{
    bool mispredicted = HAS(raw.from, 63), valid = true;
    uint64_t cycles = 0;
    switch (format) {
    case ABI_BRANCHES_FLAGS:
        raw.from = extend_sign(raw.from, 3);
        break;
    case ABI_BRANCHES_TIME:
        cycles = raw.to >> 48;
        raw = (struct abi_branch){extend_sign(raw.from, 1), extend_sign(raw.to, 16), 0};
        break;
    case ABI_BRANCHES_AMD: /* bit 61 marks a false record (erratum 1452) */
        valid = HAS(raw.to, 63) && !HAS(raw.to, 61);
        raw = (struct abi_branch){extend_sign(raw.from, 6), extend_sign(raw.to, 6), 0};
        break;
    default:
        mispredicted = HAS(raw.info, 63);
        if (format != ABI_BRANCHES_ARCHITECTURAL || HAS(raw.info, 60))
            cycles = raw.info & 0xffff;
    }
    *branch = (struct branch){raw.from, raw.to,
                              (mispredicted ? BRANCH_MISPREDICTED : BRANCH_PREDICTED) |
                                  cycles << BRANCH_CYCLES_SHIFT};
    return valid && raw.from;
}

static uint64_t pebs_level(enum core core, uint64_t word)
{
    static const uint64_t haswell[16] = {
        BEYOND_L3, IN_L1,           IN_FLIGHT,      IN_L2,          IN_L3,     IN_L3,
        IN_L3,     IN_L3,           IN_OTHER_CACHE, IN_OTHER_CACHE, IN_MEMORY, IN_OTHER_MEMORY,
        IN_MEMORY, IN_OTHER_MEMORY, HIT(IO, NA),    HIT(UNC, NA),
    };
    static const uint64_t lion_cove[] = {
        [0x00] = BEYOND_L3, [0x01] = IN_L1,     [0x02] = IN_L1,     [0x03] = IN_FLIGHT,
        [0x05] = IN_L2,     [0x06] = IN_FLIGHT, [0x08] = IN_L3,     [0x0c] = IN_L3,
        [0x0d] = IN_L3,     [0x0f] = BEYOND_L3, [0x10] = BEYOND_L3, [0x11] = IN_MEMORY,
    };
    const uint64_t code = word & (core == LION ? 0xff : 0xf);
    if (core == LION)
        return code < COUNT(lion_cove) && lion_cove[code] ? lion_cove[code] : NOWHERE;
    /* Later cores have given these codes other meanings, all of them past the core's own L2. */
    if (core & ATOM && code == 8)
        return IN_L3;
    if (!(core & (HASWELL | BROADWELL | ATOM)) && (code == 8 || code == 9))
        return BEYOND_L3;
    if (!(core & (HASWELL | BROADWELL | ATOM)) && (code == 0xc || code == 0xd))
        return IN_OTHER_CACHE;
    return haswell[code];
}

static void decode_pebs(enum core core, const struct abi_counter *counter, const uint64_t *data,
                        struct sample_detail *detail)
{
    const uint64_t code = counter->select & SELECT_CODE;
    const bool store = code == 0x02cd || code == 0x06d0 || (code & 0x0fff) == 0x02d0;
    const bool timed = counter->extra_register == MSR_LOAD_LATENCY;
    /* Golden Cove's source is right only while a second event runs beside this one. */
    const bool placed = timed && core != GOLDEN;
    detail->address = data[0];
    detail->source = store ? MEM(OP, STORE) : MEM(OP, LOAD);
    if (store && (code & 0x0fff) == 0x02d0)
        detail->source |= HAS(data[1], 0) ? IN_L1 : BEYOND_L1;
    else
        detail->source |= placed ? pebs_level(core, data[1]) : NOWHERE;
    /* From Golden Cove on the low half is the whole instruction's, and the high half the load's. */
    if (timed)
        detail->latency = data[2] >> (core & (GOLDEN | LION | GRACEMONT) ? 32 : 0) & 0xffff;
}

static uint64_t ibs_level(const struct abi_cpu *cpu, uint64_t data2, uint64_t data3)
{
    const bool joined_a_miss = HAS(data3, 16), prefetch = HAS(data3, 21);
    if (HAS(data3, 14))
        return HIT(UNC, NA);
    if (!HAS(data3, 7))
        return IN_L1;
    /* Zen 3's other fields are wrong for these (erratum 1293). */
    if (cpu->family == 0x19 && cpu->model <= 0xf && (joined_a_miss || prefetch))
        return joined_a_miss ? IN_FLIGHT : BEYOND_L1;
    if (!HAS(data3, 20))
        return IN_L2;
    const bool zen4 = x86_core(cpu) & (ZEN4 | ZEN5);
    const uint64_t source = HAS(data3, 0) ? (data2 & 7) | (zen4 ? data2 >> 3 & 0x18 : 0) : 0;
    if (source == (zen4 ? 1 : 2))
        return IN_L3;
    if (zen4 ? source == 2 || source == 5 : source == 4)
        return IN_OTHER_CACHE;
    if (source == 3)
        return HAS(data2, 4) ? IN_OTHER_MEMORY : IN_MEMORY;
    return source == 7 ? HIT(IO, NA) : joined_a_miss ? IN_FLIGHT : BEYOND_L1;
}

static void decode_ibs(const struct abi_cpu *cpu, const uint64_t *data,
                       struct sample_detail *detail)
{
    const bool load = HAS(data[1], 0), store = HAS(data[1], 1), missed = HAS(data[1], 7);
    if (!(load || store) || !HAS(data[1], 17))
        return;
    detail->address = data[2];
    detail->source = (load ? MEM(OP, LOAD) : MEM(OP, STORE)) | ibs_level(cpu, data[0], data[1]);
    detail->latency = load && missed ? data[1] >> 32 & 0xffff : 0;
}

void detail_decode(const struct abi_cpu *cpu, const struct abi_counter *counter,
                   const struct abi_detail *raw, struct sample_detail *detail)
{
    detail->address = detail->latency = detail->branch_count = 0;
    detail->source = MEM(OP, NA) | NOWHERE;
    if (raw->data_format == ABI_DATA_PEBS)
        decode_pebs(x86_core(cpu), counter, raw->data, detail);
    else if (raw->data_format == ABI_DATA_IBS)
        decode_ibs(cpu, raw->data, detail);
    detail->source |= MEM(SNOOP, NA) | MEM(LOCK, NA) | MEM(TLB, NA);

    /* The CPU filters by where a branch ends, so the kernel's returns to a task get through. */
    for (uint32_t i = 0; i < raw->branch_count; i++) {
        struct branch *const branch = &detail->branches[detail->branch_count];
        detail->branch_count +=
            decode_branch(raw->branch_format, raw->branches[i], branch) &&
            (counter->flags & ABI_COUNT_KERNEL_BRANCHES || !HAS(branch->from, 63));
    }
}

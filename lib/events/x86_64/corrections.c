/*
 * Where libpfm4 4.13 disagrees with Intel's event lists, which decide. `make check-events` finds
 * such events, in the copy of the lists that Linux keeps.
 */
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/x86_64/x86_64.h"

#define DISPUTED    0 /* Intel's bits are those of another event */
#define WESTMERE_EX 0x2f

static const struct correction {
    const char *pmus, *name;
    uint32_t select;
    uint8_t frontend;
    uint8_t model; /* or 0 for all that have those tables */
} corrections[] = {
    {"atom", "BOGUS_BR", 0x01e4, 0, 0},
    {"atom", "BR_INST_RETIRED.MISPRED", 0x00c5, 0, 0},
    {"atom", "BUS_LOCK_CLOCKS.ALL_AGENTS", 0xe063, 0, 0},
    {"atom", "BUS_REQUEST_OUTSTANDING.ALL_AGENTS", 0xe060, 0, 0},
    {"atom", "BUS_TRANS_ANY.SELF", 0x4070, 0, 0},
    {"atom", "BUS_TRANS_BRD.ALL_AGENTS", 0xe065, 0, 0},
    {"atom", "BUS_TRANS_BURST.SELF", 0x406e, 0, 0},
    {"atom", "BUS_TRANS_DEF.SELF", 0x406d, 0, 0},
    {"atom", "BUS_TRANS_IFETCH.ALL_AGENTS", 0xe068, 0, 0},
    {"atom", "BUS_TRANS_INVAL.SELF", 0x4069, 0, 0},
    {"atom", "BUS_TRANS_IO.SELF", 0x406c, 0, 0},
    {"atom", "BUS_TRANS_MEM.SELF", 0x406f, 0, 0},
    {"atom", "BUS_TRANS_P.ALL_AGENTS", 0xe06b, 0, 0},
    {"atom", "BUS_TRANS_PWR.SELF", 0x406a, 0, 0},
    {"atom", "BUS_TRANS_RFO.SELF", 0x4066, 0, 0},
    {"atom", "BUS_TRANS_WB.SELF", 0x4067, 0, 0},
    {"atom", "CYCLES_DIV_BUSY", 0x0114, 0, 0},
    {"atom", "HW_INT_RCV", 0x00c8, 0, 0},
    {"atom", "L1D_CACHE.LD", 0xa140, 0, 0},
    {"atom", "L1D_CACHE.ST", 0xa240, 0, 0},
    {"atom", "PREFETCH.PREFETCHNTA", 0x8807, 0, 0},
    {"atom", "PREFETCH.PREFETCHT0", 0x8107, 0, 0},
    {"atom", "PREFETCH.SW_L2", 0x8607, 0, 0},
    {"atom", "SNOOP_STALL_DRV.SELF", 0x407e, 0, 0},
    {"atom", "UOPS_RETIRED.STALLED_CYCLES", DISPUTED, 0, 0},
    {"atom", "UOPS_RETIRED.STALLS", DISPUTED, 0, 0},
    {"glm", "CPU_CLK_UNHALTED.CORE_P", 0x003c, 0, 0},
    {"glm", "CPU_CLK_UNHALTED.REF", 0x013c, 0, 0},
    {"knl knm", "PAGE_WALKS.D_SIDE_WALKS", 0x40105, 0, 0},
    {"knl knm", "PAGE_WALKS.I_SIDE_WALKS", 0x40205, 0, 0},
    {"knl knm", "PAGE_WALKS.WALKS", 0x40305, 0, 0},
    {"nhm nhm_ex wsm wsm_dp", "BR_INST_RETIRED.ALL_BRANCHES", 0x04c4, 0, 0},
    {"nhm nhm_ex", "INST_RETIRED.ANY_P", 0x01c0, 0, 0},
    {"nhm nhm_ex", "MACRO_INSTS.FUSIONS_DECODED", 0x01a6, 0, 0},
    {"wsm wsm_dp", "BR_MISP_RETIRED.ALL_BRANCHES", 0x04c5, 0, 0},
    {"wsm_dp", "MEM_UNCORE_RETIRED.REMOTE_DRAM", 0x200f, 0, WESTMERE_EX},
    {"wsm_dp", "UOPS_EXECUTED.CORE_STALL_COUNT", 0x1843fb1, 0, WESTMERE_EX},
    {"wsm_dp", "UOPS_EXECUTED.CORE_STALL_COUNT_NO_PORT5", 0x1841fb1, 0, WESTMERE_EX},
    {"snb snb_ep", "BR_INST_RETIRED.ALL_BRANCHES", 0x00c4, 0, 0},
    {"snb snb_ep", "BR_MISP_RETIRED.ALL_BRANCHES", 0x00c5, 0, 0},
    {"ivb ivb_ep", "MOVE_ELIMINATION.INT_ELIMINATED", 0x0158, 0, 0},
    {"ivb ivb_ep", "MOVE_ELIMINATION.INT_NOT_ELIMINATED", 0x0458, 0, 0},
    {"ivb_ep", "MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM", 0x03d3, 0, 0},
    {"hsw hsw_ep bdw bdw_ep", "L2_RQSTS.CODE_RD_HIT", 0xc424, 0, 0},
    {"hsw hsw_ep bdw bdw_ep", "L2_RQSTS.DEMAND_DATA_RD_HIT", 0xc124, 0, 0},
    {"hsw hsw_ep bdw bdw_ep", "L2_RQSTS.DEMAND_RFO_HIT", 0xc224, 0, 0},
    {"hsw hsw_ep bdw bdw_ep", "L2_RQSTS.L2_PF_HIT", 0xd024, 0, 0},
    {"hsw hsw_ep bdw bdw_ep", "L2_RQSTS.L2_PF_MISS", 0x3024, 0, 0},
    {"hsw hsw_ep bdw bdw_ep", "L2_RQSTS.PF_HIT", 0xd024, 0, 0},
    {"hsw hsw_ep bdw bdw_ep", "L2_RQSTS.PF_MISS", 0x3024, 0, 0},
    {"hsw hsw_ep bdw bdw_ep", "L2_RQSTS.RFO_HIT", 0xc224, 0, 0},
    {"hsw hsw_ep bdw bdw_ep", "UOPS_RETIRED.TOTAL_CYCLES", 0x108001c2, 0, 0},
    {"skl skx clx", "UOPS_RETIRED.STALL_CYCLES", 0x18002c2, 0, 0},
    {"skl skx clx", "UOPS_RETIRED.TOTAL_CYCLES", 0x108002c2, 0, 0},
    {"icl icx", "MEM_LOAD_MISC_RETIRED.UC", 0x04d4, 0, 0},
    {"icl icx spr", "TOPDOWN.BACKEND_BOUND_SLOTS", 0x02a4, 0, 0},
    {"icl icx spr", "TOPDOWN.BAD_SPEC_SLOTS", 0x04a4, 0, 0},
    {"icl icx spr", "TOPDOWN.BR_MISPREDICT_SLOTS", 0x08a4, 0, 0},
    {"icl icx spr", "TOPDOWN.MEMORY_BOUND_SLOTS", 0x10a4, 0, 0},
    {"spr", "ARITH.IDIV_ACTIVE", 0x10008b0, 0, 0},
    {"spr", "EXE.AMX_BUSY", 0x02b7, 0, 0},
    {"spr", "INST_RETIRED.ANY", 0x00c0, 0, 0},
    {"spr", "INT_MISC.UNKNOWN_BRANCH_CYCLES", 0x40ad, 0x7, 0},
    {"spr", "MEM_TRANS_RETIRED.STORE_SAMPLE", 0x02cd, 0, 0},
    {"spr", "UOPS_RETIRED.MS", 0x04c2, 0x8, 0},
};

/* Whether `word` is among those of `text`, which any of `separators` part. */
static bool has_word(const char *text, const char *separators, const char *word, size_t length)
{
    for (size_t size; *text; text += size + (text[size] != '\0')) {
        size = strcspn(text, separators);
        if (size == length && strncasecmp(text, word, length) == 0)
            return true;
    }
    return false;
}

/* Whether `name` is the row's, with nothing after it but modifiers. */
static bool is_just(const char *name, const struct correction *row)
{
    char *key = event_key(name);
    const size_t length = strlen(row->name);
    bool same = strncasecmp(key, row->name, length) == 0 && (!key[length] || key[length] == '.');
    for (char *rest = same && key[length] ? key + length + 1 : NULL; rest;) {
        const char *word = strsep(&rest, ".");
        same &= strlen(word) == 1 || strchr(word, '=') || strncmp(word, "intx", 4) == 0;
    }
    free(key);
    return same;
}

static bool has_mask(const char *name, const struct correction *row)
{
    const char *mask = strchr(row->name, '.');
    return mask && strncmp(name, row->name, (size_t)(mask - row->name)) == 0 &&
           name[mask - row->name] == ':' && has_word(name, ":", mask + 1, strlen(mask + 1));
}

static void apply(const struct correction *row, const char *written, struct event *event)
{
    /* With modifiers, libpfm4's bits beside the code are the user's. */
    const bool modified =
        strchr(written, '=') || strrchr(written, ':') == written + strlen(written) - 2;
    const uint64_t kept = modified ? event->select & ~SELECT_CODE : 0;
    const uint64_t implied = row->select & (kept & SELECT_CMASK ? ~SELECT_CMASK : UINT64_MAX);
    if (row->select == DISPUTED)
        event_refuse(event, "libpfm4 and Intel's list disagree on it: give its bits, as cpu/.../");
    event->select = kept | implied;
    event->extra_value = row->frontend;
}

void x86_correct(const struct abi_cpu *cpu, const char *written, struct event *event)
{
    const char *pmu = event->canonical, *full = strstr(pmu, "::") + 2;
    const struct correction *mixed = NULL;
    for (const struct correction *row = corrections; row < corrections + COUNT(corrections);
         row++) {
        if (!has_word(row->pmus, " ", pmu, strcspn(pmu, ":")) ||
            (row->model && row->model != cpu->model))
            continue;
        if (is_just(written, row) || is_just(full, row)) {
            apply(row, written, event);
            return;
        }
        mixed = has_mask(full, row) ? row : mixed;
    }
    if (mixed)
        event_refuse(event, "libpfm4 has %s wrong: count that alone, or give the bits",
                     mixed->name);
}

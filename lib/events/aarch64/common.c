/* The events that mean the same on every PMUv3: Arm ARM, "Common event numbers". */
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/events/aarch64/aarch64.h"

const struct event_detail arm_common_events[] = {
    {"SW_INCR", "Writes to PMSWINC_EL0 that name this counter", 0x00},
    {"L1I_CACHE_REFILL", "Lines brought into the L1 instruction cache", 0x01},
    {"L1I_TLB_REFILL", "Entries brought into the L1 instruction TLB", 0x02},
    {"L1D_CACHE_REFILL", "Lines brought into the L1 data cache", 0x03},
    {"L1D_CACHE", "Accesses to the L1 data cache", 0x04},
    {"L1D_TLB_REFILL", "Entries brought into the L1 data TLB", 0x05},
    {"LD_RETIRED", "Loads retired", 0x06},
    {"ST_RETIRED", "Stores retired", 0x07},
    {"INST_RETIRED", "Instructions retired", 0x08},
    {"EXC_TAKEN", "Exceptions taken", 0x09},
    {"EXC_RETURN", "Returns from exceptions", 0x0a},
    {"CID_WRITE_RETIRED", "Writes to CONTEXTIDR", 0x0b},
    {"PC_WRITE_RETIRED", "Instructions retired that changed the PC", 0x0c},
    {"BR_IMMED_RETIRED", "Direct branches retired", 0x0d},
    {"BR_RETURN_RETIRED", "Function returns retired", 0x0e},
    {"UNALIGNED_LDST_RETIRED", "Unaligned loads and stores retired", 0x0f},
    {"BR_MIS_PRED", "Branches mispredicted or not predicted, speculative ones included", 0x10},
    {"CPU_CYCLES", "Core cycles", 0x11},
    {"BR_PRED", "Predictable branches, speculative ones included", 0x12},
    {"MEM_ACCESS", "Data accesses to memory", 0x13},
    {"L1I_CACHE", "Accesses to the L1 instruction cache", 0x14},
    {"L1D_CACHE_WB", "Lines written back from the L1 data cache", 0x15},
    {"L2D_CACHE", "Accesses to the L2 data or unified cache", 0x16},
    {"L2D_CACHE_REFILL", "Lines brought into the L2 data or unified cache", 0x17},
    {"L2D_CACHE_WB", "Lines written back from the L2 data or unified cache", 0x18},
    {"BUS_ACCESS", "Transfers on the core's bus", 0x19},
    {"MEMORY_ERROR", "Parity or ECC errors in the core's own memories", 0x1a},
    {"INST_SPEC", "Instructions executed, speculative ones included", 0x1b},
    {"TTBR_WRITE_RETIRED", "Writes to a translation table base register", 0x1c},
    {"BUS_CYCLES", "Cycles of the core's bus", 0x1d},
    {"CHAIN", "Overflows of the even counter below this one", 0x1e},
    {"L1D_CACHE_ALLOCATE", "Lines allocated in the L1 data cache with no refill", 0x1f},
    {"L2D_CACHE_ALLOCATE", "Lines allocated in the L2 cache with no refill", 0x20},
    {"BR_RETIRED", "Branches retired, taken or not", 0x21},
    {"BR_MIS_PRED_RETIRED", "Mispredicted branches retired", 0x22},
    {"STALL_FRONTEND", "Cycles that issued nothing, since the front end had nothing", 0x23},
    {"STALL_BACKEND", "Cycles that issued nothing, since the back end took nothing", 0x24},
    {"L1D_TLB", "Look-ups in the L1 data TLB", 0x25},
    {"L1I_TLB", "Look-ups in the L1 instruction TLB", 0x26},
    {"L2I_CACHE", "Accesses to the L2 instruction cache", 0x27},
    {"L2I_CACHE_REFILL", "Lines brought into the L2 instruction cache", 0x28},
    {"L3D_CACHE_ALLOCATE", "Lines allocated in the L3 cache with no refill", 0x29},
    {"L3D_CACHE_REFILL", "Lines brought into the L3 cache", 0x2a},
    {"L3D_CACHE", "Accesses to the L3 cache", 0x2b},
    {"L3D_CACHE_WB", "Lines written back from the L3 cache", 0x2c},
    {"L2D_TLB_REFILL", "Entries brought into the L2 data or unified TLB", 0x2d},
    {"L2I_TLB_REFILL", "Entries brought into the L2 instruction TLB", 0x2e},
    {"L2D_TLB", "Look-ups in the L2 data or unified TLB", 0x2f},
    {"L2I_TLB", "Look-ups in the L2 instruction TLB", 0x30},
    {"REMOTE_ACCESS", "Accesses to another socket", 0x31},
    {"LL_CACHE", "Accesses to the last-level cache", 0x32},
    {"LL_CACHE_MISS", "Misses in the last-level cache", 0x33},
    {"DTLB_WALK", "Data accesses that walked the page tables", 0x34},
    {"ITLB_WALK", "Fetches that walked the page tables", 0x35},
    {"LL_CACHE_RD", "Reads from the last-level cache", 0x36},
    {"LL_CACHE_MISS_RD", "Reads that missed the last-level cache", 0x37},
    {"REMOTE_ACCESS_RD", "Reads from another socket", 0x38},
    {"L1D_CACHE_LMISS_RD", "Reads that missed the L1 data cache and waited long", 0x39},
    {"OP_RETIRED", "Micro-operations retired", 0x3a},
    {"OP_SPEC", "Micro-operations executed, speculative ones included", 0x3b},
    {"STALL", "Cycles that issued nothing", 0x3c},
    {"STALL_SLOT_BACKEND", "Issue slots left empty by the back end", 0x3d},
    {"STALL_SLOT_FRONTEND", "Issue slots left empty by the front end", 0x3e},
    {"STALL_SLOT", "Issue slots left empty", 0x3f},
    {"CNT_CYCLES", "Cycles at the generic timer's constant rate", 0x4004},
    {"STALL_BACKEND_MEM", "Back-end stall cycles with a last-level miss outstanding", 0x4005},
    {"L1I_CACHE_LMISS", "Fetches that missed the L1 instruction cache and waited long", 0x4006},
    {"L2D_CACHE_LMISS_RD", "Reads that missed the L2 cache and waited long", 0x4009},
    {"L2I_CACHE_LMISS", "Fetches that missed the L2 instruction cache and waited long", 0x400a},
    {"L3D_CACHE_LMISS_RD", "Reads that missed the L3 cache and waited long", 0x400b},
    {"LDST_ALIGN_LAT", "Accesses that their alignment delayed", 0x4020},
    {"LD_ALIGN_LAT", "Loads that their alignment delayed", 0x4021},
    {"ST_ALIGN_LAT", "Stores that their alignment delayed", 0x4022},
    {"MEM_ACCESS_CHECKED", "Accesses whose memory tag was checked", 0x4024},
    {"MEM_ACCESS_CHECKED_RD", "Reads whose memory tag was checked", 0x4025},
    {"MEM_ACCESS_CHECKED_WR", "Writes whose memory tag was checked", 0x4026},
    {NULL, NULL, 0},
};

/* What Linux counts for perf's names (drivers/perf/arm_pmuv3.c). A later row is a second choice. */
static const struct {
    const char *name;
    uint16_t number;
} generics[] = {
    {"cycles", 0x11},
    {"instructions", 0x08},
    {"branches", 0x21},
    {"branches", 0x0c},
    {"branch-misses", 0x10},
    {"cache-references", 0x04},
    {"cache-misses", 0x03},
    {"bus-cycles", 0x1d},
    {"stalled-cycles-frontend", 0x23},
    {"stalled-cycles-backend", 0x24},
    {"L1-dcache-loads", 0x04},
    {"L1-dcache-load-misses", 0x03},
    {"L1-icache-loads", 0x14},
    {"L1-icache-load-misses", 0x01},
    {"LLC-loads", 0x36},
    {"LLC-load-misses", 0x37},
    {"dTLB-loads", 0x25},
    {"dTLB-load-misses", 0x05},
    {"iTLB-loads", 0x26},
    {"iTLB-load-misses", 0x02},
};

bool arm_generic(const struct abi_cpu *cpu, const char *name, struct event *event)
{
    bool found = false;
    for (size_t i = 0; i < COUNT(generics); i++) {
        if (strcmp(name, generics[i].name) != 0)
            continue;
        if (!found || !abi_may_count(&cpu->pmu, event->select))
            event->select = generics[i].number;
        found = true;
    }
    return found;
}

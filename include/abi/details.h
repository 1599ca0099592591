/* What a counter with ABI_COUNT_DETAILS adds to each sample: the CPU's own words, undecoded. */
#pragma once

#include <stdint.h>

#define ABI_MAX_BRANCHES 32

enum abi_data_format {
    ABI_DATA_NONE,
    ABI_DATA_PEBS, /* the address, the source and the latency */
    ABI_DATA_IBS,  /* IbsOpData2, IbsOpData3 and the address */
};

/* Those up to 7 are the numbers of Intel's IA32_PERF_CAPABILITIES. */
enum abi_branch_format {
    ABI_BRANCHES_FLAGS = 4, /* Haswell: three flags atop `from` */
    ABI_BRANCHES_INFO,      /* Skylake */
    ABI_BRANCHES_TIME,      /* Goldmont: a flag atop `from`, and cycles atop `to` */
    ABI_BRANCHES_INFO2,     /* Tremont */
    ABI_BRANCHES_ARCHITECTURAL,
    ABI_BRANCHES_AMD,
};

struct abi_branch {
    uint64_t from, to, info;
};

/* A record holds only the first `branch_count` branches. The latest is first. */
struct abi_detail {
    uint16_t data_format, branch_format;
    uint32_t branch_count;
    uint64_t data[3];
    struct abi_branch branches[ABI_MAX_BRANCHES];
};

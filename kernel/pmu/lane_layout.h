/* What the short overflow paths, which are assembly, know of the kernel. */
#pragma once

/* In struct lane. */
#define LANE_CURSOR  0
#define LANE_LIMIT   8
#define LANE_TAG     16
#define LANE_LATEST  24
#define LANE_LEAST   32
#define LANE_SPREAD  40
#define LANE_PERIODS 48
#define LANE_TAKEN   56
#define LANE_READER  64
#define LANE_WRITER  72
#define LANE_HIGH    80
#define LANE_BIT     88
#define LANE_CACHE   96
#define LANE_BYTES   112

#define MOST_LANES 8
#define LANE_MULTIPLIER                                                                            \
    0x93d765dd /* draws periods: modulo 2^32, from an odd seed; by the high bits */

/* In struct abi_record. */
#define RECORD_WORDS   8
#define RECORD_CALLERS 12
#define RECORD_REST    16
#define MOST_CALLERS   4096

/* In struct unwind_cache, and its struct cached_rule. */
#define CACHED_RULES   4096
#define CACHE_REGION   0x20000
#define CACHE_ENTRIES  0x20008
#define CACHE_DETOUR   0x20010
#define CACHED_RET     12
#define CACHED_FP      16
#define CACHED_KIND    22
#define CACHED_STEP    24
#define KIND_FP        1
#define KIND_OUTERMOST 8

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has QEMU's CPUID leaves describe the model's caches. */
#include "vcpu.h"

static CPUCacheInfo describe_cache(enum CacheType type, uint8_t level, uint64_t size, uint64_t ways)
{
    const uint64_t line = baremeter_config.line;

    return (CPUCacheInfo){
        .type = type,
        .level = level,
        .size = (uint32_t)size,
        .line_size = (uint16_t)line,
        .associativity = (uint8_t)ways,
        .partitions = 1,
        .sets = (uint32_t)(size / line / ways),
        .lines_per_tag = 1,
        .self_init = true,
        .share_level = level == 3 ? CPU_TOPOLOGY_LEVEL_DIE : CPU_TOPOLOGY_LEVEL_CORE,
    };
}

void geometry_describe(struct vcpu *vcpu, CPUX86State *env)
{
    const struct config *config = &baremeter_config;
    CPUCacheInfo *caches = vcpu->described;

    caches[0] = describe_cache(DATA_CACHE, 1, config->l1d, config->l1_ways);
    caches[1] = describe_cache(INSTRUCTION_CACHE, 1, config->l1i, config->l1_ways);
    caches[2] = describe_cache(UNIFIED_CACHE, 2, config->l2, config->l2_ways);
    caches[3] = describe_cache(UNIFIED_CACHE, 3, config->llc, config->llc_ways);
    env->cache_info_cpuid2 = env->cache_info_cpuid4 = env->cache_info_amd =
        (CPUCaches){&caches[0], &caches[1], &caches[2], &caches[3]};
}

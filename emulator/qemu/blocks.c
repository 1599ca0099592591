/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What blocks need when they run. */
#include "vcpu.h"

#include "accel/tcg/internal-common.h"
#include "exec/helper-proto.h"
#include "exec/translation-block.h"

bool baremeter_lacks_fuel(CPUState *cs, int instructions)
{
    const int32_t left = cpu_env(cs)->pmu_fuel;

    if (!baremeter_present || left >= instructions)
        return false;
    if (left > 0)
        cs->cflags_next_tb = (curr_cflags(cs) & ~(uint32_t)CF_COUNT_MASK) | (uint32_t)left;
    return true;
}

static __attribute__((noinline)) void finish_span(CPUX86State *env, const struct span *span,
                                                  int done)
{
    caches_finish(&env->pmu_vcpu->caches, span, done, env->pmu_addresses, &env->pmu_vcpu->work);
}

bool baremeter_span_is_quick(const struct span *span)
{
    return caches_suit(&baremeter_config, span, CPU_NEXT(first_cpu));
}

/* With a helper for each number of accesses, the host has no loop whose end it could mispredict. */
#define SHORT_SPAN(count)                                                                          \
    void helper_baremeter_span_of_##count(CPUX86State *env, const void *span)                      \
    {                                                                                              \
        struct vcpu *vcpu = env->pmu_vcpu;                                                         \
        const int done = caches_try(&vcpu->caches, span, count, env->pmu_addresses, &vcpu->work);  \
        if (done != (count))                                                                       \
            finish_span(env, span, done);                                                          \
    }

SHORT_SPAN(0)
SHORT_SPAN(1)
SHORT_SPAN(2)
SHORT_SPAN(3)
SHORT_SPAN(4)

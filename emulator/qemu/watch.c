/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes what translated code reports to the caches and the predictor. */
#include "vcpu.h"

#include "exec/helper-proto.h"

void helper_baremeter_span(CPUX86State *env, const void *span)
{
    struct vcpu *vcpu = env->pmu_vcpu;

    caches_run(&vcpu->caches, span, env->pmu_addresses, &vcpu->work);
}

void helper_baremeter_span_slowly(CPUX86State *env, const void *span)
{
    struct vcpu *vcpu = env->pmu_vcpu;

    caches_run_slowly(&vcpu->caches, span, env->pmu_addresses, &vcpu->work);
}

void baremeter_unwind(CPUState *cs, uint64_t pc, uint64_t progress)
{
    CPUX86State *env = cpu_env(cs);
    const struct span *whole = (const struct span *)(uintptr_t)(progress / PROGRESS_SPAN);
    const uint8_t retired = progress % PROGRESS_SPAN;

    env->pmu_fuel -= retired;
    if (!whole)
        return;

    struct span part = {.start = whole->start, .bytes = (uint16_t)(pc - whole->start)};
    while (part.count < whole->count && whole->accesses[part.count].instruction < retired) {
        const struct span_access access = whole->accesses[part.count];

        part.accesses[part.count++] = access;
        part.loads += access.kind == ACCESS_LOAD;
        part.stores += access.kind == ACCESS_STORE;
    }
    helper_baremeter_span_slowly(env, &part);
}

void helper_baremeter_flush_line(CPUX86State *env, uint64_t address)
{
    caches_flush_line(&env->pmu_vcpu->caches, address);
}

void helper_baremeter_flush_all(CPUX86State *env)
{
    caches_flush_all(&env->pmu_vcpu->caches);
}

static inline void note_prediction(struct vcpu *vcpu, bool missed)
{
    vcpu->mispredicted = missed;
    vcpu->work.mispredictions += missed;
}

void helper_baremeter_branched(CPUX86State *env, uint64_t pc)
{
    note_prediction(env->pmu_vcpu, predict_direction(&env->pmu_vcpu->predictor, pc, true));
}

void helper_baremeter_fell_through(CPUX86State *env, uint64_t pc)
{
    note_prediction(env->pmu_vcpu, predict_direction(&env->pmu_vcpu->predictor, pc, false));
}

void helper_baremeter_indirect(CPUX86State *env, uint64_t pc, uint64_t target)
{
    note_prediction(env->pmu_vcpu, predict_target(&env->pmu_vcpu->predictor, pc, target));
}

void helper_baremeter_call(CPUX86State *env, uint64_t return_address)
{
    predict_call(&env->pmu_vcpu->predictor, return_address);
}

void helper_baremeter_return(CPUX86State *env, uint64_t target)
{
    note_prediction(env->pmu_vcpu, predict_return(&env->pmu_vcpu->predictor, target));
}

void helper_baremeter_taken(CPUX86State *env, uint64_t from, uint64_t to, uint32_t kind)
{
    struct vcpu *vcpu = env->pmu_vcpu;

    /* Direct jumps and calls, and far branches, do not go through the predictor. */
    if (kind == BRANCH_JUMP || kind == BRANCH_CALL || kind == BRANCH_FAR)
        vcpu->mispredicted = false;
    lbr_branch(&vcpu->pmu, from, to, kind, vcpu->mispredicted);
}

void helper_baremeter_step(CPUX86State *env)
{
    struct vcpu *vcpu = env->pmu_vcpu;

    vcpu->work.instructions = (uint64_t)(vcpu->filled - env->pmu_fuel);
    if (pmu_overflows(&vcpu->pmu, vcpu->stepping, &vcpu->work))
        vcpu_leave_block(env);
}

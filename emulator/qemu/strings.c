/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Does most turns of a REP MOVS or REP STOS at once. Counts and time come out as turn by turn. */
#include "vcpu.h"

#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "system/cpu-timers.h"

static uint64_t bytes_left_in_page(uint64_t address)
{
    return TARGET_PAGE_SIZE - address % TARGET_PAGE_SIZE;
}

/* NULL unless it is plain memory, which an access would reach without a fault. */
static uint8_t *plain_memory(CPUX86State *env, uint64_t address, uint64_t bytes, MMUAccessType type,
                             uintptr_t return_address)
{
    void *host;

    return probe_access_flags(env, address, (int)bytes, type, cpu_mmu_index(env_cpu(env), false),
                              true, &host, return_address)
               ? NULL
               : host;
}

static void fill_with(uint8_t *to, uint64_t bytes, uint64_t value, unsigned size)
{
    stn_le_p(to, (int)size, value);
    for (uint64_t done = size; done < bytes; done *= 2)
        memcpy(to + done, to, MIN(done, bytes - done));
}

/* The translated code that follows does one more turn, and takes any fault. */
void helper_baremeter_string(CPUX86State *env, uint32_t size, uint32_t copies)
{
    const uint64_t from = env->regs[R_ESI], to = env->regs[R_EDI];
    uint32_t *ticks = &env_cpu(env)->neg.icount_decr.u16.low;
    uint64_t turns = MIN(env->regs[R_ECX] - 1, bytes_left_in_page(to) / size);

    if (copies)
        turns = MIN(turns, bytes_left_in_page(from) / size);
    if (icount_enabled())
        turns = MIN(turns, *ticks);
    if (!turns || env->df < 0)
        return;

    const uint64_t bytes = turns * size;
    const uint8_t *source = copies ? plain_memory(env, from, bytes, MMU_DATA_LOAD, GETPC()) : NULL;
    if (copies && !source)
        return;

    uint8_t *target = plain_memory(env, to, bytes, MMU_DATA_STORE, GETPC());
    if (!target || (copies && (uintptr_t)target - (uintptr_t)source < bytes))
        return;
    if (copies)
        memmove(target, source, bytes);
    else
        fill_with(target, bytes, env->regs[R_EAX], size);

    env->regs[R_ECX] -= turns;
    env->regs[R_EDI] += bytes;
    env->regs[R_ESI] += copies ? bytes : 0;
    if (icount_enabled())
        *ticks -= (uint32_t)turns;

    struct vcpu *vcpu = env->pmu_vcpu;
    if (!(env_cpu(env)->tcg_cflags >> CF_WATCH_SHIFT & WATCH_MEMORY))
        return;
    vcpu->work.turns += turns;
    if (copies)
        caches_sweep(&vcpu->caches, ACCESS_LOAD, from, turns, size, &vcpu->work);
    caches_sweep(&vcpu->caches, ACCESS_STORE, to, turns, size, &vcpu->work);
}

#include "user/monitor/linux/handlers.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "user/monitor/linux/interrupt.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/threads.h"

#define AUTODISARM  INT32_MIN /* SS_AUTODISARM */
#define LEAST_STACK 2048

/* Only for threads that have needed one. */
struct thread_signals {
    uint32_t id;
    stack_t stack; /* of size 0 if there is none */
    bool has_own_mask;
    uint64_t own_mask; /* while a call has put another in its place */
};

static struct thread_signals *threads;
static size_t thread_count;

void handlers_reset(void)
{
    free(threads);
    threads = NULL;
    thread_count = 0;
}

static struct thread_signals *state_of(uint32_t id)
{
    for (size_t i = 0; i < thread_count; i++)
        if (threads[i].id == id)
            return &threads[i];
    size_t kept = 0;
    for (size_t i = 0; i < thread_count; i++)
        if (thread_get(threads[i].id, &(struct abi_thread){0}))
            threads[kept++] = threads[i];
    thread_count = kept + 1;
    threads = xreallocarray(threads, thread_count, sizeof *threads);
    threads[kept] = (struct thread_signals){.id = id};
    return &threads[kept];
}

/* With the flags that say whether it is in use. */
static stack_t stack_at(const stack_t *stack, uint64_t sp)
{
    stack_t told = *stack;
    if (!stack->ss_size)
        told.ss_flags = SS_DISABLE;
    else if (sp - (uintptr_t)stack->ss_sp - 1 < stack->ss_size && !(stack->ss_flags & AUTODISARM))
        told.ss_flags = SS_ONSTACK;
    return told;
}

static int set_stack(stack_t *stack, const stack_t *asked, uint64_t sp)
{
    const int mode = asked->ss_flags & ~AUTODISARM;
    if (stack_at(stack, sp).ss_flags == SS_ONSTACK)
        return -EPERM;
    if (mode && mode != SS_DISABLE && mode != SS_ONSTACK)
        return -EINVAL;
    if (mode != SS_DISABLE && asked->ss_size < LEAST_STACK)
        return -ENOMEM;
    *stack = mode == SS_DISABLE
                 ? (stack_t){0}
                 : (stack_t){asked->ss_sp, asked->ss_flags & AUTODISARM, asked->ss_size};
    return 0;
}

int signal_exchange_stack(uint32_t thread, const stack_t *stack, stack_t *old)
{
    struct context context;
    stack_t *const own = &state_of(thread)->stack;
    KERNEL(ABI_CONTEXT_GET, thread, (uintptr_t)&context);
    *old = stack_at(own, frame_sp(&context));
    return stack ? set_stack(own, stack, frame_sp(&context)) : 0;
}

static void set_mask(struct abi_thread *thread, uint64_t mask)
{
    thread->blocked_signals = mask & ~UNBLOCKABLE;
    thread_set(thread);
}

int64_t signals_wait(const struct call *call, uint64_t mask_address, uint64_t bits,
                     uint64_t deadline_ns, uint64_t wake_ns)
{
    struct abi_thread thread;
    uint64_t mask;
    if (mask_address && thread_get(call->thread, &thread)) {
        if (call_read(mask_address, &mask, sizeof mask) < 0)
            return -EFAULT;
        struct thread_signals *const state = state_of(call->thread);
        state->has_own_mask = true;
        state->own_mask = thread.blocked_signals;
        set_mask(&thread, mask);
    }
    KERNEL(ABI_WAIT, call->thread, bits, MIN(deadline_ns, wake_ns), deadline_ns);
    return CALL_LATER;
}

void signals_end_wait(const struct call *call)
{
    struct thread_signals *const state = call->again ? state_of(call->thread) : NULL;
    struct abi_thread thread;
    if (state && state->has_own_mask && thread_get(call->thread, &thread)) {
        state->has_own_mask = false;
        set_mask(&thread, state->own_mask);
    }
}

void handler_enter(struct abi_thread *thread, const struct signal_action *action,
                   const siginfo_t *info)
{
    struct thread_signals *const own = state_of(thread->id);
    struct context context;
    KERNEL(ABI_CONTEXT_GET, thread->id, (uintptr_t)&context);
    if (thread->calling)
        interrupt_call(thread, &context, action->flags & SA_RESTART);

    const struct frame_state state = {own->has_own_mask ? own->own_mask : thread->blocked_signals,
                                      stack_at(&own->stack, frame_sp(&context))};
    const bool is_on = state.stack.ss_flags == SS_ONSTACK;
    const bool moves = action->flags & SA_ONSTACK && own->stack.ss_size && !is_on;
    const uint64_t floor = moves || is_on ? (uintptr_t)own->stack.ss_sp : 0;
    if (!frame_push(&context, floor, moves ? floor + own->stack.ss_size : frame_sp(&context),
                    action, info, &state)) {
        KERNEL(ABI_KILL, SIGSEGV, thread->id);
        return;
    }
    own->has_own_mask = false;
    if (own->stack.ss_flags & AUTODISARM)
        own->stack = (stack_t){0};
    set_mask(thread, thread->blocked_signals | action->mask |
                         (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(info->si_signo)));
    KERNEL(ABI_CONTEXT_SET, thread->id, (uintptr_t)&context);
}

LINUX_CALL(rt_sigreturn)
{
    struct abi_thread thread;
    struct context context;
    struct frame_state state;
    KERNEL(ABI_CONTEXT_GET, call->thread, (uintptr_t)&context);
    if (!frame_pop(&context, &state) || !thread_get(call->thread, &thread)) {
        KERNEL(ABI_KILL, SIGSEGV, call->thread);
        return CALL_LATER;
    }
    set_stack(&state_of(call->thread)->stack, &state.stack, frame_sp(&context));
    set_mask(&thread, state.mask);
    KERNEL(ABI_CONTEXT_SET, call->thread, (uintptr_t)&context);
    return CALL_LATER;
}

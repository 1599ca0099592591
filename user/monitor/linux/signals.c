#include "user/monitor/linux/signals.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "user/monitor/linux/interrupt.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/threads.h"

#define FIRST_QUEUED 32 /* from here on, a signal may be pending many times */
#define MOST_PENDING 1024
#define AUTODISARM   INT32_MIN /* SS_AUTODISARM */
#define LEAST_STACK  2048

#define IGNORED_BY_DEFAULT                                                                         \
    (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))

struct pending {
    uint32_t thread; /* 0: any */
    siginfo_t info;
};

/* Only for threads that have needed one. */
struct thread_signals {
    uint32_t id;
    stack_t stack; /* of size 0 if there is none */
    bool has_own_mask;
    uint64_t own_mask; /* while a call has put another in its place */
};

uint64_t signals_sent;

static struct signal_action actions[SIGNALS + 1];
static struct pending pending[MOST_PENDING]; /* the lowest number first */
static size_t pending_count;
static struct thread_signals *threads;
static size_t thread_count;
static struct abi_watch wanted, watched; /* the second is what the kernel was last told */

void signals_reset(void)
{
    memset(actions, 0, sizeof actions);
    free(threads);
    threads = NULL;
    thread_count = pending_count = 0;
    wanted = watched = (struct abi_watch){.alarm_ns = ABI_NEVER};
}

void signals_set_alarm(uint64_t ns)
{
    wanted.alarm_ns = ns;
    watched.alarm_ns = 0; /* the kernel forgets one that has come */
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

static bool is_ignored(int number)
{
    const uint64_t handler = actions[number].handler;
    return handler == (uintptr_t)SIG_IGN || (!handler && SIGNAL_BIT(number) & IGNORED_BY_DEFAULT);
}

static siginfo_t take_at(size_t index)
{
    const siginfo_t info = pending[index].info;
    memmove(pending + index, pending + index + 1, (--pending_count - index) * sizeof *pending);
    return info;
}

struct signal_action signal_exchange_action(int number, const struct signal_action *action)
{
    const struct signal_action old = actions[number];
    if (!action)
        return old;
    actions[number] = *action;
    actions[number].mask &= ~UNBLOCKABLE;
    wanted.caught_signals &= ~SIGNAL_BIT(number);
    if (action->handler > (uintptr_t)SIG_IGN)
        wanted.caught_signals |= SIGNAL_BIT(number);
    for (size_t i = pending_count; is_ignored(number) && i--;)
        if (pending[i].info.si_signo == number)
            take_at(i);
    return old;
}

siginfo_t signal_from_self(int number, int code)
{
    siginfo_t info = {.si_signo = number, .si_code = code};
    info.si_pid = ABI_PROCESS_ID;
    info.si_uid = process.spawn.user;
    return info;
}

bool signal_send(uint32_t thread, const siginfo_t *info)
{
    size_t at = 0;
    for (; at < pending_count && pending[at].info.si_signo <= info->si_signo; at++)
        if (pending[at].info.si_signo == info->si_signo && pending[at].thread == thread &&
            info->si_signo < FIRST_QUEUED)
            return true;
    /* The last places are kept for the signals that do not queue. */
    if (pending_count >= MOST_PENDING - (info->si_signo < FIRST_QUEUED ? 0 : 2 * FIRST_QUEUED))
        return false;
    memmove(pending + at + 1, pending + at, (pending_count++ - at) * sizeof *pending);
    pending[at] = (struct pending){thread, *info};
    signals_sent++;
    KERNEL(ABI_WAKE, SIGNALS_WAKE_BIT);
    return true;
}

static bool is_for(const struct pending *signal, uint32_t thread)
{
    return !signal->thread || signal->thread == thread;
}

uint64_t signals_pending(uint32_t thread)
{
    uint64_t set = 0;
    for (size_t i = 0; i < pending_count; i++)
        set |= is_for(&pending[i], thread) ? SIGNAL_BIT(pending[i].info.si_signo) : 0;
    return set;
}

bool signal_take(uint32_t thread, uint64_t set, siginfo_t *info)
{
    for (size_t i = 0; i < pending_count; i++) {
        if (is_for(&pending[i], thread) && SIGNAL_BIT(pending[i].info.si_signo) & set) {
            *info = take_at(i);
            return true;
        }
    }
    return false;
}

siginfo_t *signal_of_timer(int id)
{
    for (size_t i = 0; i < pending_count; i++)
        if (pending[i].info.si_code == SI_TIMER && pending[i].info.si_timerid == id)
            return &pending[i].info;
    return NULL;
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

static void run_handler(struct abi_thread *thread, const siginfo_t *info)
{
    const int number = info->si_signo;
    const struct signal_action action = actions[number];
    struct thread_signals *const own = state_of(thread->id);
    struct context context;
    KERNEL(ABI_CONTEXT_GET, thread->id, (uintptr_t)&context);
    if (thread->calling)
        interrupt_call(thread, &context, action.flags & SA_RESTART);

    const struct frame_state state = {own->has_own_mask ? own->own_mask : thread->blocked_signals,
                                      stack_at(&own->stack, frame_sp(&context))};
    const bool is_on = state.stack.ss_flags == SS_ONSTACK;
    const bool moves = action.flags & SA_ONSTACK && own->stack.ss_size && !is_on;
    const uint64_t floor = moves || is_on ? (uintptr_t)own->stack.ss_sp : 0;
    if (!frame_push(&context, floor, moves ? floor + own->stack.ss_size : frame_sp(&context),
                    &action, info, &state)) {
        KERNEL(ABI_KILL, SIGSEGV, thread->id);
        return;
    }
    own->has_own_mask = false;
    if (own->stack.ss_flags & AUTODISARM)
        own->stack = (stack_t){0};
    if (action.flags & SA_RESETHAND)
        signal_exchange_action(number, &(struct signal_action){.flags = action.flags});
    set_mask(thread, thread->blocked_signals | action.mask |
                         (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(number)));
    KERNEL(ABI_CONTEXT_SET, thread->id, (uintptr_t)&context);
}

/* Whether it waits for that signal in rt_sigtimedwait. */
static bool awaits(const struct abi_thread *thread, int number)
{
    uint64_t set;
    return thread->calling && thread->call.number == __NR_rt_sigtimedwait &&
           call_read(thread->call.arg[0], &set, sizeof set) == 0 &&
           set & ~UNBLOCKABLE & SIGNAL_BIT(number);
}

/* The oldest thread that will have it. Profiling's signals prefer one that is using CPU time. */
static bool find_taker(const struct pending *signal, struct abi_thread *taker)
{
    const int number = signal->info.si_signo;
    bool found = false;
    for (struct abi_thread thread = {.id = signal->thread ? signal->thread - 1 : 0};
         thread_next(&thread) && is_for(signal, thread.id);) {
        if (thread.blocked_signals & SIGNAL_BIT(number) && !awaits(&thread, number))
            continue;
        if (!found || !thread.calling)
            *taker = thread;
        found = true;
        if (!thread.calling || (number != SIGPROF && number != SIGVTALRM))
            break;
    }
    return found;
}

static void give(struct abi_thread *thread, const siginfo_t *info)
{
    const uint64_t info_address = thread->call.arg[1];
    if (awaits(thread, info->si_signo))
        KERNEL(ABI_REPLY, thread->id,
               (uint64_t)((info_address ? call_write(info_address, info, sizeof *info) : 0)
                              ?: info->si_signo));
    else if (actions[info->si_signo].handler > (uintptr_t)SIG_IGN)
        run_handler(thread, info);
    else if (!is_ignored(info->si_signo))
        KERNEL(ABI_KILL, (uint64_t)info->si_signo, thread->id);
}

void signals_deliver(void)
{
    struct abi_thread thread;
    wanted.pending_signals = 0;
    for (size_t i = 0; i < pending_count;) {
        if (find_taker(&pending[i], &thread)) {
            const siginfo_t info = take_at(i);
            give(&thread, &info);
        } else if (pending[i].thread && !thread_get(pending[i].thread, &thread)) {
            take_at(i);
        } else {
            wanted.pending_signals |= SIGNAL_BIT(pending[i++].info.si_signo);
        }
    }
    if (memcmp(&wanted, &watched, sizeof wanted) != 0) {
        watched = wanted;
        KERNEL(ABI_WATCH, (uintptr_t)&watched);
    }
}

static int64_t serve_fault(struct call *call)
{
    const int number = (int)call->arg[0];
    const bool has_address = call->arg[1];
    struct abi_thread thread;
    struct context context;
    struct abi_mapping mapping;
    /* Another thread may have taken the handler away since. */
    if (!(wanted.caught_signals & SIGNAL_BIT(number)) || !thread_get(call->thread, &thread)) {
        KERNEL(ABI_KILL, (uint64_t)number, call->thread);
        return CALL_LATER;
    }
    KERNEL(ABI_CONTEXT_GET, call->thread, (uintptr_t)&context);
    siginfo_t info = {.si_signo = number, .si_code = frame_fault_code(&context, number)};
    info.si_addr = (void *)(has_address ? call->arg[2] : info.si_code == SI_KERNEL ? 0 : call->ip);
    if (has_address && number == SIGBUS)
        info.si_code = BUS_ADRERR;
    else if (has_address)
        info.si_code = KERNEL(ABI_MAPPING, call->arg[2], (uintptr_t)&mapping) >= 0 &&
                               mapping.start <= call->arg[2]
                           ? SEGV_ACCERR
                           : SEGV_MAPERR;
    run_handler(&thread, &info);
    return CALL_LATER;
}

LINUX_UPCALL(ABI_UPCALL_FAULT, serve_fault);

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

#include "user/monitor/linux/signals.h"

#include <string.h>

#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/threads.h"

#define FIRST_QUEUED 32 /* from here on, a signal may be pending many times */
#define MOST_PENDING 1024

#define IGNORED_BY_DEFAULT                                                                         \
    (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))

struct pending {
    uint32_t thread; /* 0: any */
    siginfo_t info;
};

uint64_t signals_sent;

static struct signal_action actions[SIGNALS + 1];
static struct pending pending[MOST_PENDING]; /* the lowest number first */
static size_t pending_count;
static struct abi_watch wanted, watched; /* the second is what the kernel was last told */

void signals_reset(void)
{
    memset(actions, 0, sizeof actions);
    handlers_reset();
    pending_count = 0;
    wanted = watched = (struct abi_watch){.alarm_ns = ABI_NEVER};
}

void signals_set_alarm(uint64_t ns)
{
    wanted.alarm_ns = ns;
    watched.alarm_ns = 0; /* the kernel forgets one that has come */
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

static void run_handler(struct abi_thread *thread, const siginfo_t *info)
{
    const struct signal_action action = actions[info->si_signo];
    if (action.flags & SA_RESETHAND)
        signal_exchange_action(info->si_signo, &(struct signal_action){.flags = action.flags});
    handler_enter(thread, &action, info);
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

/* Linux's calls that send, catch and await signals. */
#include <errno.h>

#include "user/monitor/linux/clocks.h"
#include "user/monitor/linux/signals.h"
#include "user/monitor/linux/threads.h"

#define SET_BYTES sizeof(uint64_t)

LINUX_CALL(rt_sigaction)
{
    const int number = (int)call->arg[0];
    struct signal_action action;
    if (number < 1 || number > SIGNALS || call->arg[3] != SET_BYTES ||
        (call->arg[1] && SIGNAL_BIT(number) & UNBLOCKABLE))
        return -EINVAL;
    if (call->arg[1] && call_read(call->arg[1], &action, sizeof action) < 0)
        return -EFAULT;
    action = signal_exchange_action(number, call->arg[1] ? &action : NULL);
    return call->arg[2] ? call_write(call->arg[2], &action, sizeof action) : 0;
}

/* The kernel has served it, and says so because it let a pending signal through. */
LINUX_CALL(rt_sigprocmask)
{
    return 0;
}

LINUX_CALL(sigaltstack)
{
    stack_t stack, old;
    return (call->arg[0] ? call_read(call->arg[0], &stack, sizeof stack) : 0)
               ?: signal_exchange_stack(call->thread, call->arg[0] ? &stack : NULL, &old)
               ?: call->arg[1] ? call_write(call->arg[1], &old, sizeof old)
                               : 0;
}

LINUX_CALL(rt_sigpending)
{
    const uint64_t set = signals_pending(call->thread);
    return call->arg[1] > SET_BYTES ? -EINVAL : call_write(call->arg[0], &set, call->arg[1]);
}

LINUX_CALL(rt_sigsuspend)
{
    if (call->arg[1] != SET_BYTES || !call->arg[0])
        return call->arg[0] ? -EINVAL : -EFAULT;
    return signals_wait(call, call->arg[0], 0, ABI_NEVER, ABI_NEVER);
}

#ifdef __NR_pause
LINUX_CALL(pause)
{
    return signals_wait(call, 0, 0, ABI_NEVER, ABI_NEVER);
}
#endif

/* signals_deliver() ends the wait, even if the signal is already there. */
LINUX_CALL(rt_sigtimedwait)
{
    uint64_t set, ns = ABI_NEVER;
    if (call->arg[3] != SET_BYTES)
        return -EINVAL;
    if (call->again)
        return -EAGAIN;
    return call_read(call->arg[0], &set, sizeof set)
               ?: (call->arg[2] ? time_read(call->arg[2], TIMESPEC, &ns) : 0)
               ?: signals_wait(call, 0, 0, time_add(call->now_ns, ns), ABI_NEVER);
}

/* `thread` is 0 for the process. `info_address` is 0 unless the caller made the siginfo. */
static int64_t send(uint32_t thread, uint64_t number, uint64_t info_address)
{
    siginfo_t info = signal_from_self(0, thread ? SI_TKILL : SI_USER);
    if (thread && !thread_get(thread, &(struct abi_thread){0}))
        return -ESRCH;
    if ((uint32_t)number > SIGNALS)
        return -EINVAL;
    if (info_address && call_read(info_address, &info, sizeof info) < 0)
        return -EFAULT;
    info.si_signo = (int)number;
    return !info.si_signo || signal_send(thread, &info) ? 0 : -EAGAIN;
}

static int64_t send_to_thread(uint64_t process_id, uint64_t thread, uint64_t number, uint64_t info)
{
    if ((int)process_id <= 0 || (int)thread <= 0)
        return -EINVAL;
    return (int)process_id == ABI_PROCESS_ID ? send((uint32_t)thread, number, info) : -ESRCH;
}

/* 0 is the caller's group, and -1 every process but the caller. */
LINUX_CALL(kill)
{
    return (uint32_t)call->arg[0] <= ABI_PROCESS_ID ? send(0, call->arg[1], 0) : -ESRCH;
}

LINUX_CALL(tkill)
{
    return send_to_thread(ABI_PROCESS_ID, call->arg[0], call->arg[1], 0);
}

LINUX_CALL(tgkill)
{
    return send_to_thread(call->arg[0], call->arg[1], call->arg[2], 0);
}

LINUX_CALL(rt_sigqueueinfo)
{
    return (int)call->arg[0] == ABI_PROCESS_ID ? send(0, call->arg[1], call->arg[2]) : -ESRCH;
}

LINUX_CALL(rt_tgsigqueueinfo)
{
    return send_to_thread(call->arg[0], call->arg[1], call->arg[2], call->arg[3]);
}

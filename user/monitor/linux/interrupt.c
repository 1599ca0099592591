/* signal(7), "Interruption of system calls and library functions by signal handlers". */
#include "user/monitor/linux/interrupt.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/param.h>
#include <time.h>

#include "user/monitor/linux/clocks.h"
#include "user/monitor/linux/process.h"

static bool can_restart(const struct abi_upcall *call)
{
    switch (call->number) {
    case __NR_read:
    case __NR_readv:
    case __NR_write:
    case __NR_writev:
    case __NR_preadv2:
    case __NR_pwritev2:
    case __NR_recvfrom:
    case __NR_sendto:
    case __NR_fcntl:
    case __NR_flock:
        return true;
    case __NR_futex:
        return !call->arg[3];
    default:
        return false;
    }
}

static bool always_restarts(const struct abi_upcall *call)
{
    const int command = (int)call->arg[1] & FUTEX_CMD_MASK;
    return call->number == __NR_futex && (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2);
}

static void tell_time_left(const struct abi_upcall *call)
{
    const uint64_t left = call->deadline_ns - MIN(call->deadline_ns, process.run->now_ns);
    uint64_t address = 0;
    if (call->number == __NR_nanosleep)
        address = call->arg[1];
    else if (call->number == __NR_clock_nanosleep && !(call->arg[1] & TIMER_ABSTIME))
        address = call->arg[3];
    else if (call->number == __NR_pselect6)
        address = call->arg[4];
    if (address)
        time_write(address, TIMESPEC, left);
}

void interrupt_call(const struct abi_thread *thread, struct context *context, bool may_restart)
{
    const struct abi_upcall *const call = &thread->call;
    /* The kernel has changed the mask before it asks. */
    if (thread->progress || call->number == __NR_rt_sigprocmask) {
        frame_end_call(context, (int64_t)thread->progress);
    } else if (!call->again || always_restarts(call) || (may_restart && can_restart(call))) {
        frame_repeat_call(context);
    } else {
        tell_time_left(call);
        frame_end_call(context, -EINTR);
    }
}

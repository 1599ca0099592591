#include "user/monitor/linux/timers.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/time.h>
#include <time.h>

#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/signals.h"
#include "user/monitor/linux/threads.h"
#include "user/monitor/linux/timer.h"

#define INTERVAL_TIMERS 3 /* setitimer's, which come first */
#define MOST_TIMERS     256

/* The least that a task gets to run between two alarms. */
#define SHORTEST_WAIT_NS 20000

/* The kernel's alarm goes by running time, so a CPU clock is looked at again and again, as at
 * Linux's tick. */
#define TICK_NS 1000000

static struct signal_timer {
    struct timer timer;
    bool exists;
    uint32_t thread;     /* 0: any */
    siginfo_t info;      /* with the number 0, none is sent */
    int overruns;        /* of its latest signal */
    int former_overruns; /* of the one before, which the task has taken */
} timers[INTERVAL_TIMERS + MOST_TIMERS];

static size_t timers_used; /* those from here on are all zero */

void timers_reset(void)
{
    memset(timers, 0, timers_used * sizeof *timers);
    timers_used = INTERVAL_TIMERS;
}

static void expire(struct signal_timer *timer)
{
    const uint64_t count = timer_take(&timer->timer);
    if (!count || !timer->info.si_signo)
        return;
    siginfo_t *const earlier =
        timer->info.si_code == SI_TIMER ? signal_of_timer(timer->info.si_timerid) : NULL;
    siginfo_t info = timer->info;
    if (!earlier)
        timer->former_overruns = timer->overruns;
    timer->overruns =
        (int)MIN(earlier ? (uint64_t)earlier->si_overrun + count : count - 1, INT32_MAX);
    if (info.si_code == SI_TIMER)
        (earlier ?: &info)->si_overrun = timer->overruns;
    if (!earlier)
        signal_send(timer->thread, &info);
}

static int64_t look_at_timers(struct call *call)
{
    uint64_t wait = ABI_NEVER;
    for (struct signal_timer *timer = timers; timer < timers + timers_used; timer++) {
        if (!timer->timer.due)
            continue;
        expire(timer);
        const uint64_t left = timer_left(timer->timer);
        if (timer->timer.due)
            wait = MIN(wait, clock_is_cpu_time(timer->timer.clock)
                                 ? MAX(left / monitor.machine.cpu_count, TICK_NS)
                                 : MAX(left, SHORTEST_WAIT_NS));
    }
    signals_set_alarm(time_add(call->now_ns, wait));
    return call->number == ABI_UPCALL_ALARM ? CALL_LATER : 0;
}

LINUX_UPCALL(ABI_UPCALL_ALARM, look_at_timers);

/* Linux forgets the interval of one that is switched off, unless it goes by CPU time. */
static int64_t set_and_look(struct call *call, struct timer *timer, const uint64_t *addresses,
                            enum time_unit unit, bool absolute)
{
    const int status = timer_set(timer, addresses[0], addresses[1], unit, absolute);
    if (!timer->due && !clock_is_cpu_time(timer->clock))
        timer->interval = 0;
    return status ?: look_at_timers(call);
}

static struct timer *interval_timer(uint64_t which)
{
    static const int signals[INTERVAL_TIMERS] = {
        [ITIMER_REAL] = SIGALRM, [ITIMER_VIRTUAL] = SIGVTALRM, [ITIMER_PROF] = SIGPROF};
    if ((uint32_t)which >= INTERVAL_TIMERS)
        return NULL;
    struct signal_timer *const timer = &timers[(uint32_t)which];
    timer->info = (siginfo_t){.si_signo = signals[(uint32_t)which], .si_code = SI_KERNEL};
    timer->timer.clock = timer == &timers[ITIMER_REAL] ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;
    return &timer->timer;
}

LINUX_CALL(setitimer)
{
    struct timer *const timer = interval_timer(call->arg[0]);
    return timer ? set_and_look(call, timer, &call->arg[1], TIMEVAL, false) : -EINVAL;
}

LINUX_CALL(getitimer)
{
    const struct timer *const timer = interval_timer(call->arg[0]);
    return timer ? timer_tell(timer, call->arg[1], TIMEVAL) : -EINVAL;
}

#ifdef __NR_alarm
LINUX_CALL(alarm)
{
    struct timer *const timer = interval_timer(ITIMER_REAL);
    const uint64_t left = timer_left(*timer), seconds = (uint32_t)call->arg[0];
    timer->due = seconds ? call->now_ns + seconds * NS_PER_S : 0;
    timer->interval = 0;
    look_at_timers(call);
    return left ? (int64_t)MAX((left + NS_PER_S / 2) / NS_PER_S, 1) : 0;
}
#endif

LINUX_CALL(timer_create)
{
    int id = 0;
    while (timers[INTERVAL_TIMERS + id].exists)
        if (++id == MOST_TIMERS)
            return -EAGAIN;
    struct sigevent event = {.sigev_signo = SIGALRM, .sigev_value.sival_int = id};
    if (call->arg[1] && call_read(call->arg[1], &event, sizeof event) < 0)
        return -EFAULT;
    const bool silent = event.sigev_notify == SIGEV_NONE;
    struct signal_timer timer = {
        .timer.clock = clock_named(call, call->arg[0]),
        .exists = true,
        .thread = event.sigev_notify == SIGEV_THREAD_ID ? (uint32_t)event._sigev_un._tid : 0,
        .info = {.si_signo = silent ? 0 : event.sigev_signo, .si_code = SI_TIMER},
    };
    timer.info.si_timerid = id;
    timer.info.si_value = event.sigev_value;
    if (!clock_read(timer.timer.clock, &(uint64_t){0}) ||
        (!silent && (event.sigev_signo < 1 || event.sigev_signo > SIGNALS)) ||
        (event.sigev_notify == SIGEV_THREAD_ID ? !thread_get(timer.thread, &(struct abi_thread){0})
                                               : (unsigned)event.sigev_notify > SIGEV_THREAD))
        return -EINVAL;
    if (call_write(call->arg[2], &id, sizeof id) < 0)
        return -EFAULT;
    timers[INTERVAL_TIMERS + id] = timer;
    timers_used = MAX(timers_used, INTERVAL_TIMERS + (size_t)id + 1);
    return 0;
}

/* The calls whose first argument is a timer of timer_create's. */
static int64_t use_timer(struct call *call)
{
    const uint32_t id = (uint32_t)call->arg[0];
    struct signal_timer *const timer = id < MOST_TIMERS ? &timers[INTERVAL_TIMERS + id] : NULL;
    if (!timer || !timer->exists)
        return -EINVAL;
    switch (call->number) {
    case __NR_timer_settime:
        return set_and_look(call, &timer->timer, &call->arg[2], TIMESPEC,
                            call->arg[1] & TIMER_ABSTIME);
    case __NR_timer_gettime:
        return timer_tell(&timer->timer, call->arg[1], TIMESPEC);
    case __NR_timer_getoverrun:
        return signal_of_timer((int)id) ? timer->former_overruns : timer->overruns;
    default:
        *timer = (struct signal_timer){0};
        return 0;
    }
}

LINUX_UPCALL(__NR_timer_settime, use_timer);
LINUX_UPCALL(__NR_timer_gettime, use_timer);
LINUX_UPCALL(__NR_timer_getoverrun, use_timer);
LINUX_UPCALL(__NR_timer_delete, use_timer);

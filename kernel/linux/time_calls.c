/* Linux's calls for time. Every clock counts from the CPU's reset, so the date is in 1970. */
#include <asm/unistd.h>
#include <linux/resource.h>
#include <linux/time.h>

#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/syscall.h"

/* The time for which one CPU, or every CPU, has run the job. */
static uint64_t cpu_time_ns(bool whole_task)
{
    uint64_t ticks = 0;
    FOR_EACH_CPU (cpu) {
        if (!whole_task && cpu != this_cpu())
            continue;
        ticks += cpu->activity.ticks;
        /* Another CPU may resume after this look at the clock, or be a little ahead. */
        const uint64_t now = clock_ticks();
        if (LOAD(cpu->counters.running))
            ticks += now - min(now, LOAD(cpu->counters.resumed.ticks));
    }
    return clock_to_ns(ticks);
}

static uint64_t now_ns(uint32_t clock)
{
    if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
        return cpu_time_ns(clock == CLOCK_PROCESS_CPUTIME_ID);
    return clock_to_ns(clock_ticks());
}

/* Writes a timespec (a unit of 1 ns) or a timeval (1000 ns). */
static int64_t put_time(uint64_t address, uint64_t ns, uint64_t unit_ns)
{
    const uint64_t time[2] = {ns / NS_PER_S, ns % NS_PER_S / unit_ns};
    return put(address, time, sizeof time);
}

int64_t time_read_deadline(uint64_t address, bool absolute, uint64_t *tick)
{
    uint64_t time[2];
    if (!copy_in(time, address, sizeof time))
        return -EFAULT;
    if ((int64_t)time[0] < 0 || time[1] >= NS_PER_S)
        return -EINVAL;
    const uint64_t ns = min(time[0], NEVER / NS_PER_S - 1) * NS_PER_S + time[1];
    /* One more, since the conversion rounds down and a sleep must not be short. */
    *tick = min(absolute ? clock_from_ns(ns) : clock_after(ns), NEVER - 1) + 1;
    return 0;
}

static int64_t sleep(uint64_t address, bool absolute)
{
    uint64_t tick = 0;
    const int64_t status = time_read_deadline(address, absolute, &tick);
    if (status == 0)
        thread_sleep(tick, NULL);
    return status;
}

int64_t time_call(uint64_t number, const uint64_t *arg)
{
    switch (number) {
    case __NR_clock_gettime:
        return put_time(arg[1], now_ns((uint32_t)arg[0]), 1);
    case __NR_clock_getres:
        return arg[1] ? put_time(arg[1], max(clock_to_ns(1), 1), 1) : 0;
    case __NR_gettimeofday:
        return arg[0] ? put_time(arg[0], now_ns(CLOCK_REALTIME), 1000) : 0;
    case __NR_nanosleep:
        return sleep(arg[0], false);
    case __NR_clock_nanosleep:
        return sleep(arg[2], arg[1] & TIMER_ABSTIME);
    case __NR_getrusage:
        return put(arg[1], &(struct rusage){0}, sizeof(struct rusage))
                   ?: put_time(arg[1], cpu_time_ns((int)arg[0] != RUSAGE_THREAD), 1000);
    default:
        return -ENOSYS;
    }
}

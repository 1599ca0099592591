#include "kernel/linux/time.h"

#include <linux/time.h>

#include "kernel/scheduler.h"

#define DATE_CLOCKS (BIT(CLOCK_REALTIME) | BIT(CLOCK_REALTIME_COARSE) | BIT(CLOCK_TAI))
#define WALL_CLOCKS                                                                                \
    (DATE_CLOCKS | BIT(CLOCK_MONOTONIC) | BIT(CLOCK_MONOTONIC_RAW) | BIT(CLOCK_MONOTONIC_COARSE) | \
     BIT(CLOCK_BOOTTIME))

static bool is_one_of(uint32_t clock, uint64_t clocks)
{
    return clock < MAX_CLOCKS && clocks & BIT(clock);
}

static uint64_t start_of(uint32_t clock)
{
    return is_one_of(clock, DATE_CLOCKS) ? current_task()->spawn.date_ns : 0;
}

static uint64_t wall_ns(uint32_t clock)
{
    return start_of(clock) + clock_to_ns(task_ticks(current_task()));
}

/* The CPU time that is not yet added to a thread's. */
static uint64_t ticks_since_resume(const struct cpu *cpu)
{
    /* Another CPU may resume after this look at the clock, or be a little ahead. */
    const uint64_t now = clock_ticks();
    return LOAD(cpu->counters.running) ? now - min(now, LOAD(cpu->counters.resumed.ticks)) : 0;
}

static uint64_t thread_ns(void)
{
    return clock_to_ns(current_thread()->ticks + ticks_since_resume(this_cpu()));
}

static uint64_t process_ns(void)
{
    struct task *const task = current_task();
    uint64_t ticks = LOAD(task->cpu_ticks);
    FOR_EACH_CPU (cpu)
        ticks += ticks_since_resume(cpu);
    /* A CPU that is just pausing is in neither part of the sum. */
    task->cpu_ticks_told = max(task->cpu_ticks_told, ticks);
    return clock_to_ns(task->cpu_ticks_told);
}

/* Writes a timespec (a unit of 1 ns) or a timeval (1000 ns). */
static int64_t put_time(uint64_t address, uint64_t ns, uint64_t unit_ns)
{
    const uint64_t time[2] = {ns / NS_PER_S, ns % NS_PER_S / unit_ns};
    current_task()->run.read_clock = true;
    return put(address, time, sizeof time);
}

int64_t linux_clock_gettime(uint32_t clock, uint64_t address)
{
    if (clock == CLOCK_THREAD_CPUTIME_ID)
        return put_time(address, thread_ns(), 1);
    if (clock == CLOCK_PROCESS_CPUTIME_ID)
        return put_time(address, process_ns(), 1);
    return is_one_of(clock, WALL_CLOCKS) ? put_time(address, wall_ns(clock), 1) : CALL_ASKS;
}

uint64_t time_of_day_ns(void)
{
    current_task()->run.read_clock = true;
    return wall_ns(CLOCK_REALTIME);
}

int64_t linux_gettimeofday(uint64_t address, uint64_t zone_address)
{
    return (address ? put_time(address, time_of_day_ns(), 1000) : 0)
               ?: zone_address ? put(zone_address, &(struct timezone){0}, sizeof(struct timezone))
                               : 0;
}

int64_t tell_usage(uint64_t address)
{
    struct abi_usage usage = current_thread()->usage;
    usage.cpu_ns = thread_ns();
    return put(address, &usage, sizeof usage);
}

int64_t time_set_deadline(uint32_t clock, bool absolute, uint64_t address)
{
    uint64_t time[2];
    if (!copy_in(time, address, sizeof time))
        return -EFAULT;
    if ((int64_t)time[0] < 0 || time[1] >= NS_PER_S)
        return -EINVAL;
    const uint64_t ns = min(time[0], NEVER / NS_PER_S - 1) * NS_PER_S + time[1];
    current_task()->run.read_clock = true;
    current_thread()->wait.deadline =
        absolute ? clock_ticks_for(ns - min(ns, start_of(clock)))
                 : clock_add(task_ticks(current_task()), clock_ticks_for(ns));
    return 0;
}

int64_t linux_clock_nanosleep(uint32_t clock, uint32_t flags, uint64_t address)
{
    struct thread *const thread = current_thread();
    if (!is_one_of(clock, WALL_CLOCKS))
        return clock == CLOCK_PROCESS_CPUTIME_ID ? -EOPNOTSUPP : -EINVAL;
    if (thread->wait.again)
        return 0;
    const int64_t status = time_set_deadline(clock, flags & TIMER_ABSTIME, address);
    if (status == 0 && thread->task == &monitor)
        clock_sleep(thread->wait.deadline);
    return status || thread->task == &monitor ? status : thread_wait(thread, WAIT_TIME, 0, true);
}

int64_t linux_nanosleep(uint64_t address)
{
    return linux_clock_nanosleep(CLOCK_MONOTONIC, 0, address);
}

#include "user/monitor/linux/clocks.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <time.h>

#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/threads.h"

/* A negative clock is a CPU clock: an inverted ID, then this bit, then two for the kind. */
#define OF_THREAD 4
#define KINDS     3
#define SCHEDULED 2

int32_t clock_named(const struct call *call, uint64_t clock)
{
    const int32_t number = (int32_t)clock;
    const bool own = number == CLOCK_THREAD_CPUTIME_ID || (number >> 3 == ~0 && number & OF_THREAD);
    return own ? (int32_t)(~call->thread << 3 | OF_THREAD | SCHEDULED) : number;
}

bool clock_is_cpu_time(int32_t clock)
{
    return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID;
}

static bool read_cpu_clock(int32_t clock, uint64_t *ns)
{
    const uint32_t id = (uint32_t) ~(clock >> 3);
    struct abi_thread thread = {.usage = process.run->usage};
    const bool exists = clock & OF_THREAD ? thread_get(id, &thread) : id <= ABI_PROCESS_ID;
    *ns = thread.usage.cpu_ns;
    return exists && (clock & KINDS) != KINDS;
}

bool clock_read(int32_t clock, uint64_t *ns)
{
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI:
        *ns = process.spawn.date_ns + process.run->now_ns;
        return true;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME:
        *ns = process.run->now_ns;
        return true;
    case CLOCK_PROCESS_CPUTIME_ID:
        *ns = process.run->usage.cpu_ns;
        return true;
    default:
        return clock < 0 && read_cpu_clock(clock, ns);
    }
}

uint64_t time_add(uint64_t a, uint64_t b)
{
    return b > ABI_NEVER - a ? ABI_NEVER : a + b;
}

int time_read(uint64_t address, enum time_unit unit, uint64_t *ns)
{
    uint64_t time[2];
    if (call_read(address, time, sizeof time) < 0)
        return -EFAULT;
    if ((int64_t)time[0] < 0 || time[1] >= NS_PER_S / unit)
        return -EINVAL;
    *ns = MIN(time[0], INT64_MAX / NS_PER_S) * NS_PER_S + time[1] * unit;
    return 0;
}

int time_write(uint64_t address, enum time_unit unit, uint64_t ns)
{
    const uint64_t time[2] = {ns / NS_PER_S, ns % NS_PER_S / unit};
    return call_write(address, time, sizeof time);
}

/* The kernel answers for the clocks that have names. */
LINUX_CALL(clock_gettime)
{
    uint64_t ns;
    return clock_read(clock_named(call, call->arg[0]), &ns) ? time_write(call->arg[1], TIMESPEC, ns)
                                                            : -EINVAL;
}

LINUX_CALL(clock_getres)
{
    if (!clock_read(clock_named(call, call->arg[0]), &(uint64_t){0}))
        return -EINVAL;
    const uint64_t tick_ns = howmany(NS_PER_S, monitor.machine.tick_hz);
    return call->arg[1] ? time_write(call->arg[1], TIMESPEC, tick_ns) : 0;
}

static int64_t refuse_setting(struct call *call)
{
    (void)call;
    return -EPERM;
}

LINUX_UPCALL(__NR_clock_settime, refuse_setting);
LINUX_UPCALL(__NR_settimeofday, refuse_setting);

/* A page that is mapped is resident, so this is the present size and not the peak. */
static long resident_kib(void)
{
    uint64_t bytes = 0;
    for (struct abi_mapping mapping = {0};
         KERNEL(ABI_MAPPING, mapping.end, (uintptr_t)&mapping) >= 0;)
        bytes += mapping.protection ? mapping.end - mapping.start : 0;
    return (long)(bytes / 1024);
}

/* Time in the kernel is not kept apart: all is the user's. */
LINUX_CALL(getrusage)
{
    const int who = (int)call->arg[0];
    struct abi_thread thread = {.usage = process.run->usage};
    if (who == RUSAGE_CHILDREN)
        return call_write(call->arg[1], &(struct rusage){0}, sizeof(struct rusage));
    if (who != RUSAGE_SELF && (who != RUSAGE_THREAD || !thread_get(call->thread, &thread)))
        return -EINVAL;
    const struct rusage usage = {
        .ru_maxrss = resident_kib(),
        .ru_minflt = (long)thread.usage.page_faults,
        .ru_nvcsw = (long)thread.usage.waits,
        .ru_nivcsw = (long)thread.usage.preemptions,
    };
    return call_write(call->arg[1], &usage, sizeof usage)
               ?: time_write(call->arg[1], TIMEVAL, thread.usage.cpu_ns);
}

LINUX_CALL(times)
{
    const struct tms used = {.tms_utime = (clock_t)(process.run->usage.cpu_ns / NS_PER_TICK)};
    return (call->arg[0] ? call_write(call->arg[0], &used, sizeof used) : 0)
               ?: (int64_t)(call->now_ns / NS_PER_TICK);
}

/* Linux's calls on a thread's name, CPUs and priority. */
#include <errno.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/frame.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/threads.h"

/* The thread that the first argument names, 0 being the caller. */
static bool find_subject(const struct call *call, struct abi_thread *thread)
{
    return thread_get((uint32_t)call->arg[0] ?: call->thread, thread);
}

LINUX_CALL(sched_setaffinity)
{
    struct abi_thread thread;
    if (!find_subject(call, &thread))
        return -ESRCH;
    memset(thread.affinity, 0, sizeof thread.affinity);
    const size_t size = MIN((uint32_t)call->arg[1], sizeof thread.affinity);
    return call_read(call->arg[2], thread.affinity, size) ?: thread_set(&thread);
}

LINUX_CALL(sched_getaffinity)
{
    struct abi_thread thread;
    const uint32_t count = monitor.machine.cpu_count, size = howmany(count, 64) * sizeof(uint64_t);
    if ((uint32_t)call->arg[1] < size || call->arg[1] % sizeof(uint64_t))
        return -EINVAL;
    if (!find_subject(call, &thread))
        return -ESRCH;
    if (count % 64)
        thread.affinity[count / 64] &= (UINT64_C(1) << count % 64) - 1;
    return call_write(call->arg[2], thread.affinity, size) ?: (int64_t)size;
}

/* Threads take equal turns: there is one policy, and one priority. */
LINUX_CALL(sched_getscheduler)
{
    return find_subject(call, &(struct abi_thread){0}) ? SCHED_OTHER : -ESRCH;
}

LINUX_CALL(sched_getparam)
{
    return CALL_AS(call, sched_getscheduler, call->arg[0])
               ?: call_write(call->arg[1], &(int){0}, sizeof(int));
}

LINUX_CALL(sched_setscheduler)
{
    int priority;
    if ((int)call->arg[1] != SCHED_OTHER)
        return -EPERM;
    return CALL_AS(call, sched_getscheduler, call->arg[0])
               ?: call_read(call->arg[2], &priority, sizeof priority) ?: priority ? -EINVAL : 0;
}

LINUX_CALL(sched_setparam)
{
    return CALL_AS(call, sched_setscheduler, call->arg[0], SCHED_OTHER, call->arg[1]);
}

static int64_t priority_limit(struct call *call)
{
    const int policy = (int)call->arg[0];
    if (policy == SCHED_FIFO || policy == SCHED_RR)
        return call->number == __NR_sched_get_priority_max ? 99 : 1;
    return policy == SCHED_OTHER || policy == SCHED_BATCH || policy == SCHED_IDLE ? 0 : -EINVAL;
}

LINUX_UPCALL(__NR_sched_get_priority_max, priority_limit);
LINUX_UPCALL(__NR_sched_get_priority_min, priority_limit);

static int check_priority_subject(const struct call *call)
{
    const uint32_t which = (uint32_t)call->arg[0], who = (uint32_t)call->arg[1];
    if (which > PRIO_USER)
        return -EINVAL;
    const bool exists =
        !who ||
        (which == PRIO_PROCESS ? thread_get(who, &(struct abi_thread){0})
                               : who == (which == PRIO_USER ? process.spawn.user : ABI_PROCESS_ID));
    return exists ? 0 : -ESRCH;
}

/* The call gives 20 less the nice value. */
LINUX_CALL(getpriority)
{
    return check_priority_subject(call) ?: 20;
}

LINUX_CALL(setpriority)
{
    return check_priority_subject(call) ?: (int)call->arg[2] ? -EACCES : 0;
}

/* To get here, every CPU has parked, which is all the barrier that any command asks for. */
LINUX_CALL(membarrier)
{
    const int known = 2 * MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE - 1;
    const int command = (int)call->arg[0];
    if ((int)call->arg[1] || command & ~known || !powerof2(command))
        return -EINVAL;
    return command == MEMBARRIER_CMD_QUERY ? known : 0;
}

static int64_t rename_thread(struct abi_thread *thread, uint64_t address)
{
    char name[sizeof thread->name] = "";
    if (call_string(address, name, sizeof name - 1) == -EFAULT)
        return -EFAULT;
    memset(thread->name, 0, sizeof thread->name);
    memcpy(thread->name, name, strlen(name));
    return thread_set(thread);
}

LINUX_CALL(prctl)
{
    struct abi_thread thread;
    thread_get(call->thread, &thread);
    switch ((int)call->arg[0]) {
    case PR_SET_NAME:
        return rename_thread(&thread, call->arg[1]);
    case PR_GET_NAME:
        return call_write(call->arg[1], thread.name, sizeof thread.name);
    case PR_SVE_GET_VL:
        return frame_sve_bytes() ?: -EINVAL;
    case PR_GET_THP_DISABLE:
        return 1; /* pages are large only where they are asked for */
    default:
        return -EINVAL;
    }
}

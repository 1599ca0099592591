/* Futexes that inherit priority. There is only one priority, so they are plain locks. */
#include <errno.h>
#include <linux/futex.h>
#include <sys/param.h>

#include "user/monitor/linux/clocks.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/process.h"

static uint64_t bit_of(const struct call *call)
{
    return abi_node_bit((const void *)call->arg[0]);
}

/* Every thread is parked, so reading the word and writing it are as one step. */
static int64_t lock(const struct call *call, int command, uint32_t word)
{
    const uint32_t owner = word & FUTEX_TID_MASK;
    if (!owner)
        return call_write(call->arg[0], &(uint32_t){word | call->thread}, sizeof word);
    if (owner == call->thread || command == FUTEX_TRYLOCK_PI)
        return owner == call->thread ? -EDEADLK : -EAGAIN;

    uint64_t deadline = ABI_NEVER;
    const int status =
        (call->arg[3] ? time_read(call->arg[3], TIMESPEC, &deadline) : 0)
            ?: call_write(call->arg[0], &(uint32_t){word | FUTEX_WAITERS}, sizeof word);
    if (call->arg[3] && (command == FUTEX_LOCK_PI || call->arg[1] & FUTEX_CLOCK_REALTIME))
        deadline -= MIN(deadline, process.spawn.date_ns);
    if (status || deadline <= call->now_ns)
        return status ?: -ETIMEDOUT;
    KERNEL(ABI_WAIT, call->thread, bit_of(call), deadline);
    return CALL_LATER;
}

/* All waiters try again, and those that lose mark the word anew. */
static int64_t unlock(const struct call *call, uint32_t word)
{
    if ((word & FUTEX_TID_MASK) != call->thread)
        return -EPERM;
    KERNEL(ABI_WAKE, bit_of(call));
    return call_write(call->arg[0], &(uint32_t){0}, sizeof word);
}

LINUX_CALL(futex)
{
    const int command = (int)call->arg[1] & FUTEX_CMD_MASK;
    uint32_t word;
    if (call_read(call->arg[0], &word, sizeof word) < 0)
        return -EFAULT;
    if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2 || command == FUTEX_TRYLOCK_PI)
        return lock(call, command, word);
    if (command == FUTEX_UNLOCK_PI)
        return unlock(call, word);
    call_warn("asked for futex operation %d, which is not supported here and returned ENOSYS",
              command);
    return -ENOSYS;
}

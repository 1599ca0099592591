/* timerfd. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/timerfd.h>

#include "user/monitor/linux/descriptors.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/timer.h"

struct timer_file {
    struct description description;
    struct timer timer;
};

static struct readiness poll_timer(struct description *description)
{
    const struct timer *const timer = &((struct timer_file *)description)->timer;
    const bool expired = timer_expiries(timer);
    return (struct readiness){
        .events = expired ? POLLIN : 0,
        .changes = timer->due,
        .bits = abi_node_bit((const void *)description),
        .due_ns =
            timer->due && !expired ? time_add(process.run->now_ns, timer_left(*timer)) : ABI_NEVER,
    };
}

static int64_t read_timer(struct description *description, struct call *call, uint64_t address,
                          uint64_t size)
{
    if (size < sizeof(uint64_t))
        return -EINVAL;
    const uint64_t count = timer_take(&((struct timer_file *)description)->timer);
    return count ? call_write(address, &count, sizeof count) ?: (int64_t)sizeof count
                 : description_block(description, call);
}

static const struct description_ops timer_ops = {
    .mode = 0600, .read = read_timer, .poll = poll_timer};

LINUX_CALL(timerfd_create)
{
    const int clock = (int)call->arg[0], flags = (int)call->arg[1];
    if ((clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC && clock != CLOCK_BOOTTIME) ||
        flags & ~(TFD_CLOEXEC | TFD_NONBLOCK))
        return -EINVAL;
    struct timer_file *const file =
        description_new(sizeof *file, &timer_ops, ABI_FILE_MONITOR, (uint32_t)flags | O_RDWR);
    file->timer.clock = clock;
    return descriptor_add(&file->description, flags & TFD_CLOEXEC);
}

static int64_t use_timer_file(struct call *call)
{
    struct description *const description = descriptor_get(call->arg[0]);
    if (!description || description->ops != &timer_ops)
        return description ? -EINVAL : -EBADF;
    struct timer *const timer = &((struct timer_file *)description)->timer;
    if (call->number == __NR_timerfd_gettime)
        return timer_tell(timer, call->arg[1], TIMESPEC);
    if ((int)call->arg[1] & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET))
        return -EINVAL;
    KERNEL(ABI_WAKE, poll_timer(description).bits);
    return timer_set(timer, call->arg[2], call->arg[3], TIMESPEC, call->arg[1] & TFD_TIMER_ABSTIME);
}

LINUX_UPCALL(__NR_timerfd_settime, use_timer_file);
LINUX_UPCALL(__NR_timerfd_gettime, use_timer_file);

/* poll and select. */
#include <errno.h>
#include <poll.h>
#include <sys/param.h>

#include "user/monitor/linux/watch.h"

#define SETS 3 /* select's: to read, to write, and with exceptions */

static int64_t look_at_list(const struct call *call, struct watch *watch)
{
    struct pollfd list[ABI_DESCRIPTORS];
    const uint32_t count = (uint32_t)call->arg[1];
    int64_t ready = 0;
    if (count > ABI_DESCRIPTORS)
        return -EINVAL;
    if (call_read(call->arg[0], list, count * sizeof *list) < 0)
        return -EFAULT;
    for (struct pollfd *entry = list; entry < list + count; entry++) {
        struct description *const description = descriptor_get((uint32_t)entry->fd);
        entry->revents =
            (int16_t)(description ? watch_add(watch, description, (uint16_t)entry->events).events
                      : entry->fd < 0 ? 0
                                      : POLLNVAL);
        ready += entry->revents != 0;
    }
    return call_write(call->arg[0], list, count * sizeof *list) ?: ready;
}

LINUX_CALL(ppoll)
{
    return watch_serve_until(call, look_at_list, call->arg[2], TIMESPEC, call->arg[3]);
}

/* Writes the sets back only if some descriptor is ready, since the call may be made again. */
static int64_t look_at_sets(const struct call *call, struct watch *watch)
{
    static const uint32_t meant[SETS] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
    uint64_t sets[SETS][ABI_DESCRIPTORS / 64] = {{0}};
    const uint32_t count = MIN((uint32_t)call->arg[0], ABI_DESCRIPTORS);
    const size_t size = howmany(count, 64) * sizeof **sets;
    int64_t ready = 0;
    if ((int)call->arg[0] < 0)
        return -EINVAL;
    for (size_t i = 0; i < SETS; i++) {
        if (call->arg[1 + i] && call_read(call->arg[1 + i], sets[i], size) < 0)
            return -EFAULT;
        for (uint32_t fd = 0; fd < 8 * size; fd++) {
            const uint64_t bit = UINT64_C(1) << fd % 64;
            const bool asked = sets[i][fd / 64] & bit && fd < count;
            if (asked && !descriptor_get(fd))
                return -EBADF;
            if (asked && watch_add(watch, descriptor_get(fd), meant[i]).events & meant[i])
                ready++;
            else
                sets[i][fd / 64] &= ~bit;
        }
    }
    for (size_t i = 0; i < SETS && (ready || watch->is_last); i++)
        if (call->arg[1 + i] && call_write(call->arg[1 + i], sets[i], size) < 0)
            return -EFAULT;
    return ready;
}

LINUX_CALL(pselect6)
{
    struct abi_bytes mask = {0};
    return (call->arg[5] ? call_read(call->arg[5], &mask, sizeof mask) : 0)
               ?: watch_serve_until(call, look_at_sets, call->arg[4], TIMESPEC, mask.address);
}

#ifdef __NR_poll
LINUX_CALL(poll)
{
    return watch_serve(call, look_at_list, watch_timeout(call->arg[2]), 0);
}

LINUX_CALL(select)
{
    return watch_serve_until(call, look_at_sets, call->arg[4], TIMEVAL, 0);
}
#endif

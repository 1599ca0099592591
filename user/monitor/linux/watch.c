#include "user/monitor/linux/watch.h"

#include <poll.h>
#include <sys/param.h>

#include "user/monitor/linux/signals.h"

struct readiness watch_add(struct watch *watch, struct description *description, uint32_t wanted)
{
    struct readiness now = description_poll(description);
    now.events |= (now.events & POLLIN ? POLLRDNORM : 0) | (now.events & POLLOUT ? POLLWRNORM : 0);
    now.events &= wanted | POLLERR | POLLHUP | POLLNVAL;
    watch->bits |= now.bits;
    watch->due_ns = MIN(watch->due_ns, now.due_ns);
    return now;
}

static uint64_t deadline_of(const struct call *call, uint64_t timeout_ns)
{
    return call->again ? call->deadline_ns : time_add(call->now_ns, timeout_ns);
}

int64_t watch_serve(const struct call *call, watch_look *look, uint64_t timeout_ns,
                    uint64_t mask_address)
{
    struct watch watch = WATCH_NOTHING;
    const uint64_t deadline = deadline_of(call, timeout_ns);
    watch.is_last = call->now_ns >= deadline;
    signals_end_wait(call);
    const int64_t ready = look(call, &watch);
    if (ready || watch.is_last)
        return ready;
    return signals_wait(call, mask_address, watch.bits, deadline, watch.due_ns);
}

int64_t watch_serve_until(const struct call *call, watch_look *look, uint64_t timeout_address,
                          enum time_unit unit, uint64_t mask_address)
{
    uint64_t ns = ABI_NEVER;
    const int64_t result = (timeout_address ? time_read(timeout_address, unit, &ns) : 0)
                               ?: watch_serve(call, look, ns, mask_address);
    if (timeout_address && result >= 0)
        time_write(timeout_address, unit, MAX(deadline_of(call, ns), call->now_ns) - call->now_ns);
    return result;
}

uint64_t watch_timeout(uint64_t ms)
{
    return (int)ms < 0 ? ABI_NEVER : (uint32_t)ms * (NS_PER_S / 1000);
}

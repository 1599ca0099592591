/* Makes eventfds. The kernel reads and writes them. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/descriptors.h"

struct event {
    struct description description;
    struct abi_node node;
};

static struct readiness poll_event(struct description *description)
{
    const struct abi_node *const node = description->file.node;
    const uint64_t count = node->size - node->taken;
    return (struct readiness){
        .events = (count ? POLLIN : 0) | (count < UINT64_MAX - 1 ? POLLOUT : 0),
        .changes = node->size + node->taken,
        .bits = abi_node_bit(node),
        .due_ns = ABI_NEVER,
    };
}

LINUX_CALL(eventfd2)
{
    static const struct description_ops ops = {.mode = 0600, .poll = poll_event};
    const uint32_t flags = (uint32_t)call->arg[1];
    if (flags & ~(uint32_t)(EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE))
        return -EINVAL;
    struct event *const event = description_new(
        sizeof *event, &ops, flags & EFD_SEMAPHORE ? ABI_FILE_SEMAPHORE : ABI_FILE_EVENT,
        O_RDWR | (flags & O_NONBLOCK));
    event->node.size = (uint32_t)call->arg[0];
    event->description.file.node = &event->node;
    return descriptor_add(&event->description, flags & EFD_CLOEXEC);
}

#ifdef __NR_eventfd
LINUX_CALL(eventfd)
{
    return CALL_AS(call, eventfd2, call->arg[0]);
}
#endif

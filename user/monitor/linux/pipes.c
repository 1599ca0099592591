/* Makes pipes. The kernel reads and writes them. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "user/monitor/core/task_memory.h"
#include "user/monitor/linux/descriptors.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/signals.h"

#define PIPE_BYTES      (16 * PAGE_BYTES)
#define MOST_PIPE_BYTES (256 * PAGE_BYTES)

static uint64_t held_in(const struct abi_node *node)
{
    return node->size - node->taken;
}

static bool is_writer(const struct description *end)
{
    return (end->file.flags & O_ACCMODE) == O_WRONLY;
}

static void close_end(struct description *end)
{
    struct abi_node *const node = end->file.node;
    --*(is_writer(end) ? &node->writers : &node->readers);
    KERNEL(ABI_WAKE, abi_node_bit(node));
    if (!node->readers && !node->writers) {
        munmap((void *)node->address, node->room);
        munmap(node, sizeof *node);
    }
}

/* The kernel passes up only a write that has no reader. */
static int64_t write_broken(struct description *end, struct call *call, uint64_t address,
                            uint64_t size)
{
    (void)end, (void)address, (void)size;
    const siginfo_t info = signal_from_self(SIGPIPE, SI_USER);
    signal_send(call->thread, &info);
    return -EPIPE;
}

static struct readiness poll_end(struct description *end)
{
    const struct abi_node *const node = end->file.node;
    struct readiness now = {.bits = abi_node_bit(node), .due_ns = ABI_NEVER};
    if (is_writer(end)) {
        now.events =
            (node->room - held_in(node) >= PIPE_BUF ? POLLOUT : 0) | (node->readers ? 0 : POLLERR);
        now.changes = node->taken + !node->readers;
    } else {
        now.events = (held_in(node) ? POLLIN : 0) | (node->writers ? 0 : POLLHUP);
        now.changes = node->size + !node->writers;
    }
    return now;
}

static int64_t control_end(struct description *end, struct call *call)
{
    return description_tell_unread(call, held_in(end->file.node));
}

static int64_t resize(struct abi_node *node, uint32_t wanted)
{
    uint64_t room = PAGE_BYTES;
    while (room < wanted)
        room *= 2;
    if (room > MOST_PIPE_BYTES || room < held_in(node))
        return room > MOST_PIPE_BYTES ? -EPERM : -EBUSY;
    char *const ring = task_memory_map(room);
    if (!ring)
        return -ENOMEM;
    for (uint64_t at = node->taken; at != node->size; at++)
        ring[at % room] = ((const char *)node->address)[at % node->room];
    munmap((void *)node->address, node->room);
    node->address = (uintptr_t)ring;
    node->room = room;
    KERNEL(ABI_WAKE, abi_node_bit(node));
    return (int64_t)room;
}

static int64_t size_end(struct description *end, struct call *call)
{
    if ((int)call->arg[1] == F_SETPIPE_SZ)
        return resize(end->file.node, (uint32_t)call->arg[2]);
    return (int)call->arg[1] == F_GETPIPE_SZ ? (int64_t)end->file.node->room : -EINVAL;
}

static struct description *new_end(struct abi_node *node, uint32_t flags)
{
    static const struct description_ops ops = {
        .mode = S_IFIFO | 0600,
        .close = close_end,
        .write = write_broken,
        .ioctl = control_end,
        .fcntl = size_end,
        .poll = poll_end,
    };
    struct description *const end = description_new(sizeof *end, &ops, ABI_FILE_PIPE, flags);
    end->file.node = node;
    return end;
}

LINUX_CALL(pipe2)
{
    const uint32_t flags = (uint32_t)call->arg[1];
    if (flags & ~(uint32_t)(O_CLOEXEC | O_NONBLOCK))
        return -EINVAL;
    struct abi_node *const node = task_memory_map(sizeof *node);
    void *const ring = node ? task_memory_map(PIPE_BYTES) : NULL;
    if (!ring) {
        munmap(node, sizeof *node);
        return -ENFILE;
    }
    *node = (struct abi_node){
        .address = (uintptr_t)ring, .room = PIPE_BYTES, .readers = 1, .writers = 1};
    struct description *const reader = new_end(node, flags | O_RDONLY);
    struct description *const writer = new_end(node, flags | O_WRONLY);
    writer->identity = reader->identity;
    return descriptor_add_pair(reader, writer, flags & O_CLOEXEC, call->arg[0]);
}

#ifdef __NR_pipe
LINUX_CALL(pipe)
{
    return CALL_AS(call, pipe2, call->arg[0]);
}
#endif

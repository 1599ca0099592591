/* Pairs of local stream sockets, with which event loops such as Python's wake themselves. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "user/monitor/core/task_memory.h"
#include "user/monitor/linux/descriptors.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/signals.h"

#define QUEUE_BYTES (64 * PAGE_BYTES)

struct end {
    struct description description;
    struct abi_node queue; /* what it has to read: from `taken` to `size`, in a ring */
    struct end *peer;      /* NULL once that is closed */
    bool deaf;             /* nothing more will join its queue */
};

static uint64_t held(const struct end *end)
{
    return end->queue.size - end->queue.taken;
}

static bool is_mute(const struct end *end)
{
    return !end->peer || end->peer->deaf;
}

static void wake(const struct end *end)
{
    KERNEL(ABI_WAKE, abi_node_bit(&end->queue) | (end->peer ? abi_node_bit(&end->peer->queue) : 0));
}

static bool may_block(const struct end *end, uint64_t flags)
{
    return !(flags & MSG_DONTWAIT) && !(end->description.file.flags & O_NONBLOCK);
}

static int64_t block(const struct end *end, const struct call *call, uint64_t flags)
{
    if (!may_block(end, flags))
        return -EAGAIN;
    return signals_wait(call, 0, abi_node_bit(&end->queue), ABI_NEVER, ABI_NEVER);
}

static int copy(const struct abi_node *queue, uint64_t at, uint64_t address, uint64_t size, bool in)
{
    for (uint64_t done = 0, piece; done < size; done += piece) {
        const uint64_t offset = (at + done) % queue->room;
        void *bytes = (char *)queue->address + offset;
        piece = MIN(size - done, queue->room - offset);
        if (in ? call_read(address + done, bytes, piece) : call_write(address + done, bytes, piece))
            return -EFAULT;
    }
    return 0;
}

static int64_t receive(struct end *end, const struct call *call, uint64_t address, uint64_t size,
                       uint64_t flags)
{
    if (size && !held(end) && !end->deaf)
        return block(end, call, flags);
    size = MIN(size, held(end));
    if (copy(&end->queue, end->queue.taken, address, size, false) < 0)
        return -EFAULT;
    end->queue.taken += flags & MSG_PEEK ? 0 : size;
    wake(end);
    return (int64_t)size;
}

/* A call that waits is made again from its start, so a long send must fit an empty ring whole.
 * Returns the ring's size, which stays as it is if memory is short. */
static uint64_t widen(struct abi_node *queue, uint64_t size)
{
    void *ring = size > queue->room ? task_memory_map(size) : NULL;
    if (ring) {
        munmap((void *)queue->address, queue->room);
        queue->address = (uintptr_t)ring;
        queue->room = size;
    }
    return queue->room;
}

static int64_t transmit(struct end *end, const struct call *call, const struct abi_bytes *pieces,
                        size_t count, uint64_t flags)
{
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += MIN(pieces[i].size, INT32_MAX);
    if (is_mute(end)) {
        const siginfo_t info = signal_from_self(SIGPIPE, SI_USER);
        if (!(flags & MSG_NOSIGNAL))
            signal_send(call->thread, &info);
        return -EPIPE;
    }
    struct abi_node *queue = &end->peer->queue;
    const uint64_t queued = held(end->peer);
    uint64_t room = QUEUE_BYTES - MIN(queued, QUEUE_BYTES);
    if (size > room && may_block(end, flags)) {
        if (queued)
            return block(end, call, flags);
        room = widen(queue, size);
    }
    if (size && !room)
        return -EAGAIN;
    size = MIN(size, room);
    for (uint64_t i = 0, done = 0, piece; i < count; i++, done += piece) {
        piece = MIN(pieces[i].size, size - done);
        if (copy(queue, queue->size + done, pieces[i].address, piece, true) < 0)
            return -EFAULT;
    }
    queue->size += size;
    wake(end);
    return (int64_t)size;
}

static int64_t read_end(struct description *end, struct call *call, uint64_t address, uint64_t size)
{
    return receive((struct end *)end, call, address, size, 0);
}

static int64_t write_end(struct description *end, struct call *call, uint64_t address,
                         uint64_t size)
{
    return transmit((struct end *)end, call, &(struct abi_bytes){address, size}, 1, 0);
}

static int64_t write_pieces(struct description *end, struct call *call,
                            const struct abi_bytes *pieces, size_t count)
{
    return transmit((struct end *)end, call, pieces, count, 0);
}

static struct readiness poll_end(struct description *description)
{
    const struct end *end = (struct end *)description;
    return (struct readiness){
        .events = (held(end) || end->deaf ? POLLIN : 0) | (end->deaf ? POLLRDHUP : 0) |
                  (!end->peer || held(end->peer) < QUEUE_BYTES ? POLLOUT : 0) |
                  (end->deaf && is_mute(end) ? POLLHUP : 0),
        .changes = end->queue.size + end->deaf + (end->peer ? end->peer->queue.taken : UINT32_MAX),
        .bits = abi_node_bit(&end->queue),
        .due_ns = ABI_NEVER,
    };
}

static int64_t control_end(struct description *end, struct call *call)
{
    return description_tell_unread(call, held((struct end *)end));
}

static void close_end(struct description *description)
{
    struct end *end = (struct end *)description;
    wake(end);
    if (end->peer) {
        end->peer->peer = NULL;
        end->peer->deaf = true;
    }
    munmap((void *)end->queue.address, end->queue.room);
}

static const struct description_ops ops = {
    .mode = S_IFSOCK | 0777,
    .close = close_end,
    .read = read_end,
    .write = write_end,
    .write_vector = write_pieces,
    .ioctl = control_end,
    .poll = poll_end,
};

LINUX_CALL(socketpair)
{
    const uint32_t type = (uint32_t)call->arg[1];
    if ((int)call->arg[0] != AF_UNIX || (uint32_t)call->arg[2] ||
        (type & ~(uint32_t)(SOCK_NONBLOCK | SOCK_CLOEXEC)) != SOCK_STREAM)
        return -EOPNOTSUPP;
    char *rings = task_memory_map(2 * QUEUE_BYTES);
    if (!rings)
        return -ENOMEM;
    struct end *ends[2];
    for (size_t i = 0; i < 2; i++) {
        ends[i] = description_new(sizeof **ends, &ops, ABI_FILE_MONITOR,
                                  O_RDWR | (type & SOCK_NONBLOCK ? O_NONBLOCK : 0));
        ends[i]->queue.address = (uintptr_t)rings + i * QUEUE_BYTES;
        ends[i]->queue.room = QUEUE_BYTES;
    }
    ends[0]->peer = ends[1];
    ends[1]->peer = ends[0];

    return descriptor_add_pair(&ends[0]->description, &ends[1]->description, type & SOCK_CLOEXEC,
                               call->arg[3]);
}

/* A value, and its size at an address that says how much room there is. */
static int put_sized(uint64_t address, uint64_t size_address, const void *value, socklen_t size)
{
    socklen_t room;
    return call_read(size_address, &room, sizeof room)
               ?: call_write(address, value, MIN(room, size))
               ?: call_write(size_address, &size, sizeof size);
}

static int shut(struct end *end, int how)
{
    if (how != SHUT_RD && how != SHUT_WR && how != SHUT_RDWR)
        return -EINVAL;
    end->deaf |= how != SHUT_WR;
    if (end->peer)
        end->peer->deaf |= how != SHUT_RD;
    wake(end);
    return 0;
}

static int64_t serve_socket(struct call *call)
{
    const uint64_t *arg = call->arg;
    struct end *end = (struct end *)descriptor_get(arg[0]);
    if (!end || end->description.ops != &ops)
        return end ? -ENOTSOCK : -EBADF;
    switch (call->number) {
    case __NR_recvfrom:
        if ((uint32_t)arg[3] & ~(uint32_t)(MSG_DONTWAIT | MSG_PEEK))
            return -EOPNOTSUPP;
        return (arg[4] ? put_sized(arg[4], arg[5], NULL, 0) : 0)
                   ?: receive(end, call, arg[1], arg[2], arg[3]);
    case __NR_sendto:
        if ((uint32_t)arg[3] & ~(uint32_t)(MSG_DONTWAIT | MSG_NOSIGNAL))
            return -EOPNOTSUPP;
        return arg[4] && (uint32_t)arg[5]
                   ? -EISCONN
                   : transmit(end, call, &(struct abi_bytes){arg[1], arg[2]}, 1, arg[3]);
    case __NR_shutdown:
        return shut(end, (int)arg[1]);
    case __NR_getsockopt:
        return (int)arg[1] == SOL_SOCKET && (int)arg[2] == SO_TYPE
                   ? put_sized(arg[3], arg[4], &(int){SOCK_STREAM}, sizeof(int))
                   : -ENOPROTOOPT;
    default: /* neither end has a name */
        return put_sized(arg[1], arg[2], &(sa_family_t){AF_UNIX}, sizeof(sa_family_t));
    }
}

LINUX_UPCALL(__NR_recvfrom, serve_socket);
LINUX_UPCALL(__NR_sendto, serve_socket);
LINUX_UPCALL(__NR_shutdown, serve_socket);
LINUX_UPCALL(__NR_getsockopt, serve_socket);
LINUX_UPCALL(__NR_getsockname, serve_socket);
LINUX_UPCALL(__NR_getpeername, serve_socket);

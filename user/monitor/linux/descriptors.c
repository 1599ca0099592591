#include "user/monitor/linux/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/kernel.h"

#define CHANGEABLE_FLAGS ((uint32_t)(O_APPEND | O_NONBLOCK | O_NOATIME | O_DIRECT))
#define OPENING_FLAGS    ((uint32_t)(O_CLOEXEC | O_CREAT | O_EXCL | O_NOCTTY | O_TRUNC))

uint32_t descriptors_limit = ABI_DESCRIPTORS;

/* The kernel reads the first. Nothing ever calls exec, so the second is only kept to be read. */
static struct description *table[ABI_DESCRIPTORS];
static bool closes_on_exec[ABI_DESCRIPTORS];

static uint64_t last_serial;
/* The latest to be closed. Opening and closing come in turn, and aligned memory is slow to get. */
static struct description *spare;

void *description_new(size_t size, const struct description_ops *ops, enum abi_file_kind kind,
                      uint32_t flags)
{
    struct description *description = spare;
    if (spare && spare->size == size)
        spare = NULL;
    else if (!(description = aligned_alloc(ABI_FILE_ALIGNMENT, size)))
        abort();
    memset(description, 0, size);
    description->file.kind = kind;
    description->file.flags = flags & ~OPENING_FLAGS;
    description->ops = ops;
    description->size = (uint32_t)size;
    description->serial = description->identity = ++last_serial;
    return description;
}

static void release(struct description *description)
{
    if (!description || --description->references)
        return;
    if (description->ops->close)
        description->ops->close(description);
    free(spare);
    spare = description;
}

void descriptor_set(uint32_t fd, struct description *description)
{
    struct description *old = table[fd];
    if (description)
        description->references++;
    table[fd] = description;
    closes_on_exec[fd] = false;
    release(old);
}

static int64_t first_free(uint32_t lowest)
{
    for (uint32_t fd = lowest; fd < descriptors_limit; fd++)
        if (!table[fd])
            return fd;
    return -EMFILE;
}

bool descriptor_is_free(void)
{
    return first_free(0) >= 0;
}

static int64_t add_from(uint32_t lowest, struct description *description, bool close_on_exec)
{
    const int64_t fd = first_free(lowest);
    if (fd >= 0) {
        descriptor_set((uint32_t)fd, description);
        closes_on_exec[fd] = close_on_exec;
    } else {
        description->references++;
        release(description);
    }
    return fd;
}

int64_t descriptor_add(struct description *description, bool close_on_exec)
{
    return add_from(0, description, close_on_exec);
}

int descriptor_add_pair(struct description *first, struct description *second, bool close_on_exec,
                        uint64_t address)
{
    int fds[2];
    fds[0] = (int)descriptor_add(first, close_on_exec);
    fds[1] = (int)descriptor_add(second, close_on_exec);
    const int status = fds[1] < 0 ? fds[1] : call_write(address, fds, sizeof fds);
    for (size_t i = 0; status < 0 && i < 2; i++)
        descriptor_close((uint32_t)fds[i]);
    return status;
}

struct description *descriptor_get(uint64_t fd)
{
    return (uint32_t)fd < ABI_DESCRIPTORS ? table[(uint32_t)fd] : NULL;
}

int64_t descriptor_close(uint32_t fd)
{
    if (!descriptor_get(fd))
        return -EBADF;
    descriptor_set(fd, NULL);
    return 0;
}

uint64_t descriptors_table(void)
{
    return (uintptr_t)table;
}

void descriptors_close_all(void)
{
    for (uint32_t fd = 0; fd < ABI_DESCRIPTORS; fd++)
        if (table[fd])
            descriptor_set(fd, NULL);
    descriptors_limit = ABI_DESCRIPTORS;
    last_serial = 0;
}

struct readiness description_poll(struct description *description)
{
    if (description->ops->poll)
        return description->ops->poll(description);
    if (description->file.flags & O_PATH)
        return (struct readiness){.events = POLLNVAL, .due_ns = ABI_NEVER};
    const uint32_t input = description->file.kind == ABI_FILE_STREAM ? 0 : POLLIN;
    return (struct readiness){.events = input | POLLOUT, .due_ns = ABI_NEVER};
}

int64_t description_block(struct description *description, const struct call *call)
{
    if (description->file.flags & O_NONBLOCK)
        return -EAGAIN;
    const struct readiness now = description_poll(description);
    KERNEL(ABI_WAIT, call->thread, now.bits, now.due_ns, ABI_NEVER);
    return CALL_LATER;
}

int64_t description_tell_unread(const struct call *call, uint64_t bytes)
{
    const int count = (int)bytes;
    return (uint32_t)call->arg[1] == FIONREAD ? call_write(call->arg[2], &count, sizeof count)
                                              : -ENOTTY;
}

LINUX_CALL(close)
{
    return descriptor_close((uint32_t)call->arg[0]);
}

/* It spares the channel, which the program does not know that it has. */
LINUX_CALL(close_range)
{
    const uint32_t first = (uint32_t)call->arg[0], last = (uint32_t)call->arg[1];
    const uint32_t flags = (uint32_t)call->arg[2];
    if (first > last || flags & ~CLOSE_RANGE_CLOEXEC)
        return -EINVAL;
    for (uint32_t fd = first; fd <= MIN(last, ABI_DESCRIPTORS - 1); fd++) {
        if (flags)
            closes_on_exec[fd] = true;
        else if (table[fd] && table[fd]->file.stream != ABI_CHANNEL)
            descriptor_set(fd, NULL);
    }
    return 0;
}

LINUX_CALL(dup)
{
    struct description *description = descriptor_get(call->arg[0]);
    return description ? descriptor_add(description, false) : -EBADF;
}

LINUX_CALL(dup3)
{
    struct description *description = descriptor_get(call->arg[0]);
    const uint32_t fd = (uint32_t)call->arg[1], flags = (uint32_t)call->arg[2];
    if (fd == (uint32_t)call->arg[0] || flags & ~(uint32_t)O_CLOEXEC)
        return -EINVAL;
    if (!description || fd >= descriptors_limit)
        return -EBADF;
    descriptor_set(fd, description);
    closes_on_exec[fd] = flags;
    return fd;
}

#ifdef __NR_dup2
LINUX_CALL(dup2)
{
    if ((uint32_t)call->arg[0] != (uint32_t)call->arg[1])
        return CALL_AS(call, dup3, call->arg[0], call->arg[1]);
    return descriptor_get(call->arg[0]) ? (int64_t)(uint32_t)call->arg[0] : -EBADF;
}
#endif

static int64_t set_flags(struct description *description, uint32_t which, uint32_t flags)
{
    if (description->file.flags & O_PATH)
        return -EBADF;
    description->file.flags = (description->file.flags & ~which) | (flags & which);
    return 0;
}

LINUX_CALL(fcntl)
{
    struct description *description = descriptor_get(call->arg[0]);
    const uint32_t fd = (uint32_t)call->arg[0], value = (uint32_t)call->arg[2];
    const int command = (int)call->arg[1];
    if (!description)
        return -EBADF;
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return value < descriptors_limit ? add_from(value, description, command != F_DUPFD)
                                         : -EINVAL;
    case F_GETFD:
        return closes_on_exec[fd] ? FD_CLOEXEC : 0;
    case F_SETFD:
        closes_on_exec[fd] = value & FD_CLOEXEC;
        return 0;
    case F_GETFL:
        return description->file.flags;
    case F_SETFL:
        return set_flags(description, CHANGEABLE_FLAGS, value);
    default:
        return description->ops->fcntl ? description->ops->fcntl(description, call) : -EINVAL;
    }
}

LINUX_CALL(ioctl)
{
    struct description *description = descriptor_get(call->arg[0]);
    const uint32_t command = (uint32_t)call->arg[1];
    int on;
    if (!description)
        return -EBADF;
    if (command == FIOCLEX || command == FIONCLEX)
        return CALL_AS(call, fcntl, call->arg[0], F_SETFD, command == FIOCLEX);
    if (command == FIONBIO)
        return call_read(call->arg[2], &on, sizeof on)
                   ?: set_flags(description, O_NONBLOCK, on ? O_NONBLOCK : 0);
    return description->ops->ioctl ? description->ops->ioctl(description, call) : -ENOTTY;
}

/* Reads, writes, seeks and mappings that the kernel passes up go to their description. */
#include <errno.h>

#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/descriptors.h"
#include "user/monitor/linux/kernel.h"

/* What the kernel had already written, or else the error. */
static int64_t cut_short(const struct call *call, int64_t error)
{
    struct abi_thread thread = {0};
    KERNEL(ABI_THREAD_GET, call->thread, (uintptr_t)&thread);
    return thread.progress ? (int64_t)thread.progress : error;
}

static int64_t make_room(struct description *description, const struct call *call)
{
    const int64_t status = description->ops->grow
                               ? description->ops->grow(description, description->file.node->wanted)
                               : -ENOSPC;
    if (status < 0)
        return cut_short(call, status);
    KERNEL(ABI_WAIT, call->thread, 0, 0);
    return CALL_LATER;
}

static int64_t transfer(struct call *call, bool writing, bool vectored)
{
    struct description *description = descriptor_get(call->arg[0]);
    if (!description)
        return -EBADF;
    if (writing && description->file.kind == ABI_FILE_MEMORY)
        return make_room(description, call);
    int64_t (*const move)(struct description *, struct call *, uint64_t, uint64_t) =
        writing ? description->ops->write : description->ops->read;
    if (!move)
        return -EINVAL;
    if (!vectored || description->file.kind != ABI_FILE_MONITOR) {
        const int64_t moved = move(description, call, call->arg[1], call->arg[2]);
        return moved == -EPIPE ? cut_short(call, moved) : moved;
    }
    /* One piece, which makes a short transfer, since a later one could block. */
    for (uint64_t i = 0; i < call->arg[2]; i++) {
        struct abi_bytes piece;
        if (call_read(call->arg[1] + i * sizeof piece, &piece, sizeof piece) < 0)
            return -EFAULT;
        if (piece.size)
            return move(description, call, piece.address, piece.size);
    }
    return 0;
}

#define TRANSFER(name, writing, vectored)                                                          \
    LINUX_CALL(name)                                                                               \
    {                                                                                              \
        return transfer(call, writing, vectored);                                                  \
    }

TRANSFER(read, false, false)
TRANSFER(pread64, false, false)
TRANSFER(readv, false, true)
TRANSFER(preadv, false, true)
TRANSFER(preadv2, false, true)
TRANSFER(write, true, false)
TRANSFER(pwrite64, true, false)
TRANSFER(writev, true, true)
TRANSFER(pwritev, true, true)
TRANSFER(pwritev2, true, true)

LINUX_CALL(lseek)
{
    struct description *description = descriptor_get(call->arg[0]);
    if (!description || !description->ops->seek)
        return description ? -ESPIPE : -EBADF;
    return description->ops->seek(description, (int64_t)call->arg[1], (int)call->arg[2]);
}

LINUX_CALL(mmap)
{
    struct description *description = descriptor_get(call->arg[4]);
    if (!description || !description->ops->map)
        return description ? -ENODEV : -EBADF;
    return description->ops->map(description, call);
}

/* Reads, writes, seeks and mappings that the kernel passes up go to their description. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>

#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/descriptors.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/threads.h"

/* What the kernel had already written, or else the error. */
static int64_t cut_short(const struct call *call, int64_t error)
{
    struct abi_thread thread = {0};
    thread_get(call->thread, &thread);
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

static int64_t move(struct description *description, struct call *call, bool writing,
                    struct abi_bytes piece)
{
    const struct description_ops *ops = description->ops;
    if (!(writing ? ops->write : ops->read))
        return -EINVAL;
    return (writing ? ops->write : ops->read)(description, call, piece.address, piece.size);
}

/* Only the first piece may block, since the call would be made again from its start. A read from
 * what cannot seek ends with that piece: standard input would wait for the host. */
static int64_t move_vector(struct description *description, struct call *call, bool writing)
{
    const uint32_t flags = description->file.flags;
    int64_t done = 0, moved = 0;
    for (uint64_t i = 0; i < call->arg[2]; i++) {
        struct abi_bytes piece;
        moved = call_read(call->arg[1] + i * sizeof piece, &piece, sizeof piece);
        if (moved == 0 && !piece.size)
            continue;
        moved = moved ?: move(description, call, writing, piece);
        done += MAX(moved, 0);
        if (moved < 0 || (uint64_t)moved < piece.size || !(writing || description->ops->seek))
            break;
        description->file.flags |= O_NONBLOCK;
    }
    description->file.flags = flags;
    return done ?: moved;
}

static int64_t write_whole(struct description *description, struct call *call)
{
    struct abi_bytes pieces[IOV_MAX]; /* the kernel has refused more */
    const size_t count = MIN(call->arg[2], IOV_MAX);
    return call_read(call->arg[1], pieces, count * sizeof *pieces)
               ?: description->ops->write_vector(description, call, pieces, count);
}

enum {
    WRITING = 1,
    VECTORED = 2,
    POSITIONED = 4, /* its offset is the fourth argument; the kernel lets -1 pass only as none */
};

static int64_t transfer(struct call *call, unsigned how)
{
    struct description *description = descriptor_get(call->arg[0]);
    if (!description)
        return -EBADF;
    struct abi_open_file *file = &description->file;
    const struct abi_bytes whole = {call->arg[1], call->arg[2]};
    if (how & WRITING && file->kind == ABI_FILE_MEMORY)
        return make_room(description, call);
    if (file->kind != ABI_FILE_MONITOR)
        return cut_short(call, move(description, call, how & WRITING, whole));

    const bool positioned = how & POSITIONED && call->arg[3] != UINT64_MAX;
    if (positioned && !description->ops->seek)
        return -ESPIPE;
    if (how & WRITING && how & VECTORED && description->ops->write_vector)
        return write_whole(description, call);
    const uint64_t offset = file->offset;
    file->offset = positioned ? call->arg[3] : offset;
    const int64_t moved = how & VECTORED ? move_vector(description, call, how & WRITING)
                                         : move(description, call, how & WRITING, whole);
    file->offset = positioned ? offset : file->offset;
    return moved;
}

#define TRANSFER(name, how)                                                                        \
    LINUX_CALL(name)                                                                               \
    {                                                                                              \
        return transfer(call, how);                                                                \
    }

TRANSFER(read, 0)
TRANSFER(pread64, POSITIONED)
TRANSFER(readv, VECTORED)
TRANSFER(preadv, VECTORED | POSITIONED)
TRANSFER(preadv2, VECTORED | POSITIONED)
TRANSFER(write, WRITING)
TRANSFER(pwrite64, WRITING | POSITIONED)
TRANSFER(writev, WRITING | VECTORED)
TRANSFER(pwritev, WRITING | VECTORED | POSITIONED)
TRANSFER(pwritev2, WRITING | VECTORED | POSITIONED)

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

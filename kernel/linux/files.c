#include "kernel/linux/files.h"

#include <linux/fcntl.h>
#include <linux/fs.h>
#include <linux/random.h>

#include "kernel/linux/kinds.h"
#include "kernel/scheduler.h"

#define MAX_VECTORS 1024
#define MOST_BYTES  0x7ffff000 /* that one call moves, as on Linux */

struct request {
    bool writing;
    bool vectored;          /* `address` has `size` struct iovec */
    const uint64_t *offset; /* in place of the file's own */
    uint64_t address, size;
};

static ALWAYS_INLINE void *in_monitor(const void *pointer)
{
    return pointer ? space_peek(&monitor.space, (uint64_t)pointer, MAP_WRITE) : NULL;
}

static struct abi_open_file *find_file(uint32_t fd)
{
    struct abi_open_file *const *const table = (void *)job.spawn.descriptors;
    return fd < ABI_DESCRIPTORS ? in_monitor(*(void **)in_monitor(table + fd)) : NULL;
}

/* Moves each piece in turn, less the `*done` bytes that earlier tries of this call have moved. */
static int64_t move_pieces(struct abi_open_file *file, const struct file_ops *ops,
                           const struct request *request, uint64_t *done)
{
    struct piece piece = {.file = file, .node = in_monitor(file->node)};
    const bool appends = request->writing && file->flags & O_APPEND && piece.node;
    uint64_t skip = *done;
    for (uint64_t i = 0; i < (request->vectored ? request->size : 1); i++) {
        struct abi_bytes rest = {request->address, request->size};
        if (request->vectored && !copy_in(&rest, request->address + i * sizeof rest, sizeof rest))
            return -EFAULT;
        if (rest.size > USER_END)
            return request->vectored ? -EINVAL : -EFAULT;
        uint64_t at = min(skip, rest.size);
        for (skip -= at; at < rest.size && *done < MOST_BYTES;) {
            piece.address = rest.address + at;
            piece.size = min(rest.size - at, MOST_BYTES - *done);
            piece.offset = appends           ? piece.node->size
                           : request->offset ? *request->offset + *done
                                             : file->offset;
            const int64_t moved = (request->writing ? ops->write : ops->read)(&piece);
            if (moved < 0)
                return moved;
            at += (uint64_t)moved;
            *done += (uint64_t)moved;
            if (!request->offset && file->kind == ABI_FILE_MEMORY)
                file->offset = piece.offset + (uint64_t)moved;
            if (at < rest.size && !(request->writing && ops->insists))
                return 0;
        }
    }
    return 0;
}

static int64_t transfer(uint32_t fd, struct request request)
{
    static const struct file_ops console_ops = {.write = console_write_piece, .insists = true};
    struct abi_open_file console = {.flags = O_WRONLY};
    struct thread *const thread = current_thread();
    const bool from_job = thread->task == &job;
    struct abi_open_file *const file = from_job ? find_file(fd) : &console;
    if (!file || (file->flags & O_ACCMODE) == (request.writing ? O_RDONLY : O_WRONLY))
        return -EBADF;
    const struct file_ops *const ops = from_job ? &file_ops[file->kind] : &console_ops;
    if ((request.offset && (int64_t)*request.offset < 0) ||
        (request.vectored && request.size > MAX_VECTORS))
        return -EINVAL;
    if (!ops->write)
        return CALL_ASKS;
    if (request.offset && !ops->seeks)
        return -ESPIPE;

    uint64_t *const done = &thread->wait.progress;
    const int64_t status = move_pieces(file, ops, &request, done);
    if (status == -EAGAIN && !(file->flags & O_NONBLOCK) && (request.writing || !*done)) {
        thread->wait.deadline = NEVER;
        return thread_wait(thread, WAIT_FILES, abi_node_bit(file->node), true);
    }
    return status == CALL_WAITS || status == CALL_ASKS || !*done ? status : (int64_t)*done;
}

int64_t linux_read(uint32_t fd, uint64_t address, uint64_t size)
{
    return transfer(fd, (struct request){false, false, NULL, address, size});
}

int64_t linux_write(uint32_t fd, uint64_t address, uint64_t size)
{
    return transfer(fd, (struct request){true, false, NULL, address, size});
}

int64_t linux_readv(uint32_t fd, uint64_t vectors, uint64_t count)
{
    return transfer(fd, (struct request){false, true, NULL, vectors, count});
}

int64_t linux_writev(uint32_t fd, uint64_t vectors, uint64_t count)
{
    return transfer(fd, (struct request){true, true, NULL, vectors, count});
}

int64_t linux_pread(uint32_t fd, uint64_t address, uint64_t size, uint64_t offset)
{
    return transfer(fd, (struct request){false, false, &offset, address, size});
}

int64_t linux_pwrite(uint32_t fd, uint64_t address, uint64_t size, uint64_t offset)
{
    return transfer(fd, (struct request){true, false, &offset, address, size});
}

int64_t linux_preadv(uint32_t fd, uint64_t vectors, uint64_t count, uint64_t offset)
{
    return transfer(fd, (struct request){false, true, &offset, vectors, count});
}

int64_t linux_pwritev(uint32_t fd, uint64_t vectors, uint64_t count, uint64_t offset)
{
    return transfer(fd, (struct request){true, true, &offset, vectors, count});
}

/* A file in memory is always quick and in step, so these flags hold by themselves. */
static int64_t transfer_with(uint32_t flags, uint32_t fd, struct request request)
{
    if (flags & ~(uint32_t)(RWF_HIPRI | RWF_DSYNC | RWF_SYNC))
        return -EOPNOTSUPP;
    if (*request.offset == UINT64_MAX)
        request.offset = NULL;
    return transfer(fd, request);
}

int64_t linux_preadv2(uint32_t fd, uint64_t vectors, uint64_t count, uint64_t offset,
                      uint64_t unused, uint32_t flags)
{
    (void)unused;
    return transfer_with(flags, fd, (struct request){false, true, &offset, vectors, count});
}

int64_t linux_pwritev2(uint32_t fd, uint64_t vectors, uint64_t count, uint64_t offset,
                       uint64_t unused, uint32_t flags)
{
    (void)unused;
    return transfer_with(flags, fd, (struct request){true, true, &offset, vectors, count});
}

int64_t linux_lseek(uint32_t fd, uint64_t distance, uint32_t whence)
{
    struct abi_open_file *const file = current_task() == &job ? find_file(fd) : NULL;
    if (!file)
        return -EBADF;
    if (file->kind == ABI_FILE_MONITOR)
        return CALL_ASKS;
    if (file->kind != ABI_FILE_MEMORY)
        return file_ops[file->kind].insists ? -ESPIPE : 0;
    const uint64_t size = ((const struct abi_node *)in_monitor(file->node))->size;
    if (whence == SEEK_DATA || whence == SEEK_HOLE) {
        if (distance >= size)
            return -ENXIO;
        distance = whence == SEEK_HOLE ? size : distance; /* there are no holes */
    }
    distance += whence == SEEK_CUR ? file->offset : whence == SEEK_END ? size : 0;
    if (whence > SEEK_MAX || (int64_t)distance < 0)
        return -EINVAL;
    file->offset = distance;
    return (int64_t)distance;
}

int64_t linux_getrandom(uint64_t address, uint64_t size, uint32_t flags)
{
    static const struct abi_open_file random = {.kind = ABI_FILE_RANDOM};
    if (flags & ~(uint32_t)(GRND_NONBLOCK | GRND_RANDOM | GRND_INSECURE))
        return -EINVAL;
    return file_ops[random.kind].read(
        &(struct piece){.file = &random, .address = address, .size = min(size, MOST_BYTES)});
}

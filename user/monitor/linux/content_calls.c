/* The calls on a file's bytes that the kernel does not serve. */
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "user/monitor/linux/opened.h"
#include "user/monitor/tree/contents.h"

#define MOST_COPIED 0x7ffff000 /* by one call, on Linux */

/* 0 if it is a file in memory, and is open for more than `not_only`. */
static int find_file(uint64_t fd, uint32_t not_only, struct opened **opened)
{
    struct description *description = descriptor_get(fd);
    *opened = opened_of(description);
    if (!description || description->file.flags & O_PATH ||
        (description->file.flags & O_ACCMODE) == not_only)
        return -EBADF;
    return description->file.kind == ABI_FILE_MEMORY ? 0 : -EINVAL;
}

LINUX_CALL(ftruncate)
{
    struct opened *opened;
    if (!descriptor_get(call->arg[0]))
        return -EBADF;
    if ((int64_t)call->arg[1] < 0 || find_file(call->arg[0], O_RDONLY, &opened) != 0)
        return -EINVAL;
    return contents_resize(opened->inode, call->arg[1]);
}

LINUX_CALL(truncate)
{
    struct inode *inode;
    const int status = opened_find((uint64_t)AT_FDCWD, call->arg[0], 0, &inode);
    if (status != 0 || is_directory(inode))
        return status ?: -EISDIR;
    if ((int64_t)call->arg[1] < 0 || !is_regular(inode))
        return -EINVAL;
    return tree_allows(inode, W_OK) ? contents_resize(inode, call->arg[1]) : -EACCES;
}

LINUX_CALL(fallocate)
{
    const uint32_t mode = (uint32_t)call->arg[1];
    const uint64_t end = call->arg[2] + call->arg[3];
    struct opened *opened;
    if ((int64_t)call->arg[2] < 0 || (int64_t)call->arg[3] <= 0)
        return -EINVAL;
    const int status = find_file(call->arg[0], O_RDONLY, &opened);
    if (status != 0)
        return status == -EINVAL ? -ESPIPE : status;
    if (mode & ~(uint32_t)FALLOC_FL_KEEP_SIZE)
        return -EOPNOTSUPP;
    return mode || end <= opened->inode->node.size ? contents_reserve(opened->inode, end)
                                                   : contents_resize(opened->inode, end);
}

/* Memory is all the storage that there is, so nothing is left to write or to read ahead. */
static int settle(uint64_t fd, int if_no_file)
{
    struct description *description = descriptor_get(fd);
    if (!description || description->file.flags & O_PATH)
        return -EBADF;
    return opened_of(description) ? 0 : if_no_file;
}

static int64_t flush(struct call *call)
{
    return settle(call->arg[0], -EINVAL);
}

LINUX_UPCALL(__NR_fsync, flush);
LINUX_UPCALL(__NR_fdatasync, flush);

LINUX_CALL(syncfs)
{
    return settle(call->arg[0], 0);
}

LINUX_CALL(sync_file_range)
{
    const uint32_t known =
        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    const bool valid =
        (int64_t)(call->arg[1] | call->arg[2]) >= 0 && !((uint32_t)call->arg[3] & ~known);
    return settle(call->arg[0], -ESPIPE) ?: valid ? 0 : -EINVAL;
}

LINUX_CALL(fadvise64)
{
    const bool valid = (int64_t)call->arg[2] >= 0 && (uint32_t)call->arg[3] <= POSIX_FADV_NOREUSE;
    return settle(call->arg[0], -ESPIPE) ?: valid ? 0 : -EINVAL;
}

LINUX_CALL(readahead)
{
    return find_file(call->arg[0], O_WRONLY, &(struct opened *){NULL});
}

LINUX_CALL(sync)
{
    return 0;
}

/* One end of a copy. Its offset is the task's at `pointer`, or with NULL the descriptor's own. */
struct end {
    struct opened *opened;
    uint64_t pointer, offset;
};

static int open_end(struct end *end, uint64_t fd, uint32_t not_only, uint64_t pointer)
{
    const int status = find_file(fd, not_only, &end->opened);
    if (status != 0)
        return status;
    end->pointer = pointer;
    end->offset = end->opened->description.file.offset;
    if (pointer && call_read(pointer, &end->offset, sizeof end->offset) < 0)
        return -EFAULT;
    return (int64_t)end->offset < 0 ? -EINVAL : 0;
}

static int advance(struct end *end, uint64_t size)
{
    end->offset += size;
    if (end->pointer)
        return call_write(end->pointer, &end->offset, sizeof end->offset);
    end->opened->description.file.offset = end->offset;
    return 0;
}

static uint64_t copyable(const struct end *from, uint64_t wanted)
{
    const uint64_t size = from->opened->inode->node.size;
    return MIN(MIN(wanted, MOST_COPIED), size - MIN(size, from->offset));
}

/* Only between regular files. Given EINVAL, programs read and write instead. */
static int64_t copy(struct end *from, struct end *to, uint64_t size)
{
    const struct abi_node *source = &from->opened->inode->node;
    size = copyable(from, size);
    if (!size)
        return 0;
    return contents_reserve(to->opened->inode, to->offset + size)
               ?: contents_write(to->opened->inode, to->offset,
                                 (const char *)source->address + from->offset, size)
               ?: advance(from, size) ?: advance(to, size) ?: (int64_t)size;
}

static bool appends(const struct end *end)
{
    return end->opened->description.file.flags & O_APPEND;
}

LINUX_CALL(sendfile)
{
    struct end from, to;
    return open_end(&from, call->arg[1], O_WRONLY, call->arg[2])
               ?: open_end(&to, call->arg[0], O_RDONLY, 0) ?: appends(&to) ? -EINVAL : copy(&from, &to, call->arg[3]);
}

LINUX_CALL(copy_file_range)
{
    struct end from, to;
    if ((uint32_t)call->arg[5])
        return -EINVAL;
    const int status = open_end(&from, call->arg[0], O_WRONLY, call->arg[1])
                           ?: open_end(&to, call->arg[2], O_RDONLY, call->arg[3]);
    if (status != 0 || appends(&to))
        return status ?: -EBADF;
    const uint64_t size = copyable(&from, call->arg[4]);
    const bool overlaps = from.opened->inode == to.opened->inode &&
                          from.offset < to.offset + size && to.offset < from.offset + size;
    return overlaps ? -EINVAL : copy(&from, &to, size);
}

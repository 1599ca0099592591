#include "user/monitor/linux/opened.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/task_memory.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/locks.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/tree/contents.h"

static void close_opened(struct description *description)
{
    struct opened *opened = opened_of(description);
    locks_release(opened);
    free(opened->text.bytes);
    opened->inode->opens--;
    contents_release(opened->inode);
}

static int64_t read_made_up(struct opened *opened, uint64_t address, uint64_t size)
{
    uint64_t *offset = &opened->description.file.offset;
    struct text *text = &opened->text;
    if (!*offset || !text->bytes) {
        free(text->bytes);
        opened->inode->describe(text_open(text), opened->inode->number);
        text_close(text);
        /* A text that was cut for want of memory fails this too. */
        if (text->size > PAGE_BYTES && !task_memory_has(2 * text->size)) {
            free(text->bytes);
            text->bytes = NULL;
            return -ENOMEM;
        }
    }
    size = MIN(size, text->size - MIN(text->size, *offset));
    if (size && call_write(address, text->bytes + *offset, size) < 0)
        return -EFAULT;
    *offset += size;
    return (int64_t)size;
}

/* The kernel serves all but directories, made-up texts, O_PATH and /dev/full. */
static int64_t read_other(struct description *description, struct call *call, uint64_t address,
                          uint64_t size)
{
    (void)call;
    static const char zeros[PAGE_BYTES];
    if (description->file.flags & O_PATH)
        return -EBADF;
    if (is_directory(opened_of(description)->inode))
        return -EISDIR;
    if (opened_of(description)->inode->describe)
        return read_made_up(opened_of(description), address, size);
    size = MIN(size, sizeof zeros);
    return call_write(address, zeros, size) ?: (int64_t)size;
}

static int64_t write_other(struct description *description, struct call *call, uint64_t address,
                           uint64_t size)
{
    (void)call, (void)address, (void)size;
    return description->file.flags & O_ACCMODE ? -ENOSPC : -EBADF;
}

static int64_t seek_other(struct description *description, int64_t offset, int whence)
{
    struct abi_open_file *file = &description->file;
    if (file->flags & O_PATH)
        return -EBADF;
    offset = (int64_t)((uint64_t)offset + (whence == SEEK_CUR ? file->offset : 0));
    if (offset < 0 || (whence != SEEK_SET && whence != SEEK_CUR))
        return -EINVAL;
    file->offset = (uint64_t)offset;
    return offset;
}

static int64_t grow(struct description *description, uint64_t end)
{
    const int status = contents_reserve(opened_of(description)->inode, end);
    if (status == -ENOSPC)
        call_warn("has filled the memory that holds the files that it writes (--memory sizes a "
                  "virtual machine)");
    return status;
}

static int64_t control(struct description *description, struct call *call)
{
    const struct abi_open_file *file = &description->file;
    if (file->kind != ABI_FILE_MEMORY)
        return file->flags & O_PATH ? -EBADF : -ENOTTY;
    return description_tell_unread(call, file->node->size - file->offset);
}

/* Later writes must show in a shared mapping, so it needs pages that will stay the file's. */
static int share(struct inode *inode, uint64_t end)
{
    return contents_reserve(inode, end) < 0 && contents_reserve(inode, 0) < 0 ? -ENOMEM : 0;
}

static int64_t map(struct description *description, struct call *call)
{
    struct inode *inode = opened_of(description)->inode;
    const uint64_t *arg = call->arg;
    const uint32_t access = description->file.flags & O_ACCMODE;
    const bool shared = (arg[3] & MAP_TYPE) != MAP_PRIVATE;
    if (description->file.flags & O_PATH)
        return -EBADF;
    if (access == O_WRONLY || (shared && arg[2] & PROT_WRITE && access != O_RDWR))
        return -EACCES;
    if (description->file.kind == ABI_FILE_ZERO)
        return KERNEL(ABI_MAP, arg[0], arg[1], arg[2], arg[3] | MAP_ANONYMOUS);
    if (description->file.kind != ABI_FILE_MEMORY)
        return -ENODEV;
    if (shared && (access == O_RDWR || inode->node.room) && share(inode, arg[5] + arg[1]) < 0)
        return -ENOMEM;

    const uint64_t flags =
        (arg[3] & ~(uint64_t)MAP_DENYWRITE) | (shared && access != O_RDWR ? MAP_DENYWRITE : 0);
    const int64_t start =
        KERNEL(ABI_MAP, arg[0], arg[1], arg[2], flags, (uintptr_t)&inode->node, arg[5]);
    inode->mapped |= start >= 0;
    if (start >= 0 && arg[2] & PROT_EXEC)
        process_list_code((uint64_t)start, (uint64_t)start + arg[1]);
    return start;
}

static const struct description_ops ops = {
    .close = close_opened,
    .read = read_other,
    .write = write_other,
    .seek = seek_other,
    .grow = grow,
    .ioctl = control,
    .fcntl = locks_control,
    .map = map,
};

static enum abi_file_kind kind_of(const struct inode *inode, uint32_t flags)
{
    if (flags & O_PATH || is_directory(inode) || inode->describe)
        return ABI_FILE_MONITOR;
    return is_regular(inode)              ? ABI_FILE_MEMORY
           : inode->number == DEVICE_NULL ? ABI_FILE_NULL
           : inode->number == DEVICE_ZERO ? ABI_FILE_ZERO
           : inode->number == DEVICE_FULL ? ABI_FILE_MONITOR
                                          : ABI_FILE_RANDOM;
}

struct description *opened_new(struct inode *inode, uint32_t flags)
{
    struct opened *opened = description_new(sizeof *opened, &ops, kind_of(inode, flags), flags);
    opened->description.file.node = &inode->node;
    opened->inode = inode;
    inode->opens++;
    return &opened->description;
}

struct opened *opened_of(struct description *description)
{
    return description && description->ops == &ops ? (struct opened *)description : NULL;
}

char *opened_path(const struct inode *inode)
{
    if (inode == process.program && process.owner.file)
        return xstrdup(process.owner.file);
    char *path = inode->parent ? tree_path(inode) : xasprintf("/%s", inode->name);
    char *shown = xasprintf("%s%s", path, inode->status.links ? "" : " (deleted)");
    free(path);
    return shown;
}

struct file_status opened_stand_in(const struct description *description)
{
    return (struct file_status){
        .inode = description->identity,
        .mode = description->ops->mode,
        .links = 1,
        .user = tree.user,
        .group = tree.groups[0],
    };
}

int opened_inode(uint64_t fd, struct inode **inode)
{
    static struct inode stand_in;
    struct description *description = descriptor_get(fd);
    if (!description)
        return -EBADF;
    if (opened_of(description)) {
        *inode = opened_of(description)->inode;
    } else {
        stand_in = (struct inode){
            .status = opened_stand_in(description), .name = "", .listed = true, .stands_in = true};
        *inode = &stand_in;
    }
    return 0;
}

static int find_start(uint64_t fd, const char *path, struct inode **start)
{
    *start = NULL;
    if (*path == '/')
        return 0;
    if ((int)fd != AT_FDCWD)
        return opened_inode(fd, start);
    *start = process_directory();
    return 0;
}

int opened_walk(uint64_t fd, uint64_t address, unsigned flags, struct place *place)
{
    char path[PATH_MAX];
    struct inode *start;
    return call_string(address, path, sizeof path)
               ?: find_start(fd, path, &start) ?: path_walk(start, path, flags, place);
}

int opened_find(uint64_t fd, uint64_t address, uint64_t at_flags, struct inode **inode)
{
    char path[PATH_MAX] = "";
    const bool may_be_empty = at_flags & AT_EMPTY_PATH;
    const int status = (address || !may_be_empty ? call_string(address, path, sizeof path) : 0)
                           ?: find_start(fd, path, inode);
    if (status != 0 || (!*path && may_be_empty))
        return status;
    return path_find(*inode, path, at_flags & AT_SYMLINK_NOFOLLOW ? 0 : PATH_FOLLOW, inode);
}

/* File descriptors, and the calls on them. */
#include <asm/poll.h>
#include <asm/stat.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>
#include <linux/stat.h>

#include "kernel/clock.h"
#include "kernel/syscall.h"
#include "kernel/thread.h"

#define MAX_VECTORS 1024

enum whence {
    FROM_START,
    FROM_HERE,
    FROM_END,
};

static int64_t close_descriptor(struct files *files, uint64_t fd)
{
    struct open_file *const file = files->descriptor[fd];
    files->descriptor[fd] = NULL;
    if (file && !--file->descriptors)
        node_close(file->node);
    return 0;
}

static void attach(struct files *files, uint64_t fd, struct open_file *file)
{
    file->descriptors++;
    close_descriptor(files, fd);
    files->descriptor[fd] = file;
}

void files_init(struct task *task)
{
    struct files *const files = &task->files;
    const struct abi_bytes *const input = &task->spawn.input;
    files->nodes[0] = (struct node){&monitor.space, input->address, input->size,
                                    .number = ++files->last_number, .opens = 1};
    files->open[0] = (struct open_file){.node = &files->nodes[0], .flags = O_RDONLY};
    files->open[1] = (struct open_file){.stream = ABI_STDOUT, .flags = O_WRONLY};
    files->open[2] = (struct open_file){.stream = ABI_STDERR, .flags = O_WRONLY};
    files->open[3] = (struct open_file){.stream = ABI_CHANNEL, .flags = O_RDWR};
    for (uint64_t fd = 0; fd < 3; fd++)
        attach(files, fd, &files->open[fd]);
    if (task == &job)
        attach(files, ABI_CHANNEL_FD, &files->open[3]);
}

void files_destroy(struct task *task)
{
    space_destroy(&task->files.written);
}

static int64_t free_descriptor(const struct files *files, uint64_t lowest)
{
    for (uint64_t fd = lowest; fd < MAX_DESCRIPTORS; fd++)
        if (!files->descriptor[fd])
            return (int64_t)fd;
    return -EMFILE;
}

static int64_t duplicate(struct files *files, struct open_file *file, int64_t fd)
{
    if (fd >= 0)
        attach(files, (uint64_t)fd, file);
    return fd;
}

static int64_t open_at(struct files *files, uint64_t path, uint32_t flags)
{
    struct node *node;
    const int64_t fd = free_descriptor(files, 0);
    const int64_t status = fd < 0 ? fd : node_open(path, flags, &node);
    if (status < 0)
        return status;
    /* There are as many of these as descriptors, so one is unused. */
    struct open_file *file = files->open;
    while (file->descriptors)
        file++;
    *file = (struct open_file){.node = node, .device = (enum device)status, .flags = flags};
    return duplicate(files, file, fd);
}

static int64_t read_at(const struct open_file *file, uint64_t address, uint64_t size,
                       uint64_t offset)
{
    const struct node *const node = file->node;
    if ((file->flags & O_ACCMODE) == O_WRONLY)
        return -EBADF;
    if (file->stream)
        return stream_read_reply(address, size);
    if (file->device != DEVICE_NULL)
        return put_filler(address, size, file->device != DEVICE_ZERO);
    if (!node || offset >= node->size)
        return 0;
    size = min(size, node->size - offset);
    return space_copy(&current_task()->space, address, node->space, node->address + offset, size)
               ? (int64_t)size
               : -EFAULT;
}

static int64_t write_at(const struct open_file *file, uint64_t address, uint64_t size,
                        uint64_t offset)
{
    struct node *const node = file->node;
    const struct space *const space = &current_task()->space;
    if ((file->flags & O_ACCMODE) == O_RDONLY)
        return -EBADF;
    if (size > USER_END || offset > USER_END)
        return -EINVAL;
    if (file->stream)
        return stream_write(file->stream, space, address, size);
    if (!node || !size)
        return (int64_t)size;
    const uint64_t old_size = node->size;
    const int64_t status = node_resize(node, max(old_size, offset + size));
    if (status < 0 || space_copy(node->space, node->address + offset, space, address, size))
        return status ?: (int64_t)size;
    node_resize(node, old_size);
    return -EFAULT;
}

static int64_t transfer(struct open_file *file, bool writing, uint64_t address, uint64_t size)
{
    if (writing && file->node && file->flags & O_APPEND)
        file->offset = file->node->size;
    const int64_t moved = (writing ? write_at : read_at)(file, address, size, file->offset);
    if (moved > 0)
        file->offset += (uint64_t)moved;
    return moved;
}

static int64_t transfer_vectors(struct open_file *file, bool writing, uint64_t vectors,
                                uint64_t count)
{
    int64_t total = 0;
    if (count > MAX_VECTORS)
        return -EINVAL;
    for (uint64_t i = 0; i < count; i++) {
        struct abi_bytes vector;
        const int64_t moved = copy_in(&vector, vectors + i * sizeof vector, sizeof vector)
                                  ? transfer(file, writing, vector.address, vector.size)
                                  : -EFAULT;
        if (moved < 0)
            return total ?: moved;
        total += moved;
        if ((uint64_t)moved < vector.size)
            break;
    }
    return total;
}

static int64_t seek(struct open_file *file, uint64_t distance, uint64_t whence)
{
    if (file->stream)
        return -ESPIPE;
    const uint64_t end = file->node ? file->node->size : 0;
    const uint64_t to = distance + (whence == FROM_HERE  ? file->offset
                                    : whence == FROM_END ? end
                                                         : 0);
    if (whence > FROM_END || (int64_t)to < 0)
        return -EINVAL;
    file->offset = to;
    return (int64_t)to;
}

static int64_t describe(const struct node *node, bool stream, uint64_t address)
{
    struct stat status = {.st_mode = 0666u | (node     ? S_IFREG
                                              : stream ? S_IFIFO
                                                       : S_IFCHR),
                          .st_nlink = 1,
                          .st_blksize = PAGE_BYTES};
    if (node) {
        status.st_ino = node->number;
        status.st_size = (int64_t)node->size;
        status.st_blocks = (int64_t)(align_up(node->size, 512) / 512);
    }
    return put(address, &status, sizeof status);
}

/* With no address, only tells whether the file exists. */
static int64_t describe_path(uint64_t path, const uint64_t *address)
{
    struct node *node;
    const int64_t opened = node_open(path, O_RDONLY, &node);
    if (opened < 0)
        return opened;
    const int64_t status = address ? describe(node, false, *address) : 0;
    node_close(node);
    return status;
}

static int64_t control(struct files *files, struct open_file *file, uint64_t command,
                       uint64_t value)
{
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return duplicate(files, file, free_descriptor(files, (uint32_t)value));
    case F_GETFL:
        return file->flags & (O_ACCMODE | O_APPEND);
    case F_SETFL:
        file->flags = (file->flags & ~(uint32_t)O_APPEND) | ((uint32_t)value & O_APPEND);
        return 0;
    case F_GETFD:
    case F_SETFD:
    case F_SETLK:
    case F_SETLKW:
        return 0; /* nothing ever calls exec, and no other process holds a lock */
    case F_GETLK:
        return put(value + offsetof(struct flock, l_type), &(int16_t){F_UNLCK}, sizeof(int16_t));
    default:
        return -EINVAL;
    }
}

/* No file ever blocks, so what is not ready now never will be. */
int64_t files_poll(uint64_t address, uint32_t count, uint64_t until_tick)
{
    struct open_file *const *const open = current_task()->files.descriptor;
    int64_t ready = 0;
    if (count > MAX_DESCRIPTORS)
        return -EINVAL;
    for (struct pollfd entry; count--; address += sizeof entry) {
        if (!copy_in(&entry, address, sizeof entry))
            return -EFAULT;
        entry.revents = entry.fd < 0 ? 0 : POLLNVAL;
        if ((uint32_t)entry.fd < MAX_DESCRIPTORS && open[entry.fd]) {
            const int input = open[entry.fd]->stream ? 0 : POLLIN | POLLRDNORM;
            entry.revents = (int16_t)(entry.events & (input | POLLOUT | POLLWRNORM));
        }
        if (put(address, &entry, sizeof entry) < 0)
            return -EFAULT;
        ready += entry.revents != 0;
    }
    if (!ready)
        thread_sleep(until_tick, NULL);
    return ready;
}

static int64_t poll_for(uint64_t address, uint32_t count, uint64_t timeout)
{
    uint64_t tick = NEVER;
    return (timeout ? time_read_deadline(timeout, false, &tick) : 0)
               ?: files_poll(address, count, tick);
}

static bool is_empty(uint64_t path)
{
    char first;
    return copy_in(&first, path, 1) && !first;
}

int64_t file_call(uint64_t number, const uint64_t *arg)
{
    struct files *const files = &current_task()->files;
    const uint32_t fd = (uint32_t)arg[0];
    struct open_file *const file = fd < MAX_DESCRIPTORS ? files->descriptor[fd] : NULL;
    switch (number) {
    case __NR_openat:
        return open_at(files, arg[1], (uint32_t)arg[2]);
    case __NR_faccessat:
    case __NR_faccessat2:
        return describe_path(arg[1], NULL);
    case __NR_unlinkat:
        return node_remove(arg[1]);
    case __NR_renameat:
        return node_rename(arg[1], arg[3]);
    case __NR_readlinkat:
        return describe_path(arg[1], NULL) ?: -EINVAL; /* there are no links */
    case __NR_ppoll:
        return poll_for(arg[0], (uint32_t)arg[1], arg[2]);
    case __NR_getcwd:
        return arg[1] < 2 ? -ERANGE : put(arg[0], "/", 2) ?: 2;
    case __NR_newfstatat:
        if (!(arg[3] & AT_EMPTY_PATH) || !is_empty(arg[1]))
            return describe_path(arg[1], &arg[2]);
        return file ? describe(file->node, file->stream, arg[2]) : -EBADF;
    case __NR_fstat:
        return file ? describe(file->node, file->stream, arg[1]) : -EBADF;
    case __NR_read:
    case __NR_write:
        return file ? transfer(file, number == __NR_write, arg[1], arg[2]) : -EBADF;
    case __NR_readv:
    case __NR_writev:
        return file ? transfer_vectors(file, number == __NR_writev, arg[1], arg[2]) : -EBADF;
    case __NR_pread64:
    case __NR_pwrite64:
        if (!file || file->stream)
            return file ? -ESPIPE : -EBADF;
        return (number == __NR_pread64 ? read_at : write_at)(file, arg[1], arg[2], arg[3]);
    case __NR_lseek:
        return file ? seek(file, arg[1], (uint32_t)arg[2]) : -EBADF;
    case __NR_ftruncate:
        if (!file || !file->node || !(file->flags & O_ACCMODE))
            return file ? -EINVAL : -EBADF;
        return node_resize(file->node, arg[1]);
    case __NR_close:
        return file ? close_descriptor(files, fd) : -EBADF;
    case __NR_dup:
        return file ? duplicate(files, file, free_descriptor(files, 0)) : -EBADF;
    case __NR_dup3:
        return file && (uint32_t)arg[1] < MAX_DESCRIPTORS ? duplicate(files, file, (uint32_t)arg[1])
                                                          : -EBADF;
    case __NR_fcntl:
        return file ? control(files, file, (uint32_t)arg[1], arg[2]) : -EBADF;
    case __NR_ioctl:
        return file ? -ENOTTY : -EBADF;
    case __NR_fchmod:
    case __NR_fchown:
    case __NR_fsync:
    case __NR_fdatasync:
    case __NR_fadvise64:
        return file ? 0 : -EBADF;
    default:
        return -ENOSYS;
    }
}

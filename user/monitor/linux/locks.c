#include "user/monitor/linux/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "user/monitor/linux/kernel.h"

static bool is_valid(const struct flock *lock, const struct abi_open_file *file)
{
    const uint64_t from = lock->l_whence == SEEK_CUR   ? file->offset
                          : lock->l_whence == SEEK_END ? file->node->size
                                                       : 0;
    const int64_t start = (int64_t)(from + (uint64_t)lock->l_start);
    return (lock->l_type == F_RDLCK || lock->l_type == F_WRLCK || lock->l_type == F_UNLCK) &&
           (unsigned)lock->l_whence <= SEEK_END && start >= 0 && lock->l_len >= -start;
}

int64_t locks_control(struct description *description, struct call *call)
{
    const uint32_t command = (uint32_t)call->arg[1], access = description->file.flags & O_ACCMODE;
    struct flock lock;
    if (description->file.flags & O_PATH)
        return -EBADF;
    if (command != F_GETLK && command != F_SETLK && command != F_SETLKW)
        return -EINVAL;
    if (call_read(call->arg[2], &lock, sizeof lock) < 0)
        return -EFAULT;
    if (!is_valid(&lock, &description->file))
        return -EINVAL;
    if (command == F_GETLK) {
        lock.l_type = F_UNLCK;
        return call_write(call->arg[2], &lock, sizeof lock);
    }
    return (lock.l_type == F_RDLCK && access == O_WRONLY) ||
                   (lock.l_type == F_WRLCK && access == O_RDONLY)
               ? -EBADF
               : 0;
}

void locks_release(struct opened *opened)
{
    if (!opened->lock)
        return;
    opened->inode->shared_locks -= opened->lock == LOCK_SH;
    opened->inode->exclusive_locks -= opened->lock == LOCK_EX;
    opened->lock = 0;
    KERNEL(ABI_WAKE, abi_node_bit(&opened->inode->node));
}

LINUX_CALL(flock)
{
    const int wanted = (int)call->arg[1] & ~LOCK_NB;
    struct description *description = descriptor_get(call->arg[0]);
    struct opened *opened = opened_of(description);
    if (!description || description->file.flags & O_PATH)
        return -EBADF;
    if (!opened || (wanted != LOCK_SH && wanted != LOCK_EX && wanted != LOCK_UN))
        return -EINVAL;
    locks_release(opened);
    struct inode *inode = opened->inode;
    if (wanted == LOCK_UN)
        return 0;
    if (inode->exclusive_locks || (wanted == LOCK_EX && inode->shared_locks)) {
        if (call->arg[1] & LOCK_NB)
            return -EWOULDBLOCK;
        KERNEL(ABI_WAIT, call->thread, abi_node_bit(&inode->node), ABI_NEVER);
        return CALL_LATER;
    }
    opened->lock = wanted;
    inode->shared_locks += wanted == LOCK_SH;
    inode->exclusive_locks += wanted == LOCK_EX;
    return 0;
}

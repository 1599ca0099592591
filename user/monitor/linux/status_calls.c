/* The calls that read and change what an inode says of itself. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/made_up.h"
#include "user/monitor/linux/opened.h"
#include "user/monitor/tree/contents.h"

#define NS_PER_S     1000000000
#define MEMORY_MAJOR 1
#define FIND_FLAGS   (AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)
#define STAT_FLAGS   (FIND_FLAGS | AT_NO_AUTOMOUNT | AT_STATX_SYNC_TYPE)
#define UNCHANGED    UINT32_MAX

static int find(const struct call *call, uint64_t flags, uint32_t known, struct inode **inode)
{
    return (uint32_t)flags & ~known ? -EINVAL
                                    : opened_find(call->arg[0], call->arg[1], flags, inode);
}

/* The forms that take a descriptor alone do not take one from O_PATH. */
static int find_opened(uint64_t fd, struct inode **inode)
{
    const int status = opened_inode(fd, inode);
    return status == 0 && descriptor_get(fd)->file.flags & O_PATH ? -EBADF : status;
}

static struct timespec to_time(int64_t ns)
{
    const int64_t below = ns % NS_PER_S < 0;
    return (struct timespec){ns / NS_PER_S - below, ns % NS_PER_S + below * NS_PER_S};
}

static struct stat describe(struct inode *inode)
{
    const struct file_status *status = contents_status(inode);
    return (struct stat){
        .st_dev = status->device,
        .st_ino = status->inode,
        .st_mode = status->mode,
        .st_nlink = status->links,
        .st_uid = status->user,
        .st_gid = status->group,
        .st_rdev = S_ISCHR(status->mode) ? makedev(MEMORY_MAJOR, inode->number) : 0,
        .st_size = (off_t)status->size,
        .st_blksize = PAGE_BYTES,
        .st_blocks = (blkcnt_t)status->blocks,
        .st_atim = to_time(inode->accessed_ns),
        .st_mtim = to_time(status->modified_ns),
        .st_ctim = to_time(status->changed_ns),
    };
}

static int put_status(struct inode *inode, uint64_t address)
{
    const struct stat status = describe(inode);
    return call_write(address, &status, sizeof status);
}

LINUX_CALL(newfstatat)
{
    struct inode *inode;
    return find(call, call->arg[3], STAT_FLAGS, &inode) ?: put_status(inode, call->arg[2]);
}

LINUX_CALL(fstat)
{
    struct inode *inode;
    return opened_inode(call->arg[0], &inode) ?: put_status(inode, call->arg[1]);
}

static struct statx_timestamp to_stamp(struct timespec time)
{
    return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec};
}

LINUX_CALL(statx)
{
    struct inode *inode;
    const int found = find(call, call->arg[2], STAT_FLAGS, &inode);
    if (found != 0)
        return found;
    const struct stat old = describe(inode);
    const struct statx status = {
        .stx_mask = STATX_BASIC_STATS,
        .stx_blksize = (uint32_t)old.st_blksize,
        .stx_nlink = (uint32_t)old.st_nlink,
        .stx_uid = old.st_uid,
        .stx_gid = old.st_gid,
        .stx_mode = (uint16_t)old.st_mode,
        .stx_ino = old.st_ino,
        .stx_size = (uint64_t)old.st_size,
        .stx_blocks = (uint64_t)old.st_blocks,
        .stx_atime = to_stamp(old.st_atim),
        .stx_ctime = to_stamp(old.st_ctim),
        .stx_mtime = to_stamp(old.st_mtim),
        .stx_rdev_major = major(old.st_rdev),
        .stx_rdev_minor = minor(old.st_rdev),
        .stx_dev_major = major(old.st_dev),
        .stx_dev_minor = minor(old.st_dev),
    };
    return call_write(call->arg[4], &status, sizeof status);
}

LINUX_CALL(faccessat2)
{
    const int rights = (int)call->arg[2];
    struct inode *inode;
    if (rights & ~(R_OK | W_OK | X_OK))
        return -EINVAL;
    return find(call, call->arg[3], FIND_FLAGS | AT_EACCESS, &inode)
               ?: tree_allows(inode, rights) ? 0
                                             : -EACCES;
}

LINUX_CALL(faccessat)
{
    return CALL_AS(call, faccessat2, call->arg[0], call->arg[1], call->arg[2]);
}

static bool owns(const struct inode *inode)
{
    return !tree.user || tree.user == inode->status.user;
}

static bool is_fixed(const struct inode *inode)
{
    return inode->stands_in || tree_is_made_up(inode);
}

static int set_mode(struct inode *inode, uint64_t mode)
{
    if (is_fixed(inode) || !owns(inode))
        return -EPERM;
    inode->status.mode = (inode->status.mode & S_IFMT) | (mode & 07777);
    inode->status.changed_ns = tree.now_ns;
    return 0;
}

LINUX_CALL(fchmodat)
{
    struct inode *inode;
    return find(call, 0, 0, &inode) ?: set_mode(inode, call->arg[2]);
}

LINUX_CALL(fchmod)
{
    struct inode *inode;
    return find_opened(call->arg[0], &inode) ?: set_mode(inode, call->arg[1]);
}

static int set_owner(struct inode *inode, uint32_t user, uint32_t group)
{
    struct file_status *status = &inode->status;
    if (is_fixed(inode))
        return -EPERM;
    if (tree.user && user != UNCHANGED && (!owns(inode) || user != status->user))
        return -EPERM;
    if (tree.user && group != UNCHANGED &&
        (!owns(inode) || (group != status->group && !tree_in_group(group))))
        return -EPERM;
    status->user = user == UNCHANGED ? status->user : user;
    status->group = group == UNCHANGED ? status->group : group;
    status->changed_ns = tree.now_ns;
    return 0;
}

LINUX_CALL(fchownat)
{
    struct inode *inode;
    return find(call, call->arg[4], FIND_FLAGS, &inode)
               ?: set_owner(inode, (uint32_t)call->arg[2], (uint32_t)call->arg[3]);
}

LINUX_CALL(fchown)
{
    struct inode *inode;
    return find_opened(call->arg[0], &inode)
               ?: set_owner(inode, (uint32_t)call->arg[1], (uint32_t)call->arg[2]);
}

/* A date beyond 64 bits of nanoseconds is clamped, as each of Linux's file systems does. */
static bool read_time(struct timespec time, int64_t *ns)
{
    const int64_t most = INT64_MAX / NS_PER_S - 1;
    if (time.tv_nsec == UTIME_NOW)
        *ns = tree.now_ns;
    else if (time.tv_nsec >= 0 && time.tv_nsec < NS_PER_S)
        *ns = (time.tv_sec > most    ? most
               : time.tv_sec < -most ? -most
                                     : time.tv_sec) *
                  NS_PER_S +
              time.tv_nsec;
    else
        return time.tv_nsec == UTIME_OMIT;
    return true;
}

LINUX_CALL(utimensat)
{
    struct timespec times[2] = {{0, UTIME_NOW}, {0, UTIME_NOW}};
    struct inode *inode;
    const int status = (call->arg[2] ? call_read(call->arg[2], times, sizeof times) : 0)
                           ?: call->arg[1] ? find(call, call->arg[3], FIND_FLAGS, &inode)
                                           : find_opened(call->arg[0], &inode);
    if (status != 0)
        return status;
    int64_t accessed_ns = inode->accessed_ns, modified_ns = contents_status(inode)->modified_ns;
    const bool now = times[0].tv_nsec == UTIME_NOW && times[1].tv_nsec == UTIME_NOW;
    if (!read_time(times[0], &accessed_ns) || !read_time(times[1], &modified_ns))
        return -EINVAL;
    if (is_fixed(inode))
        return -EPERM;
    if (!owns(inode) && (!now || !tree_allows(inode, W_OK)))
        return now ? -EACCES : -EPERM;
    inode->accessed_ns = accessed_ns;
    inode->status.modified_ns = modified_ns;
    inode->status.changed_ns = tree.now_ns;
    return 0;
}

/* Whatever the task writes is held in memory, as in Linux's tmpfs. */
static int put_file_system(uint64_t address)
{
    const struct statfs system = {
        .f_type = TMPFS_MAGIC,
        .f_bsize = PAGE_BYTES,
        .f_frsize = PAGE_BYTES,
        .f_blocks = monitor.machine.memory_bytes / PAGE_BYTES,
        .f_bfree = made_up_free_bytes() / PAGE_BYTES,
        .f_bavail = made_up_free_bytes() / PAGE_BYTES,
        .f_namelen = NAME_MAX,
    };
    return call_write(address, &system, sizeof system);
}

LINUX_CALL(statfs)
{
    struct inode *inode;
    return opened_find((uint64_t)AT_FDCWD, call->arg[0], 0, &inode)
               ?: put_file_system(call->arg[1]);
}

LINUX_CALL(fstatfs)
{
    return descriptor_get(call->arg[0]) ? put_file_system(call->arg[1]) : -EBADF;
}

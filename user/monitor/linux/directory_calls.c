/* The calls on directories and their entries. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "user/monitor/linux/opened.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/tree/names.h"

static int make(uint64_t fd, uint64_t address, uint32_t mode, const char *target)
{
    struct place place;
    return opened_walk(fd, address, PATH_PARENT, &place) ?: names_make(&place, mode, target);
}

LINUX_CALL(mkdirat)
{
    return make(call->arg[0], call->arg[1], S_IFDIR | (call->arg[2] & 01777), NULL);
}

LINUX_CALL(mknodat)
{
    const uint32_t mode = (uint32_t)call->arg[2];
    if (mode & S_IFMT && !S_ISREG(mode))
        return -EPERM;
    return make(call->arg[0], call->arg[1], S_IFREG | (mode & 07777), NULL);
}

LINUX_CALL(symlinkat)
{
    char target[PATH_MAX];
    return call_string(call->arg[0], target, sizeof target)
               ?: *target ? make(call->arg[1], call->arg[2], S_IFLNK, target)
                          : -ENOENT;
}

LINUX_CALL(linkat)
{
    const uint32_t flags = (uint32_t)call->arg[4];
    const uint32_t at_flags =
        (flags & AT_EMPTY_PATH) | (flags & AT_SYMLINK_FOLLOW ? 0 : AT_SYMLINK_NOFOLLOW);
    struct inode *inode;
    struct place place;
    if (flags & ~(uint32_t)(AT_EMPTY_PATH | AT_SYMLINK_FOLLOW))
        return -EINVAL;
    return opened_find(call->arg[0], call->arg[1], at_flags, &inode)
               ?: opened_walk(call->arg[2], call->arg[3], PATH_PARENT, &place)
               ?: names_link(inode, &place);
}

LINUX_CALL(unlinkat)
{
    struct place place;
    if ((uint32_t)call->arg[2] & ~(uint32_t)AT_REMOVEDIR)
        return -EINVAL;
    return opened_walk(call->arg[0], call->arg[1], PATH_PARENT, &place)
               ?: names_remove(&place, call->arg[2] & AT_REMOVEDIR);
}

LINUX_CALL(renameat2)
{
    struct place from, to;
    return opened_walk(call->arg[0], call->arg[1], PATH_PARENT, &from)
               ?: opened_walk(call->arg[2], call->arg[3], PATH_PARENT, &to)
               ?: names_move(&from, &to, (unsigned)call->arg[4]);
}

LINUX_CALL(renameat)
{
    return CALL_AS(call, renameat2, call->arg[0], call->arg[1], call->arg[2], call->arg[3]);
}

LINUX_CALL(readlinkat)
{
    struct inode *link;
    if ((int)call->arg[3] <= 0)
        return -EINVAL;
    char first;
    const int status =
        call_read(call->arg[1], &first, 1)
            ?: opened_find(call->arg[0], call->arg[1], AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, &link);
    if (status != 0 || !is_link(link))
        return status ?: first ? -EINVAL : -ENOENT;
    const size_t size = strnlen(link->target, (uint32_t)call->arg[3]);
    return call_write(call->arg[2], link->target, size) ?: (int64_t)size;
}

LINUX_CALL(getcwd)
{
    const struct inode *directory = process_directory();
    if (!directory->status.links)
        return -ENOENT;
    char *path = tree_path(directory);
    const size_t size = strlen(path) + 1;
    const int status = size > PATH_MAX       ? -ENAMETOOLONG
                       : size > call->arg[1] ? -ERANGE
                                             : call_write(call->arg[0], path, size);
    free(path);
    return status ?: (int64_t)size;
}

static int enter(struct inode *directory)
{
    if (!is_directory(directory))
        return -ENOTDIR;
    if (!tree_allows(directory, X_OK))
        return -EACCES;
    process_directory(); /* --keep needs the first */
    process.directory = directory;
    return 0;
}

LINUX_CALL(chdir)
{
    struct inode *directory;
    return opened_find((uint64_t)AT_FDCWD, call->arg[0], 0, &directory) ?: enter(directory);
}

LINUX_CALL(fchdir)
{
    struct inode *directory;
    return opened_inode(call->arg[0], &directory) ?: enter(directory);
}

/* "." and ".." come first. */
static struct tree_entry entry_at(struct inode *directory, uint64_t position)
{
    static char dots[] = "..";
    if (position >= 2)
        return *directory->entries[position - 2];
    return (struct tree_entry){.name = dots + 1 - position,
                               .inode =
                                   position && directory->parent ? directory->parent : directory};
}

LINUX_CALL(getdents64)
{
    struct inode *directory;
    int status = opened_inode(call->arg[0], &directory);
    if (status != 0 || !is_directory(directory))
        return status ?: -ENOTDIR;
    struct abi_open_file *file = &descriptor_get(call->arg[0])->file;
    if (file->flags & O_PATH)
        return -EBADF;
    status = directory->status.links ? tree_list(directory) : -ENOENT;

    uint64_t done = 0;
    while (status == 0 && file->offset < 2 + directory->entry_count) {
        const struct tree_entry entry = entry_at(directory, file->offset);
        if (entry.inode) {
            const size_t length = strlen(entry.name);
            struct dirent64 record = {
                .d_ino = entry.inode->status.inode,
                .d_off = (off_t)file->offset + 1,
                .d_reclen = (uint16_t)roundup(offsetof(struct dirent64, d_name) + length + 1,
                                              sizeof(uint64_t)),
                .d_type = (unsigned char)IFTODT(entry.inode->status.mode),
            };
            memcpy(record.d_name, entry.name, length + 1);
            status = done + record.d_reclen > (uint32_t)call->arg[2]
                         ? -EINVAL
                         : call_write(call->arg[1] + done, &record, record.d_reclen);
            done += status == 0 ? record.d_reclen : 0;
        }
        file->offset += status == 0;
    }
    return (int64_t)done ?: status;
}

/* The calls that open files. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "user/monitor/linux/opened.h"
#include "user/monitor/tree/contents.h"
#include "user/monitor/tree/names.h"

#define WITH_PATH       (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#define MAX_MEMORY_NAME 250

static int64_t add(struct inode *inode, uint32_t flags)
{
    return descriptor_add(opened_new(inode, flags), flags & O_CLOEXEC);
}

static struct inode *new_unnamed(struct inode *directory, const char *name, uint32_t mode)
{
    struct inode *inode = tree_new(S_IFREG | mode);
    inode->parent = directory;
    inode->name = inode->target = xstrdup(name);
    if (directory)
        inode->status.device = directory->status.device;
    return inode;
}

static int64_t refuse_special(const struct inode *inode)
{
    char *path = tree_path(inode);
    call_warn("cannot open the host's %s, which is no regular file: --file sends what a pipe holds",
              path);
    free(path);
    return -ENXIO;
}

static int64_t open_regular(struct inode *inode, uint32_t flags)
{
    const int status = flags & O_TRUNC ? contents_resize(inode, 0) : contents_load(inode);
    if (status == -ENODATA) {
        call_warn("cannot open %s, which this machine was not given: name it with --file",
                  inode->origin);
        return -EIO;
    }
    if (status == -ENOMEM)
        call_warn("cannot open %s: the target has no room for more of the host's files (--memory "
                  "makes more on a virtual machine)",
                  inode->origin);
    return status ?: add(inode, flags);
}

static int64_t open_existing(struct inode *inode, uint32_t flags)
{
    const uint32_t access = flags & O_ACCMODE;
    const bool writes = access != O_RDONLY || flags & O_TRUNC;
    if (flags & O_DIRECTORY && !is_directory(inode))
        return -ENOTDIR;
    if (flags & O_PATH)
        return add(inode, flags);
    if (is_link(inode))
        return -ELOOP;
    if (is_directory(inode) && (writes || flags & O_CREAT))
        return -EISDIR;
    if (!tree_allows(inode, (writes ? W_OK : 0) | (access != O_WRONLY ? R_OK : 0)))
        return -EACCES;
    if (is_regular(inode))
        return open_regular(inode, flags);
    if (is_directory(inode) || (S_ISCHR(inode->status.mode) && !inode->origin))
        return add(inode, flags);
    if (inode->origin)
        return refuse_special(inode);
    /* By way of /proc/self/fd, Linux opens only pipes. Here the two descriptors share their flags.
     */
    struct description *same = descriptor_get(inode->number);
    if (!same || !S_ISFIFO(inode->status.mode))
        return -ENXIO;
    return descriptor_add(same, flags & O_CLOEXEC);
}

static int64_t open_temporary(struct inode *directory, uint32_t flags, uint32_t mode)
{
    if (!(flags & O_ACCMODE) || flags & O_CREAT)
        return -EINVAL;
    if (!is_directory(directory))
        return -ENOTDIR;
    if (!tree_allows(directory, W_OK | X_OK))
        return -EACCES;
    if (!tree_may_grow())
        return -ENOMEM;
    return add(new_unnamed(directory, "#temporary", mode & ~tree.umask),
               flags & ~(uint32_t)O_TMPFILE);
}

LINUX_CALL(openat)
{
    const uint32_t flags = (uint32_t)call->arg[2] & (call->arg[2] & O_PATH ? WITH_PATH : ~0u);
    const uint32_t mode = call->arg[3] & 07777;
    const bool only_new = flags & O_CREAT && flags & O_EXCL;
    struct place place;
    const unsigned how =
        (flags & O_NOFOLLOW || only_new ? 0 : PATH_FOLLOW) | (flags & O_CREAT ? PATH_PARENT : 0);
    const int status = opened_walk(call->arg[0], call->arg[1], how, &place);
    if (status != 0)
        return status;
    if (flags & (O_CREAT | O_TRUNC) && !descriptor_is_free())
        return -EMFILE;
    if (flags & O_CREAT && place.slash && file_is_name(place.name))
        return -EISDIR;
    if (!place.inode)
        return flags & O_CREAT ? names_make(&place, S_IFREG | mode, NULL) ?: add(place.inode, flags)
                               : -ENOENT;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return open_temporary(place.inode, flags, mode);
    return only_new ? -EEXIST : open_existing(place.inode, flags);
}

LINUX_CALL(memfd_create)
{
    char name[sizeof "memfd:" - 1 + MAX_MEMORY_NAME] = "memfd:";
    const int status = call_string(call->arg[0], name + strlen(name), MAX_MEMORY_NAME);
    if (status == -EFAULT)
        return status;
    if (status < 0 || (uint32_t)call->arg[1] & ~(MFD_CLOEXEC | MFD_ALLOW_SEALING))
        return -EINVAL;
    if (!tree_may_grow())
        return -ENOMEM;
    return add(new_unnamed(NULL, name, 0777),
               O_RDWR | (call->arg[1] & MFD_CLOEXEC ? O_CLOEXEC : 0));
}

#include "user/monitor/tree/names.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Whether the task may add or remove this name. What the machine makes up stays as it is. */
static int may_change(const struct place *place)
{
    const struct inode *directory = place->directory;
    if (!tree_allows(directory, W_OK | X_OK))
        return -EACCES;
    if (place->inode && place->inode->refresh)
        return -EBUSY;
    return place->inode && directory->status.mode & S_ISVTX && tree.user &&
                   tree.user != directory->status.user && tree.user != place->inode->status.user
               ? -EPERM
               : 0;
}

static int may_add(const struct place *place, bool directory)
{
    if (place->inode || (place->slash && !directory))
        return place->inode ? -EEXIST : -ENOENT;
    return may_change(place) ?: tree_may_grow() ? 0 : -ENOSPC;
}

static void set(const struct place *place, struct inode *inode)
{
    tree_set(place->directory, place->name, inode);
    tree_touch(place->directory);
    if (inode) {
        inode->changed = true;
        inode->status.changed_ns = tree.now_ns;
    }
}

int names_make(struct place *place, uint32_t mode, const char *target)
{
    const int status = may_add(place, S_ISDIR(mode));
    if (status < 0)
        return status;
    place->inode = S_ISLNK(mode) ? tree_add_link(place->directory, place->name, target)
                                 : tree_add(place->directory, place->name, mode & ~tree.umask);
    place->inode->changed = true;
    tree_touch(place->directory);
    return 0;
}

int names_link(struct inode *inode, const struct place *place)
{
    const int status = may_add(place, false);
    if (status < 0)
        return status;
    if (is_directory(inode))
        return -EPERM;
    if (inode->status.device != place->directory->status.device)
        return -EXDEV;
    set(place, inode);
    return 0;
}

/* Whether it can be removed as a directory, or as anything else. */
static int may_go(struct inode *inode, bool directory)
{
    if (is_directory(inode) != directory)
        return directory ? -ENOTDIR : -EISDIR;
    const int status = directory ? tree_list(inode) : 0;
    for (size_t i = 0; i < inode->entry_count; i++)
        if (inode->entries[i]->inode)
            return -ENOTEMPTY;
    return status;
}

int names_remove(const struct place *place, bool directory)
{
    if (!file_is_name(place->name))
        return !directory       ? -EISDIR
               : !*place->name  ? -EBUSY
               : place->name[1] ? -ENOTEMPTY
                                : -EINVAL;
    if (!place->inode)
        return -ENOENT;
    if (place->slash && !is_directory(place->inode))
        return -ENOTDIR;
    const int status = may_change(place) ?: may_go(place->inode, directory);
    if (status < 0)
        return status;
    set(place, NULL);
    if (directory)
        place->inode->status.links = 0;
    return 0;
}

static int may_move(const struct place *from, const struct place *to, unsigned flags)
{
    const bool exchange = flags & RENAME_EXCHANGE;
    if (flags && flags != RENAME_NOREPLACE && flags != RENAME_EXCHANGE)
        return -EINVAL;
    if (from->directory->status.device != to->directory->status.device)
        return -EXDEV;
    if (!file_is_name(from->name) || !file_is_name(to->name))
        return file_is_name(from->name) && flags & RENAME_NOREPLACE ? -EEXIST : -EBUSY;
    if (!from->inode || (exchange && !to->inode))
        return -ENOENT;
    if (to->inode && flags & RENAME_NOREPLACE)
        return -EEXIST;
    if (!is_directory(from->inode) && (from->slash || (to->slash && !exchange)))
        return -ENOTDIR;
    if (exchange && to->slash && !is_directory(to->inode))
        return -ENOTDIR;
    if (tree_is_within(to->directory, from->inode))
        return -EINVAL;
    if (to->inode && tree_is_within(from->directory, to->inode))
        return exchange ? -EINVAL : -ENOTEMPTY;
    return may_change(from) ?: may_change(to);
}

int names_move(const struct place *from, const struct place *to, unsigned flags)
{
    struct inode *moved = from->inode, *other = to->inode;
    const bool exchange = flags & RENAME_EXCHANGE;
    int status = may_move(from, to, flags);
    if (status == 0 && other && other != moved && !exchange)
        status = may_go(other, is_directory(moved));
    if (status < 0 || other == moved)
        return status;

    /* Held open, so that it keeps its contents while it has no name. */
    if (exchange)
        other->opens++;
    set(to, moved);
    set(from, exchange ? other : NULL);
    if (exchange)
        other->opens--;
    else if (other && is_directory(other))
        other->status.links = 0;
    return 0;
}

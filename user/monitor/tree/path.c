#include "user/monitor/tree/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/alloc.h"

#define MAX_LINKS 40

/* Goes from place->inode to its entry of that name. */
static int step(struct place *place, const char *name, size_t length)
{
    struct inode *directory = place->directory = place->inode;
    if (!directory)
        return -ENOENT;
    if (!is_directory(directory))
        return -ENOTDIR;
    if (!tree_allows(directory, X_OK))
        return -EACCES;
    if (length > NAME_MAX)
        return -ENAMETOOLONG;
    memcpy(place->name, name, length);
    place->name[length] = '\0';
    if (length <= 2 && name[0] == '.' && name[length - 1] == '.') {
        if (length == 2 && directory->parent)
            place->inode = directory->parent;
        return 0;
    }
    return directory->status.links ? tree_find(directory, place->name, &place->inode) : -ENOENT;
}

static const char *past_slashes(const char *path)
{
    while (*path == '/')
        path++;
    return path;
}

/* Not by assigning all of it, which would clear the whole of the name. */
static void begin_at(struct place *place, struct inode *inode, struct inode *directory)
{
    place->inode = inode;
    place->directory = directory;
    place->name[0] = '\0';
    place->slash = false;
}

/* A link's target and the rest of the path go on in *spliced. */
static int walk(const char *path, unsigned flags, struct place *place, char **spliced)
{
    for (unsigned links = 0; *path;) {
        if (*path == '/')
            begin_at(place, tree.root, tree.root);
        path = past_slashes(path);
        const char *rest = strchrnul(path, '/');
        const int status = *path ? step(place, path, (size_t)(rest - path)) : 0;
        if (status < 0)
            return status;
        path = past_slashes(rest);
        place->slash = *rest;

        const struct inode *link = place->inode;
        if (!link && *path && flags & PATH_MAKE)
            place->inode = tree_add(place->directory, place->name, S_IFDIR | 0777);
        const bool follows = *path || (place->slash ? !(flags & PATH_PARENT) : flags & PATH_FOLLOW);
        if (!link || !is_link(link) || !follows)
            continue;
        if (++links > MAX_LINKS)
            return -ELOOP;
        if (!*link->target)
            return -ENOENT;
        place->inode = link->jump ? link->jump : place->directory;
        if (!link->jump) {
            char *joined = xasprintf("%s%s", link->target, rest);
            free(*spliced);
            path = *spliced = joined;
        }
    }
    return place->slash && place->inode && !is_directory(place->inode) && !(flags & PATH_PARENT)
               ? -ENOTDIR
               : 0;
}

int path_walk(struct inode *start, const char *path, unsigned flags, struct place *place)
{
    begin_at(place, start, NULL);
    char *spliced = NULL;
    const int status = *path ? walk(path, flags, place, &spliced) : -ENOENT;
    free(spliced);
    return status;
}

int path_find(struct inode *start, const char *path, unsigned flags, struct inode **found)
{
    struct place place;
    const int status = path_walk(start, path, flags, &place);
    *found = status < 0 ? NULL : place.inode;
    return *found ? 0 : status < 0 ? status : -ENOENT;
}

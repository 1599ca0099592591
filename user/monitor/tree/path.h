/* Paths, resolved as in Linux's path_resolution(7). */
#pragma once

#include <limits.h>

#include "user/monitor/tree/tree.h"

#define PATH_FOLLOW 1u /* a link at the end too */
#define PATH_PARENT                                                                                \
    2u               /* the end is an entry to make or remove: not even a slash follows its link */
#define PATH_MAKE 4u /* the directories on the way are made where they are missing */

struct place {
    struct inode *inode;     /* NULL if only the last name is missing */
    struct inode *directory; /* holds that name */
    char name[NAME_MAX + 1]; /* "." or ".." as written, and empty for the root */
    bool slash;              /* follows it */
};

/* `start` is where a relative path begins. */
int path_walk(struct inode *start, const char *path, unsigned flags, struct place *place);

/* Likewise, for what must exist. */
int path_find(struct inode *start, const char *path, unsigned flags, struct inode **found);

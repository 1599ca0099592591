/*
 * A task's files: the host's, learnt as they are named, under whatever the task changes. It all
 * ends with the task. Functions that return an int give 0 or a negated errno.
 */
#pragma once

#include <sys/stat.h>

#include "abi/files.h"
#include "lib/files/protocol.h"

struct tree_entry {
    char *name;
    struct inode *inode; /* NULL if it is known to be absent */
    bool placed;         /* while a listing is put in order */
};

struct inode {
    struct abi_node node;      /* first, so that the kernel's pointer to it leads here */
    struct file_status status; /* its size counts only until the contents are loaded */
    int64_t accessed_ns;
    char *origin;         /* its path on the host, or NULL */
    struct inode *parent; /* with `name`: where it was last linked */
    const char *name;

    /* A regular file. */
    bool loaded;  /* `node` has its contents */
    bool changed; /* it is new, or has another name, than on the host */
    bool mapped;
    uint64_t writes_seen;
    uint32_t opens;
    uint32_t shared_locks, exclusive_locks;

    /* A directory. Entries never move, since their index is a reader's position. */
    struct tree_entry **entries;
    size_t entry_count;
    void *index;
    bool listed;

    /* A link. Those of /proc lead straight to an inode. */
    char *target;
    struct inode *jump;

    /* What the machine makes up: a file's text as it is read, or a directory's entries. */
    void (*describe)(FILE *out, uint32_t number);
    void (*refresh)(struct inode *directory);
    uint32_t number;

    struct inode *next, *next_spare; /* of all, and of the discarded */
    bool discarded;
    bool stands_in; /* for a pipe or the like, whose descriptor is `number`; nothing in it lasts */
};

struct tree {
    struct inode *root;
    uint32_t user, *groups, umask; /* the main group is the first */
    size_t group_count;
    int64_t now_ns; /* the task's date */
};

extern struct tree tree;

void tree_open(void);
void tree_close(void);

/* False once the tree has had its share of the monitor's memory, and the task's is used up too. */
bool tree_may_grow(void);

/* A regular file that nothing can reach any more. Its memory stays valid, for a later one. */
void tree_discard(struct inode *inode);

/* It has no name yet, and belongs to the task's user. */
struct inode *tree_new(uint32_t mode);
/* A new one under this name, in place of any other. */
struct inode *tree_add(struct inode *directory, const char *name, uint32_t mode);
struct inode *tree_add_link(struct inode *directory, const char *name, const char *target);

/* Sets *found, to NULL if the directory has no such entry. */
int tree_find(struct inode *directory, const char *name, struct inode **found);
/* Likewise, but it asks nobody. */
struct inode *tree_known(const struct inode *directory, const char *name);
/* Makes `entries` whole. */
int tree_list(struct inode *directory);

/* Gives the name to `inode`, or with NULL to nothing, and counts the links of old and new. */
void tree_set(struct inode *directory, const char *name, struct inode *inode);

/* The caller frees it. */
char *tree_path(const struct inode *inode);
bool tree_is_within(const struct inode *inode, const struct inode *directory);

/* A directory or regular file of /proc, /sys or /dev, which not even root can change. */
bool tree_is_made_up(const struct inode *inode);

/* `rights` are R_OK, W_OK and X_OK. */
bool tree_allows(const struct inode *inode, int rights);
bool tree_in_group(uint32_t group);
void tree_touch(struct inode *inode);

static inline bool is_directory(const struct inode *inode)
{
    return S_ISDIR(inode->status.mode);
}

static inline bool is_regular(const struct inode *inode)
{
    return S_ISREG(inode->status.mode);
}

static inline bool is_link(const struct inode *inode)
{
    return S_ISLNK(inode->status.mode);
}

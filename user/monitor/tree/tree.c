#include "user/monitor/tree/tree.h"

#include <err.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/task_memory.h"
#include "user/monitor/tree/contents.h"
#include "user/monitor/tree/source.h"

/* Far from the numbers of the host's file systems. */
#define FIRST_OWN_INODE (UINT64_C(1) << 47)
#define OWN_DEVICE      1

/* Of inodes, entries and answers: those that the monitor's own memory holds, and each later lot. */
#define FIRST_CREDIT 1024
#define LOT          256
#define LOT_BYTES    (LOT * (size_t)8192) /* each may have a path of the greatest length */

struct tree tree;
static struct inode *inodes, *spares;
static uint64_t inode_count;
static int64_t credit; /* how many more inodes, entries and answers it may hold */

static int compare(const void *a, const void *b)
{
    return strcmp(((const struct tree_entry *)a)->name, ((const struct tree_entry *)b)->name);
}

static void free_entry(void *entry)
{
    free(((struct tree_entry *)entry)->name);
    free(entry);
}

bool tree_may_grow(void)
{
    if (credit > 0)
        return true;
    if (!task_memory_has(LOT_BYTES))
        return false;
    credit = LOT;
    return true;
}

void tree_discard(struct inode *inode)
{
    if (inode->discarded || !is_regular(inode))
        return;
    inode->discarded = true;
    inode->next_spare = spares;
    spares = inode;
}

static void clear(struct inode *inode)
{
    contents_free(inode);
    tdestroy(inode->index, free_entry);
    free(inode->entries);
    free(inode->origin);
    free(inode->target);
}

/* Only its `next` is set. */
static struct inode *take_inode(void)
{
    struct inode *inode = spares;
    if (inode) {
        spares = inode->next_spare;
        clear(inode);
        return inode;
    }
    inode = aligned_alloc(_Alignof(struct inode), sizeof *inode);
    if (!inode)
        errx(1, "out of memory");
    credit--;
    inode->next = inodes;
    return inodes = inode;
}

struct inode *tree_new(uint32_t mode)
{
    struct inode *inode = take_inode();
    *inode = (struct inode){
        .status = {.device = OWN_DEVICE,
                   .inode = FIRST_OWN_INODE + inode_count++,
                   .mode = mode,
                   .links = S_ISDIR(mode),
                   .user = tree.user,
                   .group = tree.group_count ? tree.groups[0] : 0},
        .accessed_ns = tree.now_ns,
        .name = "",
        .loaded = true,
        .listed = true,
        .next = inode->next,
    };
    tree_touch(inode);
    return inode;
}

void tree_open(void)
{
    credit = FIRST_CREDIT;
    tree.root = tree_new(S_IFDIR | 0755);
    tree.root->status.user = tree.root->status.group = 0;
    tree.root->status.links = 2;
    tree.root->origin = xstrdup("");
    tree.root->listed = false;
}

void tree_close(void)
{
    while (inodes) {
        struct inode *inode = inodes;
        inodes = inode->next;
        clear(inode);
        free(inode);
    }
    free(tree.groups);
    tree = (struct tree){0};
    inode_count = 0;
    spares = NULL;
}

static struct tree_entry *known_entry(const struct inode *directory, const char *name)
{
    struct tree_entry **found =
        tfind(&(struct tree_entry){.name = (char *)name}, &directory->index, compare);
    return found ? *found : NULL;
}

struct inode *tree_known(const struct inode *directory, const char *name)
{
    const struct tree_entry *entry = known_entry(directory, name);
    return entry ? entry->inode : NULL;
}

static struct tree_entry *new_entry(struct inode *directory, const char *name)
{
    struct tree_entry *entry = xcalloc(1, sizeof *entry);
    entry->name = xstrdup(name);
    credit--;
    if (!tsearch(entry, &directory->index, compare))
        errx(1, "out of memory");
    APPEND(directory->entries, directory->entry_count) = entry;
    return entry;
}

static struct tree_entry *adopt(struct inode *directory, const char *name,
                                const struct file_entry *from)
{
    struct tree_entry *entry = new_entry(directory, name);
    struct inode *inode = entry->inode = tree_new(from->status.mode);
    inode->status = from->status;
    inode->status.links += !inode->status.links;
    inode->accessed_ns = from->status.modified_ns;
    inode->origin = xasprintf("%s/%s", directory->origin, name);
    inode->parent = directory;
    inode->name = entry->name;
    inode->loaded = inode->listed = false;
    inode->target = is_link(inode) ? xstrdup(from->target) : NULL;
    return entry;
}

int tree_find(struct inode *directory, const char *name, struct inode **found)
{
    if (directory->refresh)
        directory->refresh(directory);
    const struct tree_entry *entry = known_entry(directory, name);
    if (!entry && !tree_may_grow())
        return -ENOMEM;
    if (!entry && !directory->listed) {
        credit--;
        char *path = xasprintf("%s/%s", directory->origin, name);
        struct file_answer answer = source_ask(FILE_LOOK_UP, path);
        free(path);
        struct file_entry from;
        if (!answer.error && file_take_entry(&answer.bytes, &from))
            entry = adopt(directory, name, &from);
        else if (answer.error != ENOENT)
            return answer.error ? -answer.error : -EIO;
    }
    *found = entry ? entry->inode : NULL;
    return 0;
}

int tree_list(struct inode *directory)
{
    if (directory->refresh)
        directory->refresh(directory);
    if (directory->listed)
        return 0;
    struct file_answer answer = source_ask(FILE_LIST, *directory->origin ? directory->origin : "/");
    if (answer.error)
        return -answer.error;

    /* The host's order comes first, as programs would see it there. */
    struct tree_entry **ordered = NULL;
    size_t count = 0;
    bool whole = true;
    for (struct file_entry from; file_take_entry(&answer.bytes, &from);) {
        struct tree_entry *entry = known_entry(directory, from.name);
        whole = entry || tree_may_grow();
        if (!whole)
            break;
        entry = entry ? entry : adopt(directory, from.name, &from);
        if (!entry->placed)
            APPEND(ordered, count) = entry;
        entry->placed = true;
    }
    for (size_t i = 0; i < directory->entry_count; i++)
        if (!directory->entries[i]->placed)
            APPEND(ordered, count) = directory->entries[i];
    free(directory->entries);
    directory->entries = ordered;
    /* A stick may know of more entries than it has ever listed. */
    directory->listed = whole && answer.bytes.address;
    for (size_t i = 0; i < count; i++)
        ordered[i]->placed = false;
    return whole ? 0 : -ENOMEM;
}

void tree_set(struct inode *directory, const char *name, struct inode *inode)
{
    struct tree_entry *entry = known_entry(directory, name);
    entry = entry ? entry : new_entry(directory, name);
    struct inode *old = entry->inode;
    entry->inode = inode;
    if (inode) {
        inode->status.links++;
        inode->parent = directory;
        inode->name = entry->name;
        directory->status.links += is_directory(inode);
    }
    if (old) {
        old->status.links--;
        directory->status.links -= is_directory(old) && directory->status.links > 2;
        contents_release(old);
    }
}

struct inode *tree_add(struct inode *directory, const char *name, uint32_t mode)
{
    struct inode *inode = tree_new(mode);
    inode->status.device = directory->status.device;
    tree_set(directory, name, inode);
    return inode;
}

struct inode *tree_add_link(struct inode *directory, const char *name, const char *target)
{
    struct inode *link = tree_add(directory, name, S_IFLNK | 0777);
    link->target = xstrdup(target);
    link->status.size = strlen(target);
    return link;
}

char *tree_path(const struct inode *inode)
{
    size_t length = 0;
    for (const struct inode *at = inode; at->parent; at = at->parent)
        length += 1 + strlen(at->name);
    char *path = xcalloc(length + 2, 1);
    path[0] = '/';
    for (const struct inode *at = inode; at->parent; at = at->parent) {
        length -= strlen(at->name);
        memcpy(path + length, at->name, strlen(at->name));
        path[--length] = '/';
    }
    return path;
}

bool tree_is_within(const struct inode *inode, const struct inode *directory)
{
    while (inode && inode != directory)
        inode = inode->parent;
    return inode;
}

bool tree_is_made_up(const struct inode *inode)
{
    return inode->refresh || (is_regular(inode) && inode->parent && inode->parent->refresh);
}

bool tree_in_group(uint32_t group)
{
    for (size_t i = 0; i < tree.group_count; i++)
        if (tree.groups[i] == group)
            return true;
    return false;
}

bool tree_allows(const struct inode *inode, int rights)
{
    const struct file_status *status = &inode->status;
    if (rights & W_OK && tree_is_made_up(inode))
        return false;
    if (!tree.user)
        return !(rights & X_OK) || is_directory(inode) || status->mode & 0111;
    const unsigned shift = status->user == tree.user ? 6 : tree_in_group(status->group) ? 3 : 0;
    return ((int)(status->mode >> shift) & rights) == rights;
}

void tree_touch(struct inode *inode)
{
    inode->status.modified_ns = inode->status.changed_ns = tree.now_ns;
}

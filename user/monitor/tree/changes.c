#include "user/monitor/tree/changes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/tree/contents.h"
#include "user/monitor/tree/path.h"
#include "user/monitor/tree/source.h"

#define MOST_NAMED 3

struct visitor {
    /* `below` is its path from where the visit began. */
    int (*visit)(struct visitor *visitor, struct inode *inode, const char *below);
    bool whole; /* also lists the directories that have moved, since all that they hold is new */
    const char *named;
    struct error *text;
    size_t count;
};

static int visit_changed(struct visitor *visitor, struct inode *inode, const char *below,
                         bool moved)
{
    if (strlen(below) >= PATH_MAX)
        return -ENAMETOOLONG;
    moved |= inode->changed;
    int status = moved ? visitor->visit(visitor, inode, below) : 0;
    if (status == 0 && moved && visitor->whole && is_directory(inode))
        status = tree_list(inode);
    for (size_t i = 0; status == 0 && i < inode->entry_count; i++) {
        const struct tree_entry *entry = inode->entries[i];
        char *path = xasprintf("%s%s%s", below, *below ? "/" : "", entry->name);
        if (entry->inode)
            status = visit_changed(visitor, entry->inode, path, moved && visitor->whole);
        free(path);
    }
    return status;
}

/* A link stays behind: on the host it could lead a later write anywhere. */
static int send(struct visitor *visitor, struct inode *inode, const char *below)
{
    if (!is_regular(inode) && !is_directory(inode))
        return 0;
    fail(visitor->text, "%s%s%s", visitor->named, *below ? "/" : "", below);
    const int status = is_regular(inode) ? contents_load(inode) : 0;
    const struct abi_bytes contents = {inode->node.address, inode->node.size};
    return status ?: -source_keep(visitor->named, below, inode->status.mode, contents);
}

static int settle(struct visitor *visitor, struct inode *inode, const char *below)
{
    (void)visitor, (void)below;
    inode->changed = is_link(inode);
    return 0;
}

bool changes_keep(struct inode *start, const char *named, struct error *err)
{
    if (!source_is_live())
        return fail(err, "cannot keep %s: only the baremeter tool can take it", named);
    struct inode *inode;
    int status = path_find(start, named, 0, &inode);
    if (status == 0 && is_link(inode) && inode->changed)
        return fail(err, "cannot keep %s: the task made it a symbolic link", named);
    fail(err, "%s", named);
    status = status ?: path_find(start, named, PATH_FOLLOW, &inode);
    if (status == 0)
        status = visit_changed(&(struct visitor){send, true, named, err, 0}, inode, "", false);
    if (status < 0)
        return fail(err, "cannot keep %s: %s", err->text, strerror(-status));
    visit_changed(&(struct visitor){.visit = settle}, inode, "", false);
    return true;
}

static int mention(struct visitor *visitor, struct inode *inode, const char *below)
{
    const char *here = visitor->named + 1;
    const size_t length = strlen(here);
    const bool inside = length && !strncmp(below, here, length) && below[length] == '/';
    if (!is_directory(inode) && ++visitor->count <= MOST_NAMED)
        fail(visitor->text, "%s%s%s%.200s%s", visitor->text->text, visitor->count > 1 ? ", " : "",
             inside || !length ? "" : "/", inside ? below + length + 1 : below,
             is_link(inode) ? " (a link)" : "");
    return 0;
}

bool changes_describe(const struct inode *start, const char *who, struct error *sentence)
{
    char *here = tree_path(start ? start : tree.root);
    struct visitor visitor = {.visit = mention, .named = here, .text = sentence};
    *sentence = (struct error){""};
    visit_changed(&visitor, tree.root, "", false);
    free(here);
    if (visitor.count > MOST_NAMED)
        fail(sentence, "%s and %zu more", sentence->text, visitor.count - MOST_NAMED);
    fail(sentence, "what %s wrote stays on the target, unless --keep PATH brings it back: %s", who,
         sentence->text);
    return visitor.count;
}

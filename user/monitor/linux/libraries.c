/* The order of ld.so(8). The loader's own directory stands for its cache and its default ones. */
#include "user/monitor/linux/libraries.h"

#include <argz.h>
#include <envz.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/executable.h"
#include "lib/base/text.h"
#include "user/monitor/linux/opened.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/tree/contents.h"
#include "user/monitor/tree/path.h"

struct search {
    struct inode **files; /* the program, then what is found, breadth first */
    size_t count;
    char *names; /* an envz of those sought, since each is sought once */
    size_t names_size;
};

static const char *variable(const char *name)
{
    const struct abi_bytes environment = process.spawn.environment;
    return envz_get((const char *)environment.address, environment.size, name) ?: "";
}

static const char **texts_of(const struct inode *file, int64_t tag)
{
    return executable_dynamic_texts((const void *)file->node.address, file->node.size, tag);
}

static struct inode *open_library(const char *path)
{
    struct inode *file;
    return path_find(*path == '/' ? NULL : process_directory(), path, PATH_FOLLOW, &file) == 0 &&
                   is_regular(file) && contents_load(file) == 0
               ? file
               : NULL;
}

/* $ORIGIN in the list is the directory of `owner`. */
static struct inode *find_in(const char *directories, const struct inode *owner, const char *name)
{
    char *const list = xstrdup(directories), *const own_path = opened_path(owner), *rest = list;
    const char *const origin = dirname(own_path);
    struct inode *file = NULL;
    for (const char *directory; !file && (directory = strtok_r(rest, ":", &rest));) {
        const size_t token = text_begins(directory, "$ORIGIN")     ? strlen("$ORIGIN")
                             : text_begins(directory, "${ORIGIN}") ? strlen("${ORIGIN}")
                                                                   : 0;
        char *const path = xasprintf("%s%s/%s", token ? origin : "", directory + token, name);
        file = open_library(path);
        free(path);
    }
    free(own_path);
    free(list);
    return file;
}

static struct inode *find_by_tag(int64_t tag, const struct inode *owner, const char *name)
{
    const char **const lists = texts_of(owner, tag);
    struct inode *const file = *lists ? find_in(*lists, owner, name) : NULL;
    free((void *)lists);
    return file;
}

static struct inode *find(const char *name, const struct inode *user)
{
    if (strchr(name, '/'))
        return open_library(name);
    struct inode *file = find_by_tag(DT_RPATH, user, name);
    file = file ?: find_by_tag(DT_RPATH, process.program, name);
    file = file ?: find_in(variable("LD_LIBRARY_PATH"), process.program, name);
    file = file ?: find_by_tag(DT_RUNPATH, user, name);
    return file ?: find_in("$ORIGIN", process.interpreter, name);
}

static void seek(struct search *search, const char *name, const struct inode *user)
{
    if (envz_entry(search->names, search->names_size, name))
        return;
    argz_add(&search->names, &search->names_size, name);
    struct inode *const file = find(name, user);
    if (file && !file->mapped)
        APPEND(search->files, search->count) = file;
}

void libraries_foresee(void (*visit)(struct abi_bytes file))
{
    if (!process.interpreter)
        return;
    struct search search = {0};
    APPEND(search.files, search.count) = process.program;
    char *const preloads = xstrdup(variable("LD_PRELOAD")), *rest = preloads;
    for (const char *name; (name = strtok_r(rest, ": ", &rest));)
        seek(&search, name, process.program);
    free(preloads);

    for (size_t i = 0; i < search.count; i++) {
        const struct inode *const file = search.files[i];
        const char **const needed = texts_of(file, DT_NEEDED);
        for (const char **name = needed; *name; name++)
            seek(&search, *name, file);
        free((void *)needed);
        if (i)
            visit((struct abi_bytes){file->node.address, file->node.size});
    }
    free(search.names);
    free((void *)search.files);
}

#include "user/monitor/core/files.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/alloc.h"
#include "lib/base/registry.h"

/* A newc header is its magic, then 13 fields of 8 hex digits. */
#define CPIO_MAGIC_BYTES  6
#define CPIO_HEADER_BYTES 110
#define CPIO_INODE        0
#define CPIO_MODE         1
#define CPIO_LINKS        4
#define CPIO_FILE_SIZE    6
#define CPIO_DEVICE       7 /* major, then minor */
#define CPIO_NAME_SIZE    11

struct file {
    const char *path;
    const void *bytes;
    size_t size;
};

/* user/monitor/core/embed.S lays these out. */
REGISTRY(builtin_files, file);

static void *tree;

/* cpio drops a leading "./" from the names that it stores. */
static const char *plain(const char *path)
{
    while (!strncmp(path, "./", 2))
        path += 2;
    return path;
}

static int compare(const void *a, const void *b)
{
    return strcmp(((const struct file *)a)->path, ((const struct file *)b)->path);
}

static struct file *look_up(const char *path)
{
    struct file **found = tfind(&(struct file){.path = plain(path)}, &tree, compare);
    return found ? *found : NULL;
}

void files_add(const char *path, const void *bytes, size_t size)
{
    struct file *file = look_up(path);
    if (!file) {
        file = xcalloc(1, sizeof *file);
        file->path = xstrdup(plain(path));
        tsearch(file, &tree, compare);
    }
    file->bytes = bytes;
    file->size = size;
}

void files_remove(const char *path)
{
    struct file *file = look_up(path);
    if (!file)
        return;
    tdelete(file, &tree, compare);
    free((char *)file->path);
    free(file);
}

bool files_is_archive(const void *bytes, size_t size)
{
    return size >= CPIO_MAGIC_BYTES && (!memcmp(bytes, "070701", CPIO_MAGIC_BYTES) ||
                                        !memcmp(bytes, "070702", CPIO_MAGIC_BYTES));
}

static size_t cpio_field(const char *header, size_t index)
{
    char digits[9] = "";
    memcpy(digits, header + CPIO_MAGIC_BYTES + 8 * index, 8);
    return (uint32_t)strtoul(digits, NULL, 16);
}

static size_t cpio_align(size_t offset)
{
    return (offset + 3) & ~(size_t)3;
}

/* The headers of the entries so far that have other names, and no bytes. */
struct links {
    const char **headers;
    size_t count;
};

static bool same_field(const char *one, const char *other, size_t index)
{
    return cpio_field(one, index) == cpio_field(other, index);
}

/* Of a file's hard links, only the last comes with its bytes. */
static void add_entry(const char *header, const char *bytes, size_t size, struct links *links)
{
    files_add(header + CPIO_HEADER_BYTES, bytes, size);
    if (cpio_field(header, CPIO_LINKS) < 2)
        return;
    if (!size)
        APPEND(links->headers, links->count) = header;
    for (size_t i = 0; size && i < links->count; i++) {
        const char *link = links->headers[i];
        if (same_field(link, header, CPIO_INODE) && same_field(link, header, CPIO_DEVICE) &&
            same_field(link, header, CPIO_DEVICE + 1))
            files_add(link + CPIO_HEADER_BYTES, bytes, size);
    }
}

static bool add_entries(struct abi_bytes *module, struct links *links, struct error *err)
{
    const char *bytes = (const char *)module->address;
    size_t size = module->size, at = 0;
    module->size = 0;
    while (at + CPIO_HEADER_BYTES <= size) {
        const char *header = bytes + at, *name = header + CPIO_HEADER_BYTES;
        size_t name_size = cpio_field(header, CPIO_NAME_SIZE);
        size_t data_size = cpio_field(header, CPIO_FILE_SIZE);
        size_t data = cpio_align(at + CPIO_HEADER_BYTES + name_size);
        if (!files_is_archive(header, CPIO_HEADER_BYTES) || !name_size || data + data_size > size ||
            name[name_size - 1])
            break;
        if (S_ISREG(cpio_field(header, CPIO_MODE)))
            add_entry(header, bytes + data, data_size, links);
        at = cpio_align(data + data_size);
        if (S_ISREG(cpio_field(header, CPIO_MODE)) || strcmp(name, "TRAILER!!!") != 0)
            continue;
        for (at = data; at < size && !bytes[at];)
            at++;
        *module = (struct abi_bytes){module->address + at, size - at};
        return true;
    }
    return fail(err, "a cpio archive is cut or damaged at byte %zu", at);
}

bool files_add_archive(struct abi_bytes *module, struct error *err)
{
    struct links links = {0};
    const bool whole = add_entries(module, &links, err);
    free(links.headers);
    return whole;
}

bool files_find(const char *path, struct abi_bytes *data, struct error *err)
{
    const struct file *file = look_up(path);
    for (size_t i = 0; !file && i < REGISTRY_COUNT(builtin_files); i++)
        if (!strcmp(REGISTRY_AT(builtin_files, i)->path, path))
            file = REGISTRY_AT(builtin_files, i);
    if (!file)
        return fail(err,
                    "this machine has no file %s: send it with the baremeter tool, or boot "
                    "with it in a cpio archive",
                    path);
    *data = (struct abi_bytes){(uintptr_t)file->bytes, file->size};
    return true;
}

struct walk {
    const char *directory;
    void (*found)(void *state, const char *path);
    void *state;
};

static void visit(const void *node, VISIT order, void *context)
{
    const struct walk *walk = context;
    const char *path = (*(const struct file *const *)node)->path;
    size_t length = strlen(walk->directory);
    while (length && walk->directory[length - 1] == '/')
        length--;
    const char *name = !strcmp(walk->directory, ".") || !*walk->directory ? path
                       : !strncmp(path, walk->directory, length) && path[length] == '/'
                           ? path + length + 1
                           : NULL;
    if ((order == postorder || order == leaf) && name && !strchr(name, '/'))
        walk->found(walk->state, path);
}

void files_walk(const char *directory, void (*found)(void *state, const char *path), void *state)
{
    twalk_r(tree, visit, &(struct walk){plain(directory), found, state});
}

/* File names and contents. */
#include <linux/fcntl.h>

#include "kernel/syscall.h"

#define MAX_FILE_BYTES (256 * GIB)

/* Reads a path, without the "./" and doubled slashes that do not change what it names. */
static int64_t read_path(char *path, const struct space *space, uint64_t address, uint64_t limit)
{
    size_t length = 0;
    uint64_t taken = 0;
    for (; taken < limit; taken++) {
        const char *const next = space_peek(space, address + taken, MAP_READ);
        if (!next)
            return -EFAULT;
        if (!*next)
            break;
        if (length == MAX_PATH - 1)
            return -ENAMETOOLONG;
        const bool dot =
            length && path[length - 1] == '.' && (length == 1 || path[length - 2] == '/');
        if (*next == '/' && dot)
            length--;
        else if (*next != '/' || !taken || (length && path[length - 1] != '/'))
            path[length++] = *next;
    }
    path[length] = '\0';
    return length ? 0 : -ENOENT;
}

static struct node *find_own(const char *path)
{
    struct node *const nodes = current_task()->files.nodes;
    for (size_t i = 0; i < MAX_NODES; i++)
        if (nodes[i].path[0] && text_equal(nodes[i].path, path))
            return &nodes[i];
    return NULL;
}

static bool find_given(const char *path, struct node *found)
{
    const struct abi_spawn *const spawn = &current_task()->spawn;
    for (uint64_t i = 0; i < spawn->file_count; i++) {
        struct abi_file file;
        char name[MAX_PATH];
        if (space_copy(NULL, (uint64_t)&file, &monitor.space, spawn->files + i * sizeof file,
                       sizeof file) &&
            read_path(name, &monitor.space, file.path.address, file.path.size) == 0 &&
            text_equal(name, path)) {
            *found = (struct node){&monitor.space, file.data.address, file.data.size,
                                   .number = BIT(31) + i};
            return true;
        }
    }
    return false;
}

static struct node *unused_node(void)
{
    struct node *const nodes = current_task()->files.nodes;
    for (size_t i = 0; i < MAX_NODES; i++)
        if (!nodes[i].opens && !nodes[i].path[0])
            return &nodes[i];
    return NULL;
}

int64_t node_resize(struct node *node, uint64_t size)
{
    struct space *const space = &current_task()->files.written;
    if (size > MAX_FILE_BYTES)
        return -EFBIG;
    const uint64_t old_end = node->address + align_up(node->size, PAGE_BYTES);
    const uint64_t new_end = node->address + align_up(size, PAGE_BYTES);
    if (new_end > old_end && (new_end - old_end > memory_free_bytes() ||
                              !space_populate(space, old_end, new_end, MAP_READ | MAP_WRITE))) {
        space_unmap(space, old_end, new_end);
        return -ENOSPC;
    }
    space_unmap(space, new_end, old_end);
    if (size < node->size && size % PAGE_BYTES)
        memset(space_peek(space, node->address + size, 0), 0, PAGE_BYTES - size % PAGE_BYTES);
    node->size = size;
    return 0;
}

/* Makes a file that the task can write, as a copy of `original`. */
static int64_t create(struct node *node, const char *path, const struct node *original)
{
    struct files *const files = &current_task()->files;
    if (strlen(path) >= MAX_OWN_PATH)
        return -ENAMETOOLONG;
    if (!files->written.root && !space_create(&files->written))
        return -ENOSPC;
    *node = (struct node){&files->written, (uint64_t)(node - files->nodes) * MAX_FILE_BYTES,
                          .number = ++files->last_number};
    const int64_t status = node_resize(node, original->size);
    if (status < 0)
        return status;
    space_copy(node->space, node->address, original->space, original->address, original->size);
    format(node->path, sizeof node->path, "%s", path);
    return 0;
}

static int64_t open_path(const char *path, uint32_t flags, struct node **node)
{
    struct node given = {0}, *const own = find_own(path);
    const bool exists = own ? !own->removed : find_given(path, &given);
    if (!exists && !(flags & O_CREAT))
        return -ENOENT;
    if (exists && flags & O_CREAT && flags & O_EXCL)
        return -EEXIST;
    if (flags & O_DIRECTORY)
        return -ENOTDIR;
    *node = own ?: unused_node();
    if (!*node)
        return -ENFILE;

    int64_t status = 0;
    if (own && flags & O_TRUNC)
        status = node_resize(own, 0);
    else if (!own && exists && !(flags & (O_ACCMODE | O_TRUNC)))
        **node = given;
    else if (!own)
        status = create(*node, path, flags & O_TRUNC ? &(struct node){0} : &given);
    if (status == 0) {
        (*node)->removed = false;
        (*node)->opens++;
    }
    return status;
}

int64_t node_open(uint64_t path, uint32_t flags, struct node **node)
{
    static const char devices[][16] = {[DEVICE_NULL] = "/dev/null",
                                       [DEVICE_ZERO] = "/dev/zero",
                                       [DEVICE_RANDOM] = "/dev/random",
                                       [DEVICE_URANDOM] = "/dev/urandom"};
    char name[MAX_PATH];
    *node = NULL;
    const int64_t status = read_path(name, &current_task()->space, path, MAX_PATH);
    for (size_t i = 0; status == 0 && i < COUNT(devices); i++)
        if (text_equal(name, devices[i]))
            return (int64_t)i;
    return status ?: open_path(name, flags, node);
}

void node_close(struct node *node)
{
    if (node && !--node->opens && !node->path[0] && node->space != &monitor.space)
        node_resize(node, 0);
}

/* Takes the name from an open node. A given file of that name must not show again. */
static int64_t unlink_node(struct node *node, const char *path)
{
    struct node given;
    if (find_given(path, &given)) {
        struct node *const cover = unused_node();
        const int64_t status = cover ? create(cover, path, &(struct node){0}) : -ENFILE;
        if (status < 0)
            return status;
        cover->removed = true;
    }
    node->path[0] = '\0';
    return 0;
}

int64_t node_remove(uint64_t path)
{
    char name[MAX_PATH];
    struct node *node;
    int64_t status =
        read_path(name, &current_task()->space, path, MAX_PATH) ?: open_path(name, O_RDONLY, &node);
    if (status == 0) {
        status = unlink_node(node, name);
        node_close(node);
    }
    return status;
}

int64_t node_rename(uint64_t from, uint64_t to)
{
    const struct space *const space = &current_task()->space;
    char old_name[MAX_PATH], new_name[MAX_PATH];
    struct node *node;
    int64_t status = read_path(old_name, space, from, MAX_PATH);
    if (status == 0)
        status = read_path(new_name, space, to, MAX_PATH);
    if (status == 0)
        status =
            strlen(new_name) < MAX_OWN_PATH ? open_path(old_name, O_RDWR, &node) : -ENAMETOOLONG;
    if (status != 0)
        return status;
    status = unlink_node(node, old_name);
    if (status == 0) {
        struct node *const replaced = find_own(new_name);
        if (replaced) {
            replaced->opens++;
            replaced->path[0] = '\0';
            node_close(replaced);
        }
        format(node->path, sizeof node->path, "%s", new_name);
    }
    node_close(node);
    return status;
}

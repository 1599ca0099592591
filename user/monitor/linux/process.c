#include "user/monitor/linux/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/base/alloc.h"
#include "lib/files/surroundings.h"
#include "lib/job/options.h"
#include "user/monitor/core/files.h"
#include "user/monitor/linux/input.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/loader.h"
#include "user/monitor/linux/made_up.h"
#include "user/monitor/linux/opened.h"
#include "user/monitor/linux/signals.h"
#include "user/monitor/linux/timers.h"
#include "user/monitor/tree/contents.h"
#include "user/monitor/tree/path.h"

struct process process;

static const char *inherited(enum surrounding kind, const char *otherwise)
{
    struct abi_bytes rest = process.owner.surroundings;
    const char *text = surroundings_take(&rest, kind);
    return text ? text : otherwise;
}

static uint32_t number_of(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 0);
}

static void take_identity(void)
{
    struct abi_bytes rest = process.owner.surroundings;
    tree.user = number_of(inherited(SURROUNDING_USER, "0"));
    tree.umask = number_of(inherited(SURROUNDING_UMASK, "022")) & 0777;
    for (const char *group; (group = surroundings_take(&rest, SURROUNDING_GROUP));)
        APPEND(tree.groups, tree.group_count) = number_of(group);
    if (!tree.group_count)
        APPEND(tree.groups, tree.group_count) = 0;
}

/* A machine with no host has only the directories that it is told to make. */
static struct inode *make_directory(const char *path)
{
    struct place place;
    char *inside = xasprintf("%s/.", path);
    const int status = path_walk(tree.root, inside, PATH_MAKE, &place);
    free(inside);
    return status == 0 ? place.inode : tree.root;
}

const char *process_first_path(void)
{
    return inherited(SURROUNDING_DIRECTORY, "/");
}

struct inode *process_directory(void)
{
    if (!process.directory) {
        process.first_directory = make_directory(process_first_path());
        process.directory = process.first_directory;
    }
    return process.directory;
}

/* It takes the place of whatever the host has there, which may be a pipe. */
static void add_named_file(const char *path, struct abi_bytes bytes)
{
    struct inode *start = *path == '/' ? NULL : process_directory();
    struct place place;
    if (path_find(start, path, PATH_FOLLOW, &place.inode) < 0 || !is_regular(place.inode)) {
        if (path_walk(start, path, PATH_MAKE, &place) < 0 || !file_is_name(place.name))
            return;
        place.inode = tree_add(place.directory, place.name, S_IFREG | 0644);
    }
    place.inode->describe = NULL;
    contents_borrow(place.inode, bytes);
}

static void add_named_files(const struct job *job)
{
    struct abi_bytes bytes;
    for (const struct setting *path = NULL; (path = job_next(job, &program_options.file, path));)
        if (files_find(path->text, &bytes, &(struct error){""}))
            add_named_file(path->text, bytes);
}

static void open_stream(uint32_t fd, enum abi_stream stream, uint32_t flags)
{
    static const struct description_ops ops = {.mode = S_IFIFO | 0600};
    struct description *description =
        description_new(sizeof *description, &ops, ABI_FILE_STREAM, flags);
    description->file.stream = stream;
    descriptor_set(fd, description);
}

static bool open_standard(const struct abi_spawn *spawn, struct error *err)
{
    open_stream(1, ABI_STDOUT, O_WRONLY);
    open_stream(2, ABI_STDERR, O_WRONLY);
    open_stream(ABI_CHANNEL_FD, ABI_CHANNEL, O_RDWR);
    return input_open(spawn->input.address                      ? INPUT_GIVEN
                      : inherited(SURROUNDING_INPUT_FILE, NULL) ? INPUT_FILE
                      : inherited(SURROUNDING_INPUT_PIPE, NULL) ? INPUT_PIPE
                                                                : INPUT_GIVEN,
                      spawn->input, err);
}

bool process_start(struct abi_spawn *spawn, struct error *err)
{
    process = (struct process){.owner = process.owner};
    take_identity();
    signals_reset();
    timers_reset();
    spawn->user = tree.user;
    tree.now_ns = (int64_t)spawn->date_ns;
    tree_open();
    made_up_mount();
    if (process.owner.job)
        add_named_files(process.owner.job);
    process.program = tree_new(S_IFREG | 0755);
    contents_borrow(process.program, spawn->executable);

    spawn->descriptors = descriptors_table();
    if (open_standard(spawn, err) && loader_start(spawn, err)) {
        process.spawn = *spawn;
        return true;
    }
    process_end();
    return false;
}

void process_end(void)
{
    KERNEL(ABI_REAP, 0);
    descriptors_close_all();
    tree_close();
}

void process_list_code(uint64_t start, uint64_t end)
{
    struct abi_mapping mapping = {.end = start};
    while (process.owner.mapped && mapping.end < end &&
           KERNEL(ABI_MAPPING, mapping.end, (uintptr_t)&mapping) >= 0) {
        const struct inode *inode = (const struct inode *)mapping.node;
        if (!inode || inode == process.program || !(mapping.protection & PROT_EXEC))
            continue;
        char *path = opened_path(inode);
        process.owner.mapped(process.owner.task, path,
                             (struct abi_bytes){inode->node.address, inode->node.size},
                             mapping.start, mapping.end, mapping.offset);
        free(path);
    }
}

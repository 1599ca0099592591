/* Where another system loads the task, this tells it of the program, and logs what it maps. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/task/task.h"

static struct abi_bytes *files; /* mapped for as long as the task lives */
static size_t file_count;

static bool start(struct task *task, struct error *err)
{
    (void)err;
    if (backend->name_program)
        backend->name_program(task->name, task->file);
    return true;
}

static void add_library(struct task *task, const struct backend_mapping *mapping)
{
    const int file = open(mapping->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    const off_t size = lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return;
    APPEND(files, file_count) = (struct abi_bytes){(uintptr_t)bytes, (uint64_t)size};
    task_add_module(task, mapping->path, files[file_count - 1], mapping->start, mapping->end,
                    mapping->offset);
}

static void drain(struct task *task)
{
    struct backend_mapping mapping;
    if (!backend->mapped || !backend->mapped(&mapping))
        return;
    if (mapping.path)
        add_library(task, &mapping);
    else
        task_add_module(task, task->argv[0], task->spawn.executable, mapping.start, mapping.end,
                        mapping.offset);
}

static void finish(struct task *task)
{
    (void)task;
    for (; file_count; file_count--)
        munmap((void *)files[file_count - 1].address, files[file_count - 1].size);
    free(files);
    files = NULL;
}

static const struct task_hooks hosted = {.start = start, .drain = drain, .finish = finish};

TASK_OBSERVER(hosted);

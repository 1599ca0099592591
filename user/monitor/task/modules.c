#include "user/monitor/task/modules.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/monitor.h"

static const struct task_module *append(struct task *task, struct task_module module,
                                        const char *path, const struct executable *executable)
{
    module.path = xstrdup(path);
    memcpy(module.build_id, executable->build_id, sizeof module.build_id);
    APPEND(task->modules, task->module_count) = module;
    return &task->modules[task->module_count - 1];
}

void modules_add_program(struct task *task, const struct executable *executable)
{
    const struct abi_spawn *spawn = &task->spawn;
    struct task_module module = {
        .file = spawn->executable,
        .base = spawn->base,
        .start = spawn->code_start,
        .end = spawn->code_end,
    };
    Elf64_Phdr segment;
    for (size_t i = 0;
         executable_segment((const void *)module.file.address, module.file.size, i, &segment); i++)
        if (segment.p_type == PT_LOAD && module.base + segment.p_vaddr == module.start)
            module.offset = segment.p_offset;
    append(task, module, task->file ? task->file : task->argv[0], executable);
}

/* Neighbouring segments may share a page of the file, so only those with code are asked. */
static bool find_base(struct task_module *module)
{
    Elf64_Phdr segment;
    for (size_t i = 0;
         executable_segment((const void *)module->file.address, module->file.size, i, &segment);
         i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            module->offset < segment.p_offset + segment.p_filesz &&
            segment.p_offset < module->offset + (module->end - module->start)) {
            module->base = module->start - module->offset + segment.p_offset - segment.p_vaddr;
            return true;
        }
    }
    return false;
}

static bool is_listed(const struct task *task, const struct task_module *module)
{
    for (size_t i = task->module_count; i--;) {
        const struct task_module *old = &task->modules[i];
        if (old->start < module->end && module->start < old->end)
            return old->base == module->base &&
                   (!i || (old->file.address == module->file.address &&
                           old->start <= module->start && module->end <= old->end));
    }
    return false;
}

const struct task_module *modules_add(struct task *task, const char *path, struct abi_bytes file,
                                      uint64_t start, uint64_t end, uint64_t offset)
{
    struct task_module module = {.file = file, .start = start, .end = end, .offset = offset};
    struct executable executable;
    if (!find_base(&module) || is_listed(task, &module) ||
        !executable_identify((const void *)file.address, file.size, monitor.arch, &executable,
                             &(struct error){""}))
        return NULL;
    return append(task, module, path, &executable);
}

void modules_log(const struct task *task, const struct task_module *module)
{
    log_record(&monitor.log, "module",
               json_pack("{sI so ss so so so so}", "task", (json_int_t)task->id, "path",
                         log_string(module->path), "build_id", module->build_id, "base",
                         log_hex(module->base), "start", log_hex(module->start), "end",
                         log_hex(module->end), "offset", log_hex(module->offset)));
}

void modules_drop_replaced(struct task *task)
{
    const struct task_module newest = task->modules[task->module_count - 1];
    size_t kept = 1; /* the program */
    for (size_t i = kept; i < task->module_count - 1; i++) {
        const struct task_module old = task->modules[i];
        if (newest.start <= old.start && old.end <= newest.end)
            free(old.path);
        else
            task->modules[kept++] = old;
    }
    task->modules[kept] = newest;
    task->module_count = kept + 1;
}

void modules_free(struct task *task)
{
    while (task->module_count)
        free(task->modules[--task->module_count].path);
    free(task->modules);
    task->modules = NULL;
}

/*
 * A library's table takes millions of instructions to make. So those of the libraries that can be
 * foreseen are made before the task's first instruction, and only copied when they are mapped.
 */
#include "user/monitor/record/unwinding.h"

#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/executable.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/core/task_memory.h"
#include "user/monitor/linux/libraries.h"
#include "user/monitor/record/tables.h"

static struct ready {
    uint64_t file;                  /* its address */
    struct abi_unwind_table *table; /* by the file's own addresses */
} * ready;
static size_t ready_count;

static bool keep(const struct abi_unwind_table *table, struct error *err)
{
    (void)err;
    void *const copy = task_memory_map(table->bytes);
    if (copy)
        APPEND(ready, ready_count).table = memcpy(copy, table, table->bytes);
    return true;
}

static void release(struct abi_unwind_table *table)
{
    if (table)
        munmap(table, table->bytes);
}

/* What fails here is tried again when it is mapped, and reported then. */
static void make_ahead(struct abi_bytes file)
{
    struct error unused;
    if (!executable_identify((const void *)file.address, file.size, monitor.arch,
                             &(struct executable){0}, &unused))
        return;
    const size_t first = ready_count;
    Elf64_Phdr segment;
    for (size_t i = 0; executable_segment((const void *)file.address, file.size, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            tables_make(&(struct tables_request){.file = file,
                                                 .start = segment.p_vaddr,
                                                 .end = segment.p_vaddr + segment.p_filesz,
                                                 .take = keep},
                        &unused);
    for (size_t i = first; i < ready_count; i++)
        ready[i].file = file.address;
}

/* The caller releases it. */
static struct abi_unwind_table *take_ready(const struct task_module *module)
{
    for (size_t i = 0; i < ready_count; i++) {
        struct abi_unwind_table *const table = ready[i].table;
        const uint64_t start = module->base + table->start;
        if (ready[i].file == module->file.address && module->start <= start &&
            start + table->size <= module->end) {
            ready[i] = ready[--ready_count];
            table->start = start;
            return table;
        }
    }
    return NULL;
}

static void describe(struct task *task, const struct task_module *module)
{
    if (!task->has_tables)
        return;
    const struct tables_request request = {
        module->file,         module->base, module->start, module->end, module == task->modules,
        backend->unwind_table};
    struct abi_unwind_table *const table = take_ready(module);
    struct error err;
    if (!(table ? backend->unwind_table(table, &err) : tables_make(&request, &err)))
        task_note_once(task, "warning",
                       "stacks will lack callers in %s: %s (--memory sizes a virtual machine)",
                       module->path, err.text);
    release(table);
}

static void drop_ready(struct task *task)
{
    (void)task;
    while (ready_count)
        release(ready[--ready_count].table);
}

void unwinding_begin(struct task *task)
{
    if (task->has_tables || !backend->unwind_table)
        return;
    task->has_tables = true;
    drop_ready(task); /* of a task that failed to start */
    for (size_t i = 0; i < task->module_count; i++)
        describe(task, &task->modules[i]);
    if (!task->has_run)
        libraries_foresee(make_ahead);
}

static const struct task_hooks observer = {.mapped = describe, .finish = drop_ready};

TASK_OBSERVER(observer);

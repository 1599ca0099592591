#include "kernel/pmu/registers.h"

#include "kernel/syscall.h"

#define MAX_UNDONE 32

static struct journal {
    uint32_t count;
    struct {
        uint64_t index, value;
    } old[MAX_UNDONE];
} journals[ABI_MAX_CPUS];

static int64_t read_checked(uint64_t index, uint64_t *value)
{
    if (current_task() == &job && !job.privileged && !(job.spawn.flags & ABI_SPAWN_REGISTERS))
        return refuse(EPERM, "this task may not touch registers: run it with --ring 0");
    if (!arch_register_read(index, value))
        return refuse(EIO, "this CPU has no register 0x%lx", index);
    return 0;
}

int64_t registers_read(uint64_t index, uint64_t value_address)
{
    uint64_t value;
    return read_checked(index, &value) ?: put(value_address, &value, sizeof value);
}

struct access {
    uint64_t index, value;
    bool writes, done;
};

static void access_here(void *argument)
{
    struct access *const access = argument;
    access->done = access->writes ? arch_register_write(access->index, access->value)
                                  : arch_register_read(access->index, &access->value);
}

int64_t registers_access_on(uint64_t cpu, uint64_t index, uint64_t value_address, uint64_t writes)
{
    struct access access = {.index = index, .writes = writes};
    copy_in(&access.value, value_address, sizeof access.value);
    cpu_call(cpus[cpu], access_here, &access);
    return access.done ? put(value_address, &access.value, sizeof access.value) : -EIO;
}

int64_t registers_write(uint64_t index, uint64_t value)
{
    struct journal *const journal = &journals[this_cpu()->index];
    uint64_t old = 0;
    const int64_t status = read_checked(index, &old);
    if (status < 0)
        return status;
    uint32_t entry = 0;
    while (entry < journal->count && journal->old[entry].index != index)
        entry++;
    if (entry == MAX_UNDONE)
        return refuse(ENOSPC, "a task may change %u registers of a CPU at most", MAX_UNDONE);
    if (!arch_register_write(index, value))
        return refuse(EIO, "register 0x%lx does not take the value 0x%lx", index, value);
    if (entry == journal->count) {
        journal->old[entry].index = index;
        journal->old[journal->count++].value = old;
    }
    return 0;
}

void registers_restore(const struct cpu *cpu)
{
    struct journal *const journal = &journals[cpu->index];
    for (; journal->count; journal->count--)
        arch_register_write(journal->old[journal->count - 1].index,
                            journal->old[journal->count - 1].value);
}

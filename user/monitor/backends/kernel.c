/* The backend for our own kernel: each operation is one of its calls. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "user/monitor/core/backend.h"
#include "user/monitor/linux/process.h"

static bool checked(long result, struct error *err)
{
    if (result >= 0)
        return true;
    int number = errno;
    *err = (struct error){""};
    syscall(ABI_WHY, err->text, sizeof err->text - 1);
    return !err->text[0] && fail(err, "%s", strerror(number));
}

static bool kernel_open(char **argv, struct abi_machine *machine)
{
    (void)argv;
    return syscall(ABI_MACHINE, machine) >= 0;
}

static bool kernel_cpu(uint32_t number, struct abi_cpu *cpu, struct error *err)
{
    return checked(syscall(ABI_CPU, (uint64_t)number, cpu), err);
}

static bool kernel_run(struct abi_run *run, struct error *err)
{
    return checked(syscall(ABI_RUN, run), err);
}

static bool kernel_counter_start(struct abi_counter *counter, struct error *err)
{
    return checked(syscall(ABI_COUNTER_START, counter), err);
}

static void kernel_counter_stop(uint32_t slot)
{
    syscall(ABI_COUNTER_STOP, (uint64_t)slot);
}

static bool kernel_counter_read(uint32_t slot, uint64_t cpu, struct abi_count *count,
                                struct error *err)
{
    return checked(syscall(ABI_COUNTER_READ, (uint64_t)slot, cpu, count), err);
}

static bool kernel_endpoint_create(struct abi_endpoint *endpoint, uint32_t *id, struct error *err)
{
    long result = syscall(ABI_ENDPOINT_CREATE, endpoint);
    *id = (uint32_t)result;
    return checked(result, err);
}

static void kernel_endpoint_destroy(uint32_t id)
{
    syscall(ABI_ENDPOINT_DESTROY, (uint64_t)id);
}

static bool kernel_unwind_table(const struct abi_unwind_table *table, struct error *err)
{
    return checked(syscall(ABI_UNWIND_TABLE, table, table->bytes), err);
}

static size_t kernel_console_read(void *bytes, size_t size, uint64_t timeout_ns)
{
    long count = syscall(ABI_CONSOLE_READ, bytes, size, timeout_ns);
    return count < 0 ? 0 : (size_t)count;
}

static void kernel_deadline(uint64_t seconds)
{
    syscall(ABI_DEADLINE, seconds);
}

static void kernel_power(enum abi_power how)
{
    syscall(ABI_POWER, (uint64_t)how);
    _exit(1);
}

static void kernel_draw(const struct abi_row *row)
{
    syscall(ABI_DRAW, row);
}

static bool kernel_save(struct abi_save *save, struct error *err)
{
    return checked(syscall(ABI_SAVE, save), err);
}

static const struct backend kernel = {
    .open = kernel_open,
    .cpu = kernel_cpu,
    .spawn = process_start,
    .run = kernel_run,
    .reap = process_end,
    .counter_start = kernel_counter_start,
    .counter_stop = kernel_counter_stop,
    .counter_read = kernel_counter_read,
    .endpoint_create = kernel_endpoint_create,
    .endpoint_destroy = kernel_endpoint_destroy,
    .unwind_table = kernel_unwind_table,
    .console_read = kernel_console_read,
    .deadline = kernel_deadline,
    .power = kernel_power,
    .draw = kernel_draw,
    .save = kernel_save,
};

BACKEND(kernel);

/* The backend for our own kernel: most operations are one of its calls. */
#include <errno.h>
#include <malloc.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "user/monitor/backends/platform.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/threads.h"

/* A 16-byte FIFO fills in 170 us at 921,600 baud. */
#define CONSOLE_POLL_US 100

#define MOST_HEAP_BLOCK (1 << 20)

#define WATCHDOG_LEAST_CYCLES (1 << 20)
#define WATCHDOG_MOST_CYCLES  (1 << 30)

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
    if (syscall(ABI_MACHINE, machine) < 0)
        return false;
    /* Left to itself, glibc comes to keep up to 64 MiB of freed blocks, which tasks would lack. */
    mallopt(M_MMAP_THRESHOLD, MOST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * MOST_HEAP_BLOCK);
    return true;
}

static bool kernel_cpu(uint32_t number, struct abi_cpu *cpu, struct error *err)
{
    return checked(syscall(ABI_CPU, (uint64_t)number, cpu), err);
}

/* Cycles overflow into an NMI, which ends a task that hangs with interrupts off. */
static void start_watchdog(struct abi_spawn *spawn)
{
    const double cycles =
        (double)spawn->timeout_ns / 1e9 * (double)monitor.machine.tick_hz * 17 / 16;
    struct abi_counter counter = {
        .flags = ABI_COUNT_USER | ABI_COUNT_KERNEL | ABI_COUNT_NO_JITTER,
        .select = platform_watchdog_event(&monitor.cpus[spawn->cpu]),
        .period = (uint64_t)MAX(MIN(cycles, WATCHDOG_MOST_CYCLES), WATCHDOG_LEAST_CYCLES),
        .endpoint = ABI_NO_ENDPOINT,
    };
    /* The highest that can count cycles, since constrained events want the low ones; never the only
     * one. */
    for (counter.slot = ABI_SLOT_FIXED - 1; counter.select && counter.slot > 0; counter.slot--) {
        const uint64_t own = UINT64_C(1) << counter.slot;
        if (spawn->slots & own && spawn->slots & (own - 1) &&
            syscall(ABI_COUNTER_START, &counter) == 0) {
            spawn->slots &= ~own;
            return;
        }
    }
}

static bool kernel_spawn(struct abi_spawn *spawn, struct error *err)
{
    spawn->slots = monitor.cpus[spawn->cpu].pmu.slots;
    if (!process_start(spawn, err))
        return false;
    if (spawn->flags & ABI_SPAWN_WATCHDOG && spawn->timeout_ns)
        start_watchdog(spawn);
    return true;
}

/* CPU 0 keeps the timeout, and cannot see where a thread on another CPU is. */
static uint64_t busiest_ip(void)
{
    uint64_t ip = 0;
    for (struct abi_thread thread = {0}; thread_next(&thread);) {
        if (!thread.calling)
            return thread.call.ip;
        ip = ip ?: thread.call.ip;
    }
    return ip;
}

static bool kernel_run(struct abi_run *run, struct error *err)
{
    if (!checked(syscall(ABI_RUN, run), err))
        return false;
    const uint64_t below_stack = ABI_STACK_TOP - process.spawn.stack_bytes - run->address;
    if (run->state == ABI_FAULTED && below_stack && below_stack <= ABI_STACK_GUARD)
        strcpy(run->cause, "stack overflow");
    if (run->state == ABI_TIMED_OUT && !run->ip)
        run->ip = busiest_ip();
    return true;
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

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static size_t kernel_console_read(void *bytes, size_t size, uint64_t timeout_ns)
{
    const uint64_t start = now_ns();
    long count;
    while (!(count = syscall(ABI_CONSOLE_READ, bytes, size)) && now_ns() - start < timeout_ns)
        usleep(CONSOLE_POLL_US);
    return count < 0 ? 0 : (size_t)count;
}

static void kernel_deadline(uint64_t seconds)
{
    syscall(ABI_DEADLINE, seconds);
}

static void kernel_power(enum abi_power how)
{
    if (how == ABI_POWER_OFF) {
        kernel_deadline(0); /* the chipset's watchdog might outlive us, and end the next OS */
        syscall(ABI_POWER, (uint64_t)ABI_STAY_ON);
        platform_power_off();
    }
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
    .prepare = platform_prepare,
    .spawn = kernel_spawn,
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

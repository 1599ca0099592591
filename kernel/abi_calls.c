/* The kernel's own calls. include/abi.h says what each does. */
#include "boot/boot.h"
#include "kernel/clock.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/endpoint.h"
#include "kernel/pmu/unwind.h"
#include "kernel/syscall.h"

/* A 16-byte FIFO fills in 170 us at 921,600 baud. */
#define CONSOLE_POLL_NS 100000

static int64_t tell_why(uint64_t address, uint64_t size)
{
    char text[sizeof this_cpu()->current->why];
    if (!size)
        return -EINVAL;
    const size_t length = format(text, min(size, sizeof text), "%s", this_cpu()->current->why);
    return put(address, text, length + 1) ?: (int64_t)length;
}

static int64_t describe_cpu(uint64_t index, uint64_t address)
{
    if (index != ABI_THIS_CPU && index >= cpu_count)
        return refuse(EINVAL, "there is no CPU %lu: this machine has CPUs 0 to %u", index,
                      cpu_count - 1);
    const struct cpu *const cpu = index == ABI_THIS_CPU ? this_cpu() : cpus[index];
    return put(address, &cpu->info, sizeof cpu->info) ?: cpu->index;
}

static int64_t ping(uint64_t index, uint64_t count)
{
    if (index != ABI_THIS_CPU && index >= cpu_count)
        return refuse(EINVAL, "there is no CPU %lu", index);
    struct cpu *const cpu = index == ABI_THIS_CPU ? this_cpu() : cpus[index];
    for (; count; count--) {
        STORE(cpu->pinged, true);
        arch_kick(cpu);
        /* With no pause, which would round the time up. */
        do
            thread_checkpoint();
        while (LOAD(cpu->pinged));
    }
    return 0;
}

static int64_t tell_activity(uint64_t address)
{
    struct abi_activity now;
    arch_activity(&now);
    return put(address, &now, sizeof now);
}

static int64_t read_console(uint64_t address, uint64_t size, uint64_t timeout_ns)
{
    const uint64_t deadline = clock_after(timeout_ns);
    char bytes[256];
    size_t count;
    while (!(count = console_read(bytes, min(size, sizeof bytes))) && clock_ticks() < deadline)
        thread_sleep(clock_after(CONSOLE_POLL_NS), NULL);
    return put(address, bytes, count) ?: (int64_t)count;
}

static int64_t measure_ticks(uint64_t clock, uint64_t name_address)
{
    char name[ABI_CLOCK_NAME_BYTES] = {0};
    uint64_t hz = 0;
    const char *const found = arch_tick_rate(clock, &hz);
    if (!found)
        return refuse(ENOENT, "there is no clock %lu", clock);
    format(name, sizeof name, "%s", found);
    return put(name_address, name, sizeof name) ?: (int64_t)hz;
}

static int64_t draw(uint64_t address)
{
    struct abi_row row;
    if (!copy_in(&row, address, sizeof row))
        return bad_address();
    if (row.row >= screen.rows || row.size > screen.columns)
        return refuse(EINVAL, "the text lies outside the screen");
    screen.draw(row.row, row.text, row.size, row.ink, row.paper);
    return 0;
}

/* Firmware takes physical addresses, so the log is copied into one piece. */
static int64_t save(uint64_t address)
{
    struct abi_save request;
    if (!copy_in(&request, address, sizeof request))
        return bad_address();
    if (!boot.save || job.exists)
        return refuse(ENODEV, "the firmware cannot be called");
    const struct abi_bytes log = request.log;
    const uint64_t span = align_up(log.size + 1, PAGE_BYTES), frame = memory_take(span, PAGE_BYTES);
    if (!frame)
        return refuse(ENOMEM, "no memory is left to hand it to the firmware");
    const bool copied = copy_in(physical(frame), log.address, log.size);
    request = (struct abi_save){.log = {frame, log.size}};
    if (copied)
        boot.save(&request);
    memory_give(frame, span);
    request.log = log;
    return copied ? put(address, &request, sizeof request) : bad_address();
}

static int64_t monitor_call(uint64_t number, const uint64_t *arg)
{
    switch (number) {
    case ABI_MACHINE:
        return machine_describe(arg[0]);
    case ABI_SPAWN:
        return job_spawn(arg[0]);
    case ABI_RUN:
        return job_run(arg[0]);
    case ABI_REAP:
        return job_reap();
    case ABI_CONSOLE_READ:
        return read_console(arg[0], arg[1], arg[2]);
    case ABI_TICK_RATE:
        return measure_ticks(arg[0], arg[1]);
    case ABI_UNWIND_TABLE:
        return unwind_add_table(arg[0]);
    case ABI_DRAW:
        return draw(arg[0]);
    case ABI_SAVE:
        return save(arg[0]);
    case ABI_POWER:
        console_flush();
        arch_power((enum abi_power)arg[0]);
    default:
        return -ENOSYS;
    }
}

int64_t abi_call(uint64_t number, const uint64_t *arg)
{
    switch (number) {
    case ABI_WHY:
        return tell_why(arg[0], arg[1]);
    case ABI_CPU:
        return describe_cpu(arg[0], arg[1]);
    case ABI_ACTIVITY:
        return tell_activity(arg[0]);
    case ABI_COUNTER_START:
        return counter_start(arg[0]);
    case ABI_COUNTER_STOP:
        return counter_stop(arg[0]);
    case ABI_COUNTER_READ:
        return counter_read(arg[0], arg[1], arg[2]);
    case ABI_COUNTER_WRITE:
        return counter_write(arg[0], arg[1]);
    case ABI_ENDPOINT_CREATE:
        return endpoint_create(arg[0]);
    case ABI_ENDPOINT_DESTROY:
        return endpoint_destroy(arg[0]);
    case ABI_MAP_CONTIGUOUS:
        return memory_map_contiguous(arg[0], arg[1], MAP_USER | MAP_READ | MAP_WRITE);
    case ABI_REGISTER_READ:
        return registers_read(arg[0], arg[1]);
    case ABI_REGISTER_WRITE:
        return registers_write(arg[0], arg[1]);
    case ABI_PING:
        return ping(arg[0], arg[1]);
    default:
        return current_task() == &monitor ? monitor_call(number, arg) : -ENOSYS;
    }
}

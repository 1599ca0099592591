#include "kernel/machine_calls.h"

#include "boot/boot.h"
#include "kernel/console.h"
#include "kernel/deadline.h"
#include "kernel/facts.h"
#include "kernel/syscall.h"

/* A 16-byte FIFO fills in 170 us at 921,600 baud. */
#define CONSOLE_POLL_NS 100000

int64_t tell_why(uint64_t address, uint64_t size)
{
    char text[sizeof this_cpu()->current->why];
    if (!size)
        return -EINVAL;
    const size_t length = format(text, min(size, sizeof text), "%s", this_cpu()->current->why);
    return put(address, text, length + 1) ?: (int64_t)length;
}

int64_t describe_cpu(uint64_t index, uint64_t address)
{
    if (index != ABI_THIS_CPU && index >= cpu_count)
        return refuse(EINVAL, "there is no CPU %lu: this machine has CPUs 0 to %u", index,
                      cpu_count - 1);
    const struct cpu *const cpu = index == ABI_THIS_CPU ? this_cpu() : cpus[index];
    return put(address, &cpu->info, sizeof cpu->info) ?: cpu->index;
}

int64_t describe_machine(uint64_t address)
{
    return put(address, machine_description(), sizeof(struct abi_machine));
}

static void answer_ping(void *unused)
{
    (void)unused;
}

int64_t ping(uint64_t index, uint64_t count)
{
    if (index != ABI_THIS_CPU && index >= cpu_count)
        return refuse(EINVAL, "there is no CPU %lu", index);
    struct cpu *const cpu = index == ABI_THIS_CPU ? this_cpu() : cpus[index];
    for (; count; count--)
        cpu_call(cpu, answer_ping, NULL);
    return 0;
}

int64_t tell_activity(uint64_t address)
{
    struct abi_activity now;
    arch_activity(&now);
    return put(address, &now, sizeof now);
}

int64_t read_console(uint64_t address, uint64_t size, uint64_t timeout_ns)
{
    const uint64_t deadline = clock_after(timeout_ns);
    char bytes[256];
    size_t count;
    while (!(count = console_read(bytes, min(size, sizeof bytes))) && clock_ticks() < deadline)
        clock_sleep(clock_after(CONSOLE_POLL_NS));
    return put(address, bytes, count) ?: (int64_t)count;
}

int64_t measure_ticks(uint64_t clock, uint64_t name_address)
{
    char name[ABI_CLOCK_NAME_BYTES] = {0};
    uint64_t hz = 0;
    const char *const found = arch_tick_rate(clock, &hz);
    if (!found)
        return refuse(ENOENT, "there is no clock %lu", clock);
    format(name, sizeof name, "%s", found);
    return put(name_address, name, sizeof name) ?: (int64_t)hz;
}

int64_t map_physical(uint64_t address, uint64_t size)
{
    memory_map(address, size, 0);
    return (int64_t)memory_lend(&monitor, address, size, MAP_READ | MAP_WRITE)
               ?: refuse(ENOMEM, "no memory is left for page tables");
}

int64_t draw(uint64_t address)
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
int64_t save(uint64_t address)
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

int64_t set_deadline(uint64_t seconds)
{
    interrupts_off();
    deadline_set(seconds);
    clock_set(DUE_RESET, deadline_next_tick());
    interrupts_on();
    return 0;
}

noreturn void set_power(enum abi_power how)
{
    console_flush();
    arch_power(how);
}

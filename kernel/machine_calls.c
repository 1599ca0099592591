#include "kernel/machine_calls.h"

#include "boot/boot.h"
#include "kernel/console.h"
#include "kernel/deadline.h"
#include "kernel/facts.h"
#include "kernel/syscall.h"

int64_t tell_why(uint64_t address, uint64_t size)
{
    char text[sizeof this_cpu()->current->why];
    if (!size)
        return -EINVAL;
    const size_t length = format(text, min(size, sizeof text), "%s", this_cpu()->current->why);
    return put(address, text, length + 1) ?: (int64_t)length;
}

/* Or NULL, with the reason kept. */
static struct cpu *find_cpu(uint64_t index)
{
    if (index == ABI_THIS_CPU || index < cpu_count)
        return index == ABI_THIS_CPU ? this_cpu() : cpus[index];
    refuse(EINVAL, "there is no CPU %lu: this machine has CPUs 0 to %u", index, cpu_count - 1);
    return NULL;
}

int64_t describe_cpu(uint64_t index, uint64_t address)
{
    const struct cpu *const cpu = find_cpu(index);
    return cpu ? put(address, &cpu->info, sizeof cpu->info) ?: cpu->index : -EINVAL;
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
    struct cpu *const cpu = find_cpu(index);
    for (; cpu && count; count--)
        cpu_call(cpu, answer_ping, NULL);
    return cpu ? 0 : -EINVAL;
}

int64_t tell_activity(uint64_t address)
{
    struct abi_activity now;
    arch_activity(&now);
    return put(address, &now, sizeof now);
}

int64_t read_console(uint64_t address, uint64_t size)
{
    char bytes[256];
    const size_t count = console_read(bytes, min(size, sizeof bytes));
    return put(address, bytes, count) ?: (int64_t)count;
}

int64_t measure_ticks(uint64_t clock, uint64_t name_address)
{
    uint64_t hz = 0;
    const char *const name = arch_tick_rate(clock, &hz);
    return name ? put(name_address, name, strlen(name) + 1) ?: (int64_t)hz : -ENOENT;
}

int64_t map_physical(uint64_t address, uint64_t size)
{
    memory_map(address, size, 0);
    return (int64_t)memory_lend(&monitor, address, size, MAP_READ | MAP_WRITE) ?: -ENOMEM;
}

int64_t draw(uint64_t address)
{
    struct abi_row row;
    if (!copy_in(&row, address, sizeof row) || row.row >= screen.rows || row.size > screen.columns)
        return -EINVAL;
    screen.draw(row.row, row.text, row.size, row.ink, row.paper);
    return 0;
}

/* Firmware takes physical addresses, so the log is copied into one piece. */
int64_t save(uint64_t address)
{
    struct abi_save request;
    copy_in(&request, address, sizeof request);
    if (!boot.save || job.exists)
        return refuse(ENODEV, "the firmware cannot be called");
    const struct abi_bytes log = request.log;
    const uint64_t span = align_up(log.size + 1, PAGE_BYTES), frame = memory_take(span, PAGE_BYTES);
    if (!frame)
        return refuse(ENOMEM, "no memory is left to hand it to the firmware");
    copy_in(physical(frame), log.address, log.size);
    request = (struct abi_save){.log = {frame, log.size}};
    boot.save(&request);
    memory_give(frame, span);
    request.log = log;
    return put(address, &request, sizeof request);
}

int64_t set_deadline(uint64_t seconds)
{
    interrupts_off();
    deadline_set(seconds);
    clock_set(DUE_RESET, deadline_next_tick());
    interrupts_on();
    return 0;
}

int64_t set_power(enum abi_power how)
{
    console_flush();
    if (how != ABI_STAY_ON)
        arch_power(how);
    return 0;
}

#include "kernel/facts.h"

#include "boot/boot.h"
#include "kernel/clock.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/task.h"

#define NOTE_HEADER_BYTES 16 /* three words and "GNU" */

extern const char text_start[], text_end[], build_id_note[], build_id_note_end[];

static char facts[8 * KIB];
static size_t facts_size;
static struct abi_machine machine;

/* Whether this starting CPU's core type is one that no running CPU has. */
static bool new_core_type(void)
{
    FOR_EACH_CPU (cpu)
        if (cpu->info.core_type == this_cpu()->info.core_type)
            return false;
    return true;
}

/* CPU 0 speaks for the machine. Another core type adds only its raw values, under "raw.cpuN.". */
void machine_fact(const char *key, const char *pattern, ...)
{
    char value[128];
    va_list args;
    va_start(args, pattern);
    format_list(value, sizeof value, pattern, args);
    va_end(args);
    char *const end = facts + facts_size;
    const size_t room = sizeof facts - facts_size;
    const uint32_t index = this_cpu()->index;
    if (index == 0)
        facts_size += format(end, room, "%s=%s\n", key, value);
    else if (memcmp(key, "raw.", 4) == 0 && this_cpu()->info.core_type && new_core_type())
        facts_size += format(end, room, "raw.cpu%u.%s=%s\n", index, key + 4, value);
}

static struct abi_bytes show(uint64_t frame, uint64_t size)
{
    const uint64_t address = size ? memory_lend(&monitor, frame, size, MAP_READ) : 0;
    if (size && !address)
        panic("too little memory to start the monitor");
    return (struct abi_bytes){address, size};
}

/* The image is contiguous in physical memory too. */
static struct abi_bytes show_own(const char *bytes, uint64_t size)
{
    return show(boot.image.start + ((uint64_t)bytes - IMAGE_BASE), size);
}

void machine_show_monitor(void)
{
    machine = (struct abi_machine){
        .tick_hz = clock_hz,
        .text_start = (uint64_t)text_start,
        .text_end = (uint64_t)text_end,
        .acpi_directory = boot.acpi_directory,
        .cpu_count = cpu_count,
        .module_count = boot.module_count,
        .screen_columns = screen.columns,
        .screen_rows = screen.rows,
        .can_save = boot.save != NULL,
        .build_id =
            show_own(build_id_note + NOTE_HEADER_BYTES,
                     (uint64_t)build_id_note_end - (uint64_t)build_id_note - NOTE_HEADER_BYTES),
        .command_line = show_own(boot.command_line, strlen(boot.command_line) + 1),
        .facts = show_own(facts, facts_size),
    };
    machine.command_line.size--;
    for (uint32_t i = 0; i < boot.module_count; i++)
        machine.modules[i] =
            show(boot.modules[i].start, boot.modules[i].end - boot.modules[i].start);
}

const struct abi_machine *machine_description(void)
{
    machine.memory_bytes = memory_free_bytes();
    return &machine;
}

/* Started as `monitor COMMAND_LINE MODULE...`. */
#include "user/monitor/backends/linux.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "user/monitor/core/monitor.h"

static struct abi_bytes map_module(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    off_t size = lseek(file, 0, SEEK_END);
    const void *bytes = size ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    if (file < 0 || bytes == MAP_FAILED) {
        fprintf(stderr, "monitor: cannot read %s\n", path);
        exit(2);
    }
    close(file);
    return (struct abi_bytes){(uintptr_t)bytes, (uint64_t)size};
}

static bool open_linux(char **argv, struct abi_machine *machine)
{
    if (syscall(ABI_CPU, ABI_THIS_CPU, &(struct abi_cpu){0}) >= 0)
        return false;
    linux_describe(machine);
    const char *keys = argv[1] ? argv[1] : "";
    machine->command_line = (struct abi_bytes){(uintptr_t)keys, strlen(keys)};
    for (size_t i = 0; argv[1] && i < ABI_MAX_MODULES && argv[2 + i]; i++)
        machine->modules[machine->module_count++] = map_module(argv[2 + i]);
    return true;
}

static uint64_t task_cpu(uint32_t cpu)
{
    return monitor.cpus[cpu].hardware_id;
}

static size_t console_read(void *bytes, size_t size, uint64_t timeout_ns)
{
    struct timespec wait = {(time_t)(timeout_ns / 1000000000), (long)(timeout_ns % 1000000000)};
    if (ppoll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, &wait, NULL) <= 0)
        return 0;
    ssize_t got = read(STDIN_FILENO, bytes, size);
    if (got <= 0)
        exit(0); /* no job can follow */
    return (size_t)got;
}

static void power(enum abi_power how)
{
    (void)how;
    exit(0);
}

static const struct backend linux_backend = {
    .open = open_linux,
    .source = "linux",
    .cpu = linux_cpu,
    .spawn = linux_spawn,
    .run = linux_run,
    .reap = linux_reap,
    .counter_start = linux_counter_start,
    .counter_stop = linux_counter_stop,
    .counter_read = linux_counter_read,
    .endpoint_create = linux_endpoint_create,
    .endpoint_destroy = linux_endpoint_destroy,
    .console_read = console_read,
    .power = power,
    .host = "Linux",
    .shares_cpus = true,
    .asks_blindly = true,
    .task_cpu = task_cpu,
    .software_start = linux_software_start,
    .software_read = linux_software_read,
    .name_program = linux_name_program,
    .mapped = linux_mapped,
};

BACKEND(linux_backend);

/* What /proc and /sys say of the machine: the parts that runtimes and libraries read. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/clocks.h"
#include "user/monitor/linux/made_up.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/threads.h"

#define KIB 1024

enum {
    BY_CORE,
    BY_PACKAGE
};

static bool shares(uint32_t a, uint32_t b, int by)
{
    const struct abi_cpu *cpus = monitor.cpus;
    return cpus[a].package == cpus[b].package && (by == BY_PACKAGE || cpus[a].core == cpus[b].core);
}

static uint32_t count_sharing(uint32_t cpu, int by)
{
    uint32_t count = 0;
    for (uint32_t other = 0; other < monitor.machine.cpu_count; other++)
        count += shares(cpu, other, by);
    return count;
}

static void put_list(FILE *out, uint32_t cpu, int by)
{
    for (uint32_t other = 0, count = 0; other < monitor.machine.cpu_count; other++)
        if (shares(cpu, other, by))
            fprintf(out, "%s%u", count++ ? "," : "", other);
    putc('\n', out);
}

static void put_mask(FILE *out, uint32_t cpu, int by)
{
    for (uint32_t word = (monitor.machine.cpu_count + 31) / 32; word--;) {
        uint32_t bits = 0;
        for (uint32_t bit = 0; bit < 32 && 32 * word + bit < monitor.machine.cpu_count; bit++)
            bits |= (uint32_t)shares(cpu, 32 * word + bit, by) << bit;
        fprintf(out, "%08x%c", bits, word ? ',' : '\n');
    }
}

/* Defines a file's function, as one statement about its `number`. */
#define DESCRIBE(name, statement)                                                                  \
    static void name(FILE *out, __attribute__((unused)) uint32_t number)                           \
    {                                                                                              \
        statement;                                                                                 \
    }

DESCRIBE(core_id, fprintf(out, "%u\n", monitor.cpus[number].core))
DESCRIBE(package_id, fprintf(out, "%u\n", monitor.cpus[number].package))
DESCRIBE(core_list, put_list(out, number, BY_CORE))
DESCRIBE(core_mask, put_mask(out, number, BY_CORE))
DESCRIBE(package_list, put_list(out, number, BY_PACKAGE))
DESCRIBE(package_mask, put_mask(out, number, BY_PACKAGE))
DESCRIBE(all_cpus, fprintf(out, monitor.machine.cpu_count > 1 ? "0-%u\n" : "%u\n",
                           monitor.machine.cpu_count - 1))
DESCRIBE(uptime, fprintf(out, "%.2f 0.00\n", (double)process.run->now_ns / 1e9))

/* libc has asked the CPU. A cache's number is its place here, plus COUNT(caches) for each CPU. */
static const struct {
    const char *type;
    int level, size, line, ways;
} caches[] = {
    {"Data", 1, _SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL1_DCACHE_LINESIZE, _SC_LEVEL1_DCACHE_ASSOC},
    {"Instruction", 1, _SC_LEVEL1_ICACHE_SIZE, _SC_LEVEL1_ICACHE_LINESIZE, _SC_LEVEL1_ICACHE_ASSOC},
    {"Unified", 2, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL2_CACHE_LINESIZE, _SC_LEVEL2_CACHE_ASSOC},
    {"Unified", 3, _SC_LEVEL3_CACHE_SIZE, _SC_LEVEL3_CACHE_LINESIZE, _SC_LEVEL3_CACHE_ASSOC},
};

#define CACHE     caches[number % COUNT(caches)]
#define CACHE_CPU (uint32_t)(number / COUNT(caches)), CACHE.level < 3 ? BY_CORE : BY_PACKAGE

DESCRIBE(cache_type, fprintf(out, "%s\n", CACHE.type))
DESCRIBE(cache_level, fprintf(out, "%d\n", CACHE.level))
DESCRIBE(cache_size, fprintf(out, "%ldK\n", sysconf(CACHE.size) / KIB))
DESCRIBE(cache_line, fprintf(out, "%ld\n", sysconf(CACHE.line)))
DESCRIBE(cache_ways, fprintf(out, "%ld\n", sysconf(CACHE.ways) > 0 ? sysconf(CACHE.ways) : 0))
DESCRIBE(cache_list, put_list(out, CACHE_CPU))
DESCRIBE(cache_mask, put_mask(out, CACHE_CPU))

static void fill_cpu(struct inode *cpu)
{
    static const struct made_up_file files[] = {
        {"online", NULL, "1\n"},
        {"topology/core_id", core_id, NULL},
        {"topology/physical_package_id", package_id, NULL},
        {"topology/thread_siblings", core_mask, NULL},
        {"topology/thread_siblings_list", core_list, NULL},
        {"topology/core_cpus", core_mask, NULL},
        {"topology/core_cpus_list", core_list, NULL},
        {"topology/core_siblings", package_mask, NULL},
        {"topology/core_siblings_list", package_list, NULL},
        {0},
    };
    static const struct made_up_file cache_files[] = {
        {"type", cache_type, NULL},
        {"level", cache_level, NULL},
        {"size", cache_size, NULL},
        {"coherency_line_size", cache_line, NULL},
        {"ways_of_associativity", cache_ways, NULL},
        {"shared_cpu_list", cache_list, NULL},
        {"shared_cpu_map", cache_mask, NULL},
        {0},
    };
    if (!made_up_is_empty(cpu))
        return;
    made_up_add(cpu, files, cpu->number);
    for (uint32_t i = 0, index = 0; i < COUNT(caches); i++) {
        char name[24];
        if (sysconf(caches[i].size) <= 0)
            continue;
        snprintf(name, sizeof name, "index%u", index++);
        made_up_add(made_up_directory(made_up_directory(cpu, "cache", NULL), name, NULL),
                    cache_files, cpu->number * (uint32_t)COUNT(caches) + i);
    }
}

void made_up_sys(struct inode *directory)
{
    static const struct made_up_file files[] = {
        {"online", all_cpus, NULL}, {"possible", all_cpus, NULL},  {"present", all_cpus, NULL},
        {"offline", NULL, "\n"},    {"kernel_max", NULL, "255\n"}, {0},
    };
    _Static_assert(ABI_MAX_CPUS == 256, "kernel_max is one less");
    if (!made_up_is_empty(directory))
        return;
    static const struct made_up_file pmu[] = {{"bus/event_source/devices/cpu/type", NULL, "4\n"},
                                              {0}};
    made_up_add(directory, pmu, 0);
    struct inode *cpus = made_up_directory(
        made_up_directory(made_up_directory(directory, "devices", NULL), "system", NULL), "cpu",
        NULL);
    made_up_add(cpus, files, 0);
    for (uint32_t cpu = 0; cpu < monitor.machine.cpu_count; cpu++) {
        char name[24];
        snprintf(name, sizeof name, "cpu%u", cpu);
        made_up_directory(cpus, name, fill_cpu)->number = cpu;
    }
}

static void cpu_info(FILE *out, uint32_t number)
{
    const char *name = machine_fact("cpu");
    for (number = 0; number < monitor.machine.cpu_count; number++) {
        const struct abi_cpu *cpu = &monitor.cpus[number];
        const uint32_t threads = count_sharing(number, BY_PACKAGE);
        fprintf(out, "processor\t: %u\nmodel name\t: %s\n", number, name ? name : "unknown");
        if (!strcmp(cpu->vendor, ABI_VENDOR_ARM))
            fprintf(out, "CPU implementer\t: 0x%02x\nCPU part\t: 0x%03x\n\n", cpu->family,
                    cpu->model);
        else
            fprintf(out,
                    "vendor_id\t: %.16s\ncpu family\t: %u\nmodel\t\t: %u\nstepping\t: %u\n"
                    "cpu MHz\t\t: %.3f\nphysical id\t: %u\nsiblings\t: %u\ncore id\t\t: %u\n"
                    "cpu cores\t: %u\n\n",
                    cpu->vendor, cpu->family, cpu->model, cpu->stepping,
                    (double)monitor.machine.tick_hz / 1e6, cpu->package, threads, cpu->core,
                    threads / (count_sharing(number, BY_CORE) ?: 1));
    }
}

static void memory_info(FILE *out, uint32_t number)
{
    (void)number;
    const uint64_t left = made_up_free_bytes() / KIB;
    fprintf(
        out,
        "MemTotal:       %8" PRIu64 " kB\nMemFree:        %8" PRIu64 " kB\n"
        "MemAvailable:   %8" PRIu64 " kB\nBuffers:               0 kB\n"
        "Cached:                0 kB\nSwapTotal:             0 kB\nSwapFree:              0 kB\n",
        monitor.machine.memory_bytes / KIB, left, left);
}

/* Runtimes count the CPUs by its lines. A thread's time goes to the CPU that it is on now, and is
 * only in the sum once it has ended. */
static void cpu_times(FILE *out, uint32_t number)
{
    const uint32_t count = monitor.machine.cpu_count;
    const uint64_t now_ns = process.run->now_ns;
    uint64_t used_ns[1 + ABI_MAX_CPUS] = {process.run->usage.cpu_ns};
    for (struct abi_thread thread = {0}; thread_next(&thread);)
        used_ns[1 + thread.cpu] += thread.usage.cpu_ns;
    for (number = 0; number <= count; number++) {
        const uint64_t whole_ns = MAX(number ? now_ns : count * now_ns, used_ns[number]);
        fprintf(out, number ? "cpu%u" : "cpu ", number - 1);
        fprintf(out, " %" PRIu64 " 0 0 %" PRIu64 " 0 0 0 0 0 0\n", used_ns[number] / NS_PER_TICK,
                (whole_ns - used_ns[number]) / NS_PER_TICK);
    }
    fprintf(out, "btime %" PRIu64 "\n", process.spawn.date_ns / NS_PER_S);
}

void made_up_proc(struct inode *directory)
{
    static const struct made_up_file files[] = {
        {"cpuinfo", cpu_info, NULL},
        {"meminfo", memory_info, NULL},
        {"stat", cpu_times, NULL},
        {"uptime", uptime, NULL},
        {"loadavg", NULL, "0.00 0.00 0.00 1/1 1\n"},
        {"version", NULL, "Linux version " MADE_UP_RELEASE " (baremeter " BAREMETER_VERSION ")\n"},
        {"filesystems", NULL, "nodev\ttmpfs\n"},
        {"sys/kernel/ostype", NULL, "Linux\n"},
        {"sys/kernel/osrelease", NULL, MADE_UP_RELEASE "\n"},
        {"sys/kernel/perf_event_paranoid", NULL, "1\n"},
        {"sys/kernel/nmi_watchdog", NULL, "0\n"},
        {"sys/kernel/randomize_va_space", NULL, "0\n"},
        {0},
    };
    char path[32];
    if (made_up_is_empty(directory)) {
        snprintf(path, sizeof path, "%u", ABI_PROCESS_ID);
        made_up_directory(directory, path, made_up_process);
        tree_add_link(directory, "self", path);
        tree_add_link(directory, "mounts", "self/mounts");
        made_up_add(directory, files, 0);
    }
    snprintf(path, sizeof path, "%u/task/%u", ABI_PROCESS_ID,
             process.run ? process.run->call.thread : ABI_PROCESS_ID);
    made_up_link(directory, "thread-self", path, NULL);
}

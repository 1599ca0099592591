/* The machine, as /proc and /sys describe it. */
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "baremeter.h"
#include "lib/base/text.h"
#include "lib/events/events.h"
#include "user/monitor/backends/linux.h"
#include "user/runtime/perf_counters.h"

#define CALIBRATION_NS 5000000
#define SYSFS_CPU      "/sys/devices/system/cpu/cpu%d/"

static int allowed[ABI_MAX_CPUS];
static uint32_t allowed_count;

uint64_t linux_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

const char *linux_look_up(const char *path, const char *key)
{
    static char *line;
    static size_t room;
    const char *found = NULL;
    FILE *file = fopen(path, "re");
    while (file && !found && getline(&line, &room, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (!key) {
            found = line;
        } else if (text_begins(line, key)) {
            const char *rest = line + strlen(key) + strspn(line + strlen(key), " \t");
            found = *rest == ':' ? rest + 1 + strspn(rest + 1, " ") : NULL;
        }
    }
    if (file)
        fclose(file);
    return found ? found : "";
}

static const char *cpu_info(const char *key)
{
    return linux_look_up("/proc/cpuinfo", key);
}

static const char *cpu_file(int cpu, const char *name)
{
    char path[128];
    snprintf(path, sizeof path, SYSFS_CPU "%s", cpu, name);
    return linux_look_up(path, NULL);
}

static uint32_t number_in(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 0);
}

/* Of several tries, the one that an interrupt is least likely to have split. */
static void read_clocks(uint64_t *ticks, uint64_t *ns)
{
    uint64_t narrowest = UINT64_MAX;
    for (int try = 0; try < 16; try++) {
        uint64_t before = baremeter_ticks(), now = linux_now_ns();
        uint64_t width = baremeter_ticks() - before;
        if (width < narrowest) {
            narrowest = width;
            *ticks = before + width / 2;
            *ns = now;
        }
    }
}

static uint64_t measure_tick_hz(void)
{
    uint64_t ticks[2] = {0}, ns[2] = {0};
    read_clocks(&ticks[0], &ns[0]);
    while (linux_now_ns() - ns[0] < CALIBRATION_NS)
        continue;
    read_clocks(&ticks[1], &ns[1]);
    return (uint64_t)((double)(ticks[1] - ticks[0]) * 1e9 / (double)(ns[1] - ns[0]));
}

static void find_cpus(void)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET((size_t)sched_getcpu(), &set);
    sched_getaffinity(0, sizeof set, &set);
    for (int cpu = 0; cpu < CPU_SETSIZE && allowed_count < ABI_MAX_CPUS; cpu++)
        if (CPU_ISSET((size_t)cpu, &set))
            allowed[allowed_count++] = cpu;
}

static void add_fact(FILE *out, const char *key, const char *value)
{
    if (*value)
        fprintf(out, "%s=%s\n", key, value);
}

void linux_describe(struct abi_machine *machine)
{
    find_cpus();
    struct utsname system;
    uname(&system);
    struct text facts;
    FILE *out = text_open(&facts);
    add_fact(out, "arch", system.machine);
    add_fact(out, "cpu", cpu_info("model name"));
    add_fact(out, "microcode", cpu_info("microcode"));
    if (*cpu_info("flags"))
        add_fact(out, "hypervisor", strstr(cpu_info("flags"), " hypervisor") ? "unknown" : "none");
    add_fact(out, "tick_source", "linux");
    add_fact(out, "linux", system.release);
    add_fact(out, "governor", cpu_file(allowed[0], "cpufreq/scaling_governor"));
    text_close(&facts);
    *machine = (struct abi_machine){
        .tick_hz = measure_tick_hz(),
        .memory_bytes = strtoull(linux_look_up("/proc/meminfo", "MemAvailable"), NULL, 10) << 10,
        .text_start = UINT64_C(1) << 63, /* so that its samples are the kernel's, if nameless */
        .text_end = UINT64_MAX,
        .cpu_count = allowed_count,
        .facts = {(uintptr_t)facts.bytes, facts.size},
    };
}

/* Linux chooses the real counters, so the slots only say how many there are. */
static void describe_own_pmu(struct abi_pmu *pmu)
{
    const unsigned counters = bmrt_perf_counters();
    pmu->slots = (EVENT_SLOT(counters) - 1) | EVENT_SLOT(ABI_SLOT_TIMER);
    if (!counters) {
        snprintf(pmu->why_not, sizeof pmu->why_not, "%s", baremeter_error());
        return;
    }
    pmu->slots |= bmrt_perf_has_reference() ? EVENT_SLOT(BMRT_REFERENCE_SLOT) : 0;
    pmu->source = ABI_SOURCE_HARDWARE;
    pmu->width_bits = 64;
    snprintf(pmu->name, sizeof pmu->name, "perf_event");
}

/* The trial runs on that CPU, since this process may be on a core of another type just now. */
static void describe_pmu(struct abi_cpu *cpu)
{
    cpu_set_t all, only;
    CPU_ZERO(&only);
    CPU_SET(cpu->hardware_id, &only);
    const bool moved = bmrt_perf_pmu((int)cpu->hardware_id) &&
                       sched_getaffinity(0, sizeof all, &all) == 0 &&
                       sched_setaffinity(0, sizeof only, &only) == 0;
    describe_own_pmu(&cpu->pmu);
    if (moved)
        sched_setaffinity(0, sizeof all, &all);
}

/* Linux gives the register itself where the CPU is named by one. */
static void read_main_id(int id, struct abi_cpu *cpu)
{
    uint32_t midr = number_in(cpu_file(id, "regs/identification/midr_el1"));
    if (!midr)
        return;
    snprintf(cpu->vendor, sizeof cpu->vendor, ABI_VENDOR_ARM);
    cpu->native_model = midr;
    cpu->family = midr >> 24;
    cpu->model = midr >> 4 & 0xfff;
    cpu->stepping = (midr >> 16 & 0xf0) | (midr & 0xf);
}

bool linux_cpu(uint32_t number, struct abi_cpu *cpu, struct error *err)
{
    /* /proc/cpuinfo is slow to read, and these are the same for every CPU. */
    static struct abi_cpu common;
    if (number >= allowed_count)
        return fail(err, "there is no CPU %" PRIu32 ": this process may use %" PRIu32, number,
                    allowed_count);
    if (!common.family) {
        snprintf(common.vendor, sizeof common.vendor, "%s", cpu_info("vendor_id"));
        common.family = number_in(cpu_info("cpu family"));
        common.model = number_in(cpu_info("model"));
        common.stepping = number_in(cpu_info("stepping"));
    }
    int id = allowed[number],
        sibling = bmrt_place_in(cpu_file(id, "topology/thread_siblings_list"), id);
    *cpu = common;
    read_main_id(id, cpu);
    cpu->hardware_id = (uint64_t)id;
    cpu->package = number_in(cpu_file(id, "topology/physical_package_id"));
    cpu->core = number_in(cpu_file(id, "topology/core_id"));
    cpu->thread = sibling > 0 ? (uint32_t)sibling : 0;
    const char *efficient = linux_look_up("/sys/devices/cpu_atom/cpus", NULL);
    if (*efficient)
        cpu->core_type =
            bmrt_place_in(efficient, id) >= 0 ? EVENT_EFFICIENT_CORE : EVENT_PERFORMANCE_CORE;
    describe_pmu(cpu);
    return true;
}

#include "user/monitor/core/machine.h"

#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/job/options.h"
#include "lib/log/source_name.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"

REGISTRY(backends, backend);

const struct backend *backend;
static json_t *facts, *raw_facts;

/* Where memory is not all equally near: each CPU's node in turn, and the bytes of each node. */
static json_t *cpu_nodes, *node_bytes;

static void add_bank(char *value)
{
    const char *node = strsep(&value, " ");
    json_object_set_new(node_bytes, node,
                        json_integer(json_integer_value(json_object_get(node_bytes, node)) +
                                     strtoll(value, NULL, 10)));
}

static void set_fact(const char *key, const char *value)
{
    const bool is_raw = text_begins(key, "raw.");
    json_object_set_new(is_raw ? raw_facts : facts, is_raw ? key + 4 : key, log_string(value));
}

void machine_add_fact(const char *key, const char *format, ...)
{
    char value[128];
    va_list args;
    va_start(args, format);
    vsnprintf(value, sizeof value, format, args);
    va_end(args);
    set_fact(key, value);
}

static void read_facts(struct abi_bytes bytes)
{
    char *text = xstrndup(bytes.size ? (const char *)bytes.address : "", bytes.size), *rest = text;
    cpu_nodes = json_array();
    node_bytes = json_object();
    for (char *value; (value = strsep(&rest, "\n"));) {
        const char *key = strsep(&value, "=");
        if (!strcmp(key, "node"))
            json_array_append_new(cpu_nodes, json_integer(strtoll(value, NULL, 10)));
        else if (!strcmp(key, "bank"))
            add_bank(value);
        else if (value)
            set_fact(key, value);
    }
    json_object_set_new(facts, "tick_hz", json_integer((json_int_t)monitor.machine.tick_hz));
    json_object_set_new(facts, "memory_bytes",
                        json_integer((json_int_t)monitor.machine.memory_bytes));
    if (json_object_size(node_bytes))
        json_object_set(facts, "node_bytes", node_bytes);
    json_object_set_new(facts, "raw", raw_facts);
    free(text);
}

void machine_init(char **argv)
{
    for (size_t i = 0; !backend && i < REGISTRY_COUNT(backends); i++)
        if (REGISTRY_AT(backends, i)->open(argv, &monitor.machine))
            backend = REGISTRY_AT(backends, i);
    if (!backend)
        errx(1, "this is baremeter's monitor, which only the boot image or the tool starts");

    struct error err;
    for (uint32_t i = 0; i < monitor.machine.cpu_count; i++)
        if (!backend->cpu(i, &monitor.cpus[i], &err))
            errx(1, "CPU %u: %s", i, err.text);
    facts = json_object();
    raw_facts = json_object();
    if (backend->prepare)
        backend->prepare();
    read_facts(monitor.machine.facts);
    monitor.arch = log_find_text(facts, "arch");
}

const char *machine_fact(const char *key)
{
    return log_find_text(facts, key);
}

const char *monitor_source(const struct abi_cpu *cpu)
{
    return backend->source && cpu->pmu.source != ABI_SOURCE_TIMER ? backend->source
                                                                  : source_name(cpu->pmu.source);
}

const struct abi_cpu *monitor_cpu(const struct job *job, struct error *err)
{
    uint64_t number = job_number(job, &task_options.cpu, 0);
    if (number < monitor.machine.cpu_count)
        return &monitor.cpus[number];
    fail(err, "there is no CPU %" PRIu64 ": this machine has %u (--cpus sizes a virtual one)",
         number, monitor.machine.cpu_count);
    return NULL;
}

uint64_t monitor_task_cpu(uint32_t cpu)
{
    return backend->task_cpu ? backend->task_cpu(cpu) : cpu;
}

/* The kernel's strings may fill their arrays. */
static json_t *fixed_string(const char *array, size_t size)
{
    char *text = xstrndup(array, size);
    json_t *field = log_string(text);
    free(text);
    return field;
}

static json_t *bit_numbers(uint64_t bits)
{
    json_t *numbers = json_array();
    for (; bits; bits &= bits - 1)
        json_array_append_new(numbers, json_integer(__builtin_ctzll(bits)));
    return numbers;
}

static json_t *describe_pmu(const struct abi_cpu *cpu)
{
    const struct abi_pmu *pmu = &cpu->pmu;
    if (pmu->source == ABI_SOURCE_TIMER)
        return json_pack("{ssso}", "source", monitor_source(cpu), "why_not",
                         fixed_string(pmu->why_not, sizeof pmu->why_not));

    uint64_t slots = pmu->slots & ~(UINT64_C(1) << ABI_SLOT_TIMER);
    return json_pack("{ss so si so so so si si}", "source", monitor_source(cpu), "name",
                     fixed_string(pmu->name, sizeof pmu->name), "version", (int)pmu->version,
                     "counters", bit_numbers((uint32_t)slots), "fixed",
                     bit_numbers(slots >> ABI_SLOT_FIXED & 0xffff), "reserved",
                     bit_numbers(pmu->reserved), "width_bits", (int)pmu->width_bits,
                     "fixed_width_bits", (int)pmu->fixed_width_bits);
}

static json_t *describe_cpu(const struct abi_cpu *cpu)
{
    return json_pack("{so si si si si si si si sI sO* so}", "vendor",
                     fixed_string(cpu->vendor, sizeof cpu->vendor), "family", (int)cpu->family,
                     "model", (int)cpu->model, "stepping", (int)cpu->stepping, "core_type",
                     (int)cpu->core_type, "package", (int)cpu->package, "core", (int)cpu->core,
                     "thread", (int)cpu->thread, "hardware_id", (json_int_t)cpu->hardware_id,
                     "node", json_array_get(cpu_nodes, (size_t)(cpu - monitor.cpus)), "pmu",
                     describe_pmu(cpu));
}

static json_t *describe_kernel(const struct abi_machine *machine)
{
    if (!machine->text_end)
        return NULL;
    char *id = xcalloc(machine->build_id.size + 1, 2);
    for (size_t i = 0; i < machine->build_id.size; i++)
        sprintf(id + 2 * i, "%02x", ((const uint8_t *)machine->build_id.address)[i]);
    json_t *kernel =
        json_pack("{sssoso}", "build_id", id, "text_start", log_hex(machine->text_start),
                  "text_end", log_hex(machine->text_end));
    free(id);
    return kernel;
}

json_t *machine_describe(void)
{
    json_t *cpus = json_array();
    for (uint32_t i = 0; i < monitor.machine.cpu_count; i++)
        json_array_append_new(cpus, describe_cpu(&monitor.cpus[i]));
    return json_pack("{si ss ss sO so so*}", "format", LOG_FORMAT, "version", BAREMETER_VERSION,
                     "source", monitor_source(&monitor.cpus[0]), "machine", facts, "cpus", cpus,
                     "kernel", describe_kernel(&monitor.machine));
}

static void note_reserved(void)
{
    const uint64_t dead = strtoull(machine_fact("dead_counters") ?: "0", NULL, 16);
    uint64_t reserved = 0;
    for (uint32_t i = 0; i < monitor.machine.cpu_count; i++)
        reserved |= monitor.cpus[i].pmu.reserved;
    for (; reserved; reserved &= reserved - 1) {
        const int slot = __builtin_ctzll(reserved), number = slot % ABI_SLOT_FIXED;
        const char *kind = slot >= ABI_SLOT_FIXED ? "fixed " : "";
        if (dead >> slot & 1)
            monitor_note("info",
                         "%scounter %d counted nothing at boot, so it is left out (under KVM, the "
                         "host's NMI watchdog may hold it)",
                         kind, number);
        else
            monitor_note("info",
                         "the firmware uses %scounter %d, so it is left alone (pmu=force takes it)",
                         kind, number);
    }
}

static void note_nodes(void)
{
    if (json_array_size(cpu_nodes))
        monitor_note("info",
                     "this machine has NUMA nodes: a task's memory is on its first CPU's node, as "
                     "far as that has room");
}

void machine_say(void)
{
    const char *name = log_find_text(facts, "cpu");
    uint32_t count = monitor.machine.cpu_count;
    monitor_say("baremeter " BAREMETER_VERSION " on %s: %u CPU%s, %" PRIu64 " MiB free",
                name ? name : "an unnamed CPU", count, count == 1 ? "" : "s",
                monitor.machine.memory_bytes >> 20);

    const struct abi_pmu *pmu = &monitor.cpus[0].pmu;
    if (pmu->source == ABI_SOURCE_TIMER)
        monitor_say("Source: timer. No PMU is used: %.*s", (int)sizeof pmu->why_not, pmu->why_not);
    else
        monitor_say("Source: %s. PMU %.*s, with %d general counters",
                    monitor_source(&monitor.cpus[0]), (int)sizeof pmu->name, pmu->name,
                    __builtin_popcount((uint32_t)pmu->slots));
    note_reserved();
    note_nodes();
}

/* The job's counters, as events of perf that the task inherits and that start at its exec. */
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "baremeter.h"
#include "user/monitor/backends/linux.h"
#include "user/monitor/core/monitor.h"
#include "user/runtime/perf_counters.h"

#define SLACK_NS 10000 /* of not running, which is put down to Linux's bookkeeping */

/* A descriptor is never 0, which is the monitor's input. */
static struct {
    int counters[ABI_SLOTS];
    int software[PERF_COUNT_SW_MAX];
} events;

int linux_open_event(struct perf_event_attr *attr, int cpu, struct error *err)
{
    attr->disabled = attr->enable_on_exec = attr->inherit = 1;
    const long descriptor =
        syscall(SYS_perf_event_open, attr, linux_task_id(), cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor >= 0)
        return (int)descriptor;
    const int number = errno;
    bmrt_perf_explain(number);
    fail(err, "%s", baremeter_error());
    errno = number;
    return 0;
}

static struct perf_event_attr software_attr(uint64_t id)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = id,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
    };
}

/* As perf does, it counts what a user with no privilege may. The clock runs on regardless. */
static int open_allowed(struct perf_event_attr *attr, struct error *err)
{
    const int descriptor = linux_open_event(attr, -1, err);
    if (descriptor || errno != EACCES || attr->exclude_user)
        return descriptor;
    attr->exclude_kernel = 1;
    return linux_open_event(attr, -1, &(struct error){""});
}

bool linux_counter_start(struct abi_counter *counter, struct error *err)
{
    const bool timer = counter->slot == ABI_SLOT_TIMER;
    if (counter->flags & ABI_COUNT_DETAILS)
        return fail(err, "--target linux takes plain samples only: use perf record for these");
    if (events.counters[counter->slot])
        return fail(err, "counter %u is in use", counter->slot);
    struct abi_counter counting = *counter;
    counting.period = 0;
    struct perf_event_attr attr = timer ? software_attr(PERF_COUNT_SW_TASK_CLOCK)
                                        : bmrt_perf_attr(&counting, false, linux_task_cpu());
    struct error why;
    if (!(events.counters[counter->slot] = open_allowed(&attr, &why)))
        return fail(err, "%s", why.text);
    linux_let_spread();
    counter->counts = true;
    counter->width_bits = 64;
    if (attr.exclude_kernel && counter->flags & ABI_COUNT_KERNEL && counter->period)
        monitor_note("warning", "only user mode is sampled: see kernel.perf_event_paranoid");
    if (attr.exclude_kernel && (counter->period || !timer))
        counter->flags &= ~ABI_COUNT_KERNEL;
    if (!counter->period || linux_samples_start(counter, attr, err))
        return true;
    linux_counter_stop(counter->slot);
    return false;
}

static void close_event(int *descriptor)
{
    if (*descriptor)
        close(*descriptor);
    *descriptor = 0;
}

void linux_counter_stop(uint32_t slot)
{
    linux_samples_stop(slot);
    close_event(&events.counters[slot]);
}

static bool read_event(int descriptor, uint64_t *value, struct error *err)
{
    struct {
        uint64_t value, enabled_ns, running_ns;
    } got;
    if (!descriptor || read(descriptor, &got, sizeof got) != sizeof got ||
        (int64_t)(got.enabled_ns - got.running_ns) > (got.running_ns ? SLACK_NS : 0))
        return fail(err, BMRT_PERF_LOST);
    *value = got.value;
    return got.enabled_ns || fail(err, "Linux did not start the program");
}

/* Linux sums over threads and CPUs, and a run names just its first CPU. */
bool linux_counter_read(uint32_t slot, uint64_t cpu, struct abi_count *count, struct error *err)
{
    (void)cpu;
    *count = (struct abi_count){0};
    const bool whole = read_event(events.counters[slot], &count->value, err);
    count->overflows = linux_samples_settle(slot, count->value);
    return whole;
}

bool linux_software_start(uint32_t id, struct error *err)
{
    struct perf_event_attr attr = software_attr(id);
    /* Threads are switched and moved in the kernel, so with that left out these would read 0. */
    const bool in_kernel =
        id == PERF_COUNT_SW_CONTEXT_SWITCHES || id == PERF_COUNT_SW_CPU_MIGRATIONS;
    if (!events.software[id])
        events.software[id] =
            in_kernel ? linux_open_event(&attr, -1, err) : open_allowed(&attr, err);
    linux_let_spread();
    return events.software[id] != 0;
}

bool linux_software_read(uint32_t id, uint64_t *count, struct error *err)
{
    return read_event(events.software[id], count, err);
}

void linux_counters_close(void)
{
    for (uint32_t slot = 0; slot < ABI_SLOTS; slot++)
        linux_counter_stop(slot);
    for (size_t id = 0; id < PERF_COUNT_SW_MAX; id++)
        close_event(&events.software[id]);
}

/* Counters on our kernel, and the choice between it and Linux. */
#include "user/runtime/counters.h"

#include <string.h>

#include "lib/events/events.h"
#include "lib/log/source_name.h"
#include "user/runtime/error.h"

__thread struct baremeter_thread baremeter_this_thread;

bool bmrt_on_kernel(struct abi_cpu *cpu, uint32_t *number)
{
    struct abi_cpu unwanted;
    long found = bmrt_syscall(ABI_CPU, (long)ABI_THIS_CPU, (long)(cpu ? cpu : &unwanted), 0);
    if (number && found >= 0)
        *number = (uint32_t)found;
    return found >= 0;
}

long bmrt_call(enum abi_call call, long first, long second, long third)
{
    long result = bmrt_syscall(call, first, second, third);
    if (result >= 0)
        return result;
    char why[256] = "";
    bmrt_syscall(ABI_WHY, (long)why, sizeof why - 1, 0);
    bmrt_fail("%s", why[0] ? why : strerror((int)-result));
    return -1;
}

const char *baremeter_source(void)
{
    struct abi_cpu cpu = {0};
    if (!bmrt_on_kernel(&cpu, NULL))
        return bmrt_perf_counters() ? "linux" : "timer";
    return source_name(cpu.pmu.source);
}

bool bmrt_counter_open(struct bmrt_counter *counter)
{
    struct abi_counter *setting = &counter->setting;
    counter->mask = UINT64_MAX;
    if (setting->slot == ABI_SLOT_TIMER) {
        counter->access = BMRT_CLOCK;
        return true;
    }
    if (!bmrt_on_kernel(NULL, NULL))
        return bmrt_perf_open(counter);
    if (bmrt_call(ABI_COUNTER_START, (long)setting, 0, 0) < 0)
        return false;
    counter->access = BMRT_DIRECT;
    counter->mask >>= 64 - setting->width_bits;
    if (!setting->counts) {
        bmrt_counter_close(counter);
        return bmrt_fail(EVENT_NOT_MODELLED);
    }
    return true;
}

void bmrt_counter_close(struct bmrt_counter *counter)
{
    if (counter->access == BMRT_DIRECT)
        bmrt_syscall(ABI_COUNTER_STOP, counter->setting.slot, 0, 0);
    if (counter->access == BMRT_PERF)
        bmrt_perf_close(counter);
    counter->access = BMRT_CLOSED;
}

uint64_t bmrt_counter_total(struct bmrt_counter *counter)
{
    if (counter->access != BMRT_DIRECT)
        return bmrt_counter_read(counter);
    struct abi_count count = {0};
    if (bmrt_syscall(ABI_COUNTER_READ, counter->setting.slot, 0, (long)&count) < 0)
        counter->lost = "the thread moved to a core that does not count it: pin the thread first";
    return count.value;
}

uint64_t bmrt_counter_unwrap(struct bmrt_counter *counter, uint64_t checkpoint, uint64_t gain)
{
    const uint64_t roughly = bmrt_counter_total(counter) - checkpoint;
    return gain + ((roughly - gain + counter->mask / 2) & ~counter->mask);
}

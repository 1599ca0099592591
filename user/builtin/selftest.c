/* builtin:selftest does work of a known size, which the monitor's `selftest` counts. No libc. */
#include "user/builtin/selftest.h"

#include "baremeter.h"
#include "runtime_arch.h"

static enum selftest_outcome wrap(struct selftest_request *request)
{
    struct abi_counter *counter = &request->counter;
    if (bmrt_syscall(ABI_COUNTER_START, (long)counter, 0, 0) < 0 ||
        bmrt_syscall(ABI_COUNTER_WRITE, counter->slot, (long)request->preset, 0) < 0)
        return SELFTEST_REFUSED;
    selftest_loop(request->amount);
    uint64_t mask = UINT64_MAX >> (64 - counter->width_bits);
    return (baremeter_read_register(counter->reader) & mask) < request->preset ? SELFTEST_DONE
                                                                               : SELFTEST_NO_WRAP;
}

static enum selftest_outcome work(void)
{
    static struct selftest_request request;
    if (bmrt_syscall(__NR_read, 0, (long)&request, sizeof request) != sizeof request)
        return SELFTEST_NO_REQUEST;
    switch (request.work) {
    case SELFTEST_LOOP:
        selftest_loop(request.amount);
        break;
    case SELFTEST_LOADS:
        selftest_loads(request.amount);
        break;
    case SELFTEST_CALLS:
        for (uint64_t left = request.amount; left; left--)
            bmrt_syscall(__NR_getuid, 0, 0, 0);
        break;
    case SELFTEST_SLED:
        selftest_sled_and_exit();
        break;
    case SELFTEST_WRAP:
        return wrap(&request);
    default:
        return SELFTEST_NO_REQUEST;
    }
    return SELFTEST_DONE;
}

void _start(void);

SELFTEST_ENTRY void _start(void)
{
    bmrt_syscall(__NR_exit_group, work(), 0, 0);
}

#include "user/monitor/linux/calls.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/signals.h"

REGISTRY(linux_calls, linux_call);

static const struct {
    uint64_t number;
    const char *name;
} system_calls[] = {
#include "system_calls.h"
};

const char *call_name(uint64_t number)
{
    for (size_t i = 0; i < COUNT(system_calls); i++)
        if (system_calls[i].number == number)
            return system_calls[i].name;
    return "unknown";
}

static const struct linux_call *find_call(uint64_t number)
{
    static const struct linux_call *recent[256]; /* by the number's low byte */
    const struct linux_call **const known = &recent[number % COUNT(recent)];
    for (size_t i = 0; !*known || (*known)->number != number; i++) {
        if (i == REGISTRY_COUNT(linux_calls))
            return NULL;
        *known = REGISTRY_AT(linux_calls, i);
    }
    return *known;
}

static int64_t dispatch(struct call *call)
{
    const struct linux_call *const entry = find_call(call->number);
    if (entry)
        return entry->serve(call);
    call_warn("made system call %" PRIu64 " (%s), which is not supported here and returned ENOSYS",
              call->number, call_name(call->number));
    return -ENOSYS;
}

/* Programs such as xz ask this before they sandbox themselves. A Linux without Landlock says so. */
LINUX_CALL(landlock_create_ruleset)
{
    (void)call;
    return -ENOSYS;
}

int64_t call_as(const struct call *call, uint64_t number, const uint64_t *arg)
{
    struct call other = *call;
    other.number = number;
    memcpy(other.arg, arg, sizeof other.arg);
    return dispatch(&other);
}

void calls_serve(const struct abi_run *run)
{
    struct call call = {
        .task = process.owner.task,
        .number = run->call.number,
        .ip = run->call.ip,
        .deadline_ns = run->call.deadline_ns,
        .now_ns = run->now_ns,
        .thread = run->call.thread,
        .again = run->call.again,
    };
    memcpy(call.arg, run->call.arg, sizeof call.arg);
    process.run = run;
    tree.now_ns = (int64_t)(process.spawn.date_ns + run->now_ns);
    const int64_t result = dispatch(&call);
    if (result != CALL_LATER)
        KERNEL(ABI_REPLY, call.thread, (uint64_t)result);
    signals_deliver();
}

int call_read(uint64_t address, void *bytes, size_t size)
{
    return KERNEL(ABI_READ, address, (uintptr_t)bytes, size) < 0 ? -EFAULT : 0;
}

int call_write(uint64_t address, const void *bytes, size_t size)
{
    return KERNEL(ABI_WRITE, address, (uintptr_t)bytes, size) < 0 ? -EFAULT : 0;
}

int call_string(uint64_t address, char *text, size_t size)
{
    /* In pieces that cross no page, since the next may be missing. */
    const size_t most = 64;
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = MIN(size - done, most - (address + done) % most);
        if (call_read(address + done, text + done, piece) < 0)
            return -EFAULT;
        if (memchr(text + done, 0, piece))
            return 0;
    }
    return -ENAMETOOLONG;
}

void call_warn(const char *format, ...)
{
    struct error sentence;
    va_list args;
    va_start(args, format);
    vsnprintf(sentence.text, sizeof sentence.text, format, args);
    va_end(args);
    if (process.owner.warn)
        process.owner.warn(process.owner.task, sentence.text);
}

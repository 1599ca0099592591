/* perf_event_open, for counting a task's own threads. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/perf/event.h"

/* A caller with a newer header may pass more, as long as that is all zero. */
static int read_attr(uint64_t address, struct perf_event_attr *attr)
{
    uint32_t size;
    uint8_t bytes[PAGE_BYTES] = {0};
    if (call_read(address + offsetof(struct perf_event_attr, size), &size, sizeof size) < 0)
        return -EFAULT;
    size = size ?: PERF_ATTR_SIZE_VER0;
    if (size < PERF_ATTR_SIZE_VER0 || size > sizeof bytes)
        return -E2BIG;
    if (call_read(address, bytes, size) < 0)
        return -EFAULT;
    for (size_t i = sizeof *attr; i < size; i++)
        if (bytes[i])
            return -E2BIG;
    memcpy(attr, bytes, sizeof *attr);
    return attr->read_format >= PERF_READ_LOST << 1 ? -EINVAL : 0;
}

static int refuse(int number, const char *what, const char *reason)
{
    call_warn("asked perf_event_open for %s: %s", what, reason);
    return -number;
}

static int choose_threads(struct perf_event *event, const struct call *call)
{
    const int32_t id = (int32_t)call->arg[1], cpu = (int32_t)call->arg[2];
    if (cpu < -1 || cpu >= (int32_t)monitor.machine.cpu_count || (id == -1 && cpu == -1))
        return -EINVAL;
    if (id == -1 || (cpu != -1 && monitor.machine.cpu_count > 1))
        return refuse(EACCES, "a CPU's counts", "it counts threads, so pass pid 0 and cpu -1");
    event->thread = id ? (uint32_t)id : call->thread;
    bool found = false;
    struct abi_thread thread;
    for (uint32_t next = 0; KERNEL(ABI_THREAD_GET, next, (uintptr_t)&thread) >= 0;
         next = thread.id + 1) {
        found |= thread.id == event->thread;
        /* The kernel keeps the counts of a thread that it was asked about, once that has ended. */
        if (event->attr.inherit || thread.id == event->thread)
            backend->counter_read(ABI_SLOT_TIMER, ABI_THREAD(thread.id), &(struct abi_count){0},
                                  &(struct error){""});
        if (event->attr.inherit && thread.id != event->thread)
            APPEND(event->strangers, event->stranger_count) = thread.id;
    }
    if (event->stranger_count)
        call_warn("has a perf event that is inherited: it also counts the threads that its other "
                  "threads start");
    return found ? 0 : -ESRCH;
}

static int choose_event(struct perf_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    struct event *hardware = &event->hardware;
    struct error why;
    if (attr->sample_period || attr->precise_ip)
        return refuse(EOPNOTSUPP, "samples", "it only counts, so use baremeter record");
    if (attr->exclude_host)
        return refuse(EOPNOTSUPP, "a guest's counts", "a task runs none");
    if (attr->type == PERF_TYPE_SOFTWARE)
        return attr->config <= PERF_COUNT_SW_DUMMY ? 0 : -ENOENT;
    if (!seats_resolve(event->task, attr, hardware, &why))
        return refuse(EINVAL, "a malformed event", why.text);
    /* Only a start shows whether the emulator counts it. */
    const struct abi_counter *trial = seat_take(event->task, hardware);
    if (trial)
        seat_leave(trial);
    if (hardware->unsupported)
        return refuse(ENOENT, hardware->canonical, hardware->unsupported);
    if (hardware->simulated)
        task_note_once(event->task, "info", "%s counts %s, which the emulator simulates",
                       event->task->name, hardware->canonical);
    return 0;
}

static int check_room(const struct perf_event *event)
{
    const struct event **members = NULL;
    size_t count = 0;
    FOR_EACH_MEMBER(member, event->leader)
    if (member != event && member->attr.type != PERF_TYPE_SOFTWARE)
        APPEND(members, count) = &member->hardware;
    if (event->attr.type != PERF_TYPE_SOFTWARE)
        APPEND(members, count) = &event->hardware;
    const bool fits = seats_suffice(event->task, members, count);
    free(members);
    return fits ? 0
                : refuse(EINVAL, "more counters at once than are free",
                         "run it with exec, which takes none");
}

static int choose_group(struct perf_event *event, const struct call *call)
{
    if ((int32_t)call->arg[3] == -1)
        return check_room(event);
    struct description *description = descriptor_get(call->arg[3]);
    if (!description || description->ops != &perf_event_ops)
        return -EBADF;
    struct perf_event *leader = event->leader = (struct perf_event *)description;
    if (leader->leader != leader || leader->thread != event->thread || event->attr.pinned ||
        event->attr.exclusive || leader->attr.inherit != event->attr.inherit)
        return -EINVAL;
    return check_room(event);
}

LINUX_CALL(perf_event_open)
{
    if (!call->task || call->arg[4] & ~(uint64_t)PERF_FLAG_FD_CLOEXEC)
        return -EINVAL;
    struct perf_event *event =
        description_new(sizeof *event, &perf_event_ops, ABI_FILE_MONITOR, O_RDWR);
    event->leader = event;
    event->task = call->task;
    const int status = read_attr(call->arg[0], &event->attr) ?: choose_threads(event, call) ?: choose_event(event) ?: choose_group(event, call);

    /* Until it is listed, closing it only frees it. */
    event->task = NULL;
    const int64_t fd = descriptor_add(&event->description, call->arg[4] & PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0 && status < 0)
        descriptor_close((uint32_t)fd);
    if (fd < 0 || status < 0)
        return status ?: fd;

    event->task = call->task;
    struct perf_event **end = &perf_events;
    while (*end)
        end = &(*end)->next;
    *end = event;
    event->enabled = !event->attr.disabled;
    perf_group_update(event->leader);
    perf_group_settle(event->leader);
    return fd;
}

static void finish(struct task *task)
{
    (void)task;
    for (; perf_events; perf_events = perf_events->next)
        perf_events->task = NULL;
    seats_forget();
    perf_pages_free();
}

static const struct task_hooks observer = {.finish = finish};

TASK_OBSERVER(observer);

/* epoll. A wait looks at every entry, so there is no list of ready ones to keep. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/watch.h"

#define MOST_DEPTH 5 /* of one set within another, as on Linux */

struct entry {
    uint32_t fd;
    uint64_t serial; /* of its description, which it does not keep open */
    struct epoll_event event;
    bool reported;    /* since it was last set */
    uint64_t changes; /* at that report */
};

struct epoll {
    struct description description;
    struct entry *entries;
    size_t count;
    size_t next; /* where the next report begins, so that none starves */
    uint64_t edits;
};

static const struct description_ops ops;

static uint64_t bit_of(const struct epoll *set)
{
    return abi_node_bit((const void *)set);
}

/* An entry lasts until its description's last descriptor is closed. */
static struct description *target_of(const struct entry *entry)
{
    for (uint32_t i = 0; i < ABI_DESCRIPTORS; i++) {
        struct description *const description = descriptor_get((entry->fd + i) % ABI_DESCRIPTORS);
        if (description && description->serial == entry->serial)
            return description;
    }
    return NULL;
}

static void drop_closed(struct epoll *set)
{
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++)
        if (target_of(&set->entries[i]))
            set->entries[kept++] = set->entries[i];
    set->count = kept;
}

static struct readiness look_at_entry(const struct entry *entry, struct watch *watch)
{
    const uint32_t wanted = entry->event.events;
    if (entry->reported && wanted & EPOLLONESHOT)
        return (struct readiness){0};
    struct readiness now = watch_add(watch, target_of(entry), wanted);
    if (entry->reported && wanted & EPOLLET && now.changes == entry->changes)
        now.events = 0;
    return now;
}

static struct readiness poll_set(struct description *description)
{
    struct epoll *const set = (struct epoll *)description;
    struct watch watch = WATCH_NOTHING;
    struct readiness all = {.changes = set->edits};
    drop_closed(set);
    for (size_t i = 0; i < set->count; i++) {
        const struct readiness now = look_at_entry(&set->entries[i], &watch);
        all.events |= now.events ? EPOLLIN : 0;
        all.changes += now.changes;
    }
    all.bits = watch.bits | bit_of(set);
    all.due_ns = watch.due_ns;
    return all;
}

static void close_set(struct description *description)
{
    free(((struct epoll *)description)->entries);
}

static const struct description_ops ops = {.mode = 0600, .close = close_set, .poll = poll_set};

static int find_set(uint64_t fd, struct epoll **set)
{
    struct description *const description = descriptor_get(fd);
    if (!description || description->ops != &ops)
        return description ? -EINVAL : -EBADF;
    *set = (struct epoll *)description;
    drop_closed(*set);
    return 0;
}

LINUX_CALL(epoll_create1)
{
    if ((int)call->arg[0] & ~EPOLL_CLOEXEC)
        return -EINVAL;
    return descriptor_add(description_new(sizeof(struct epoll), &ops, ABI_FILE_MONITOR, O_RDWR),
                          (int)call->arg[0]);
}

static bool leads_to(const struct description *from, const struct epoll *set, int depth)
{
    if (!from || from->ops != &ops)
        return false;
    const struct epoll *const inner = (const struct epoll *)from;
    bool found = inner == set || depth == MOST_DEPTH;
    for (size_t i = 0; i < inner->count && !found; i++)
        found = leads_to(target_of(&inner->entries[i]), set, depth + 1);
    return found;
}

static int add_entry(struct epoll *set, const struct entry *entry)
{
    if (leads_to(target_of(entry), set, 1))
        return -ELOOP;
    struct entry *const entries = set->count < ABI_DESCRIPTORS
                                      ? reallocarray(set->entries, set->count + 1, sizeof *entry)
                                      : NULL;
    if (!entries)
        return -ENOSPC;
    set->entries = entries;
    entries[set->count++] = *entry;
    return 0;
}

LINUX_CALL(epoll_ctl)
{
    const int operation = (int)call->arg[1];
    const struct description *const target = descriptor_get(call->arg[2]);
    struct epoll *set;
    struct entry entry = {.fd = (uint32_t)call->arg[2]};
    if (operation != EPOLL_CTL_DEL && call_read(call->arg[3], &entry.event, sizeof entry.event) < 0)
        return -EFAULT;
    const int status = target ? find_set(call->arg[0], &set) : -EBADF;
    if (status != 0)
        return status;
    if (!target->ops->poll && target->file.kind != ABI_FILE_STREAM)
        return -EPERM;
    if (target == &set->description || operation < EPOLL_CTL_ADD || operation > EPOLL_CTL_MOD)
        return -EINVAL;

    entry.serial = target->serial;
    size_t at = 0;
    while (at < set->count &&
           (set->entries[at].fd != entry.fd || set->entries[at].serial != entry.serial))
        at++;
    if ((at < set->count) == (operation == EPOLL_CTL_ADD))
        return at < set->count ? -EEXIST : -ENOENT;
    set->edits++;
    KERNEL(ABI_WAKE, bit_of(set));
    if (operation == EPOLL_CTL_ADD)
        return add_entry(set, &entry);
    set->entries[at] = operation == EPOLL_CTL_MOD ? entry : set->entries[--set->count];
    return 0;
}

static int64_t report(const struct call *call, struct watch *watch)
{
    struct epoll *set;
    const int most = (int)call->arg[2], status = most > 0 ? find_set(call->arg[0], &set) : -EINVAL;
    if (status != 0)
        return status;
    int ready = 0;
    watch->bits = bit_of(set);
    for (size_t i = 0, first = set->next; i < set->count && ready < most; i++) {
        struct entry *const entry = &set->entries[(first + i) % set->count];
        const struct readiness now = look_at_entry(entry, watch);
        const struct epoll_event event = {now.events, entry->event.data};
        if (!now.events)
            continue;
        if (call_write(call->arg[1] + (size_t)ready * sizeof event, &event, sizeof event) < 0)
            return ready ?: -EFAULT;
        entry->reported = true;
        entry->changes = now.changes;
        if (++ready == most)
            set->next = first + i + 1;
    }
    return ready;
}

LINUX_CALL(epoll_pwait)
{
    return watch_serve(call, report, watch_timeout(call->arg[3]), call->arg[4]);
}

LINUX_CALL(epoll_pwait2)
{
    uint64_t ns = ABI_NEVER;
    return (call->arg[3] ? time_read(call->arg[3], TIMESPEC, &ns) : 0)
               ?: watch_serve(call, report, ns, call->arg[4]);
}

#ifdef __NR_epoll_wait
LINUX_CALL(epoll_create)
{
    return (int)call->arg[0] > 0 ? CALL_AS(call, epoll_create1, 0) : -EINVAL;
}

LINUX_CALL(epoll_wait)
{
    return watch_serve(call, report, watch_timeout(call->arg[3]), 0);
}
#endif

#include "kernel/linux/mmap.h"

#include <linux/mman.h>

#include "kernel/pmu/thread_counters.h"
#include "kernel/syscall.h"

#define ANY_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)
#define LOW_AREA   GIB /* where a mapping with MAP_LOW goes, below twice this */

/* Remembered, since most programs then die in a way that does not name the cause. */
static int64_t out_of_memory(struct task *task, uint64_t size)
{
    task->run.refused_bytes = size;
    task->run.refused_ip =
        task == current_task() ? registers_ip(&current_thread()->context.registers) : 0;
    return refuse(ENOMEM, "out of memory: %lu KiB asked for, %lu KiB free", size / KIB,
                  memory_for_tasks() / KIB);
}

/* Rounds *size up, and tells whether calls may act on that range. */
static bool check_range(const struct space *space, uint64_t start, uint64_t *size)
{
    if (start % PAGE_BYTES || start < USER_START || start > ABI_STACK_TOP ||
        *size > ABI_STACK_TOP - start)
        return false;
    *size = align_up(*size, PAGE_BYTES);
    return !space_splits_page(space, start) && !space_splits_page(space, start + *size);
}

/* What lies in a range. */
struct survey {
    uint64_t bytes;
    uint32_t flags; /* of any of its mappings */
};

static struct survey survey(const struct space *space, uint64_t start, uint64_t size)
{
    struct survey found = {0};
    const struct abi_mapping *mapping = mapping_above(space, start);
    for (; mapping && mapping->start < start + size; mapping = mapping_above(space, mapping->end)) {
        found.bytes += min(start + size, mapping->end) - max(start, mapping->start);
        found.flags |= mapping->flags;
    }
    return found;
}

/*
 * Linux gives a stack only the pages that are touched, and we give it all at once. That work is
 * ours and not the program's, so it is no more counted than for the first thread's stack.
 */
static bool hold_for_stack(uint32_t flags)
{
    if (!(flags & ABI_MAPPING_STACK))
        return false;
    counters_hold();
    interrupts_on();
    return true;
}

static int64_t carry_on(bool held, int64_t result)
{
    if (held)
        counters_carry_on();
    return result;
}

static int64_t map_in_one_piece(uint64_t size, uint64_t page_bytes, uint32_t protection)
{
    struct task *const task = current_task();
    unsigned level = 0;
    while (level < largest_page_level() && level_bytes(level) != page_bytes)
        level++;
    if (level_bytes(level) != page_bytes)
        return refuse(EINVAL, "this CPU has no pages of %lu KiB", page_bytes / KIB);
    if (!size)
        return refuse(EINVAL, "the size is 0");
    if (size > align_down(memory_for_tasks(), page_bytes))
        return out_of_memory(task, size);

    size = align_up(size, page_bytes);
    const uint64_t start = mappings_find_gap(&task->space, MAP_AREA, size, level);
    const uint64_t frame = start ? memory_take_for_task(size, page_bytes) : 0;
    const struct abi_mapping mapping = {start, start + size, .protection = protection};
    if (frame && mapping_add_frames(&task->space, &mapping, frame, level)) {
        space_zero(&task->space, start, start + size);
        return (int64_t)start;
    }
    out_of_memory(task, size);
    return refuse(ENOMEM, "out of memory: no %lu KiB in one piece, of %lu KiB free", size / KIB,
                  memory_for_tasks() / KIB);
}

int64_t map_contiguous(uint64_t size, uint64_t page_bytes)
{
    return map_in_one_piece(size, page_bytes, PROT_READ | PROT_WRITE);
}

static int64_t choose_address(const struct task *task, uint64_t hint, uint64_t size, uint32_t flags)
{
    const bool valid = check_range(&task->space, hint, &size);
    const struct survey there = valid ? survey(&task->space, hint, size) : (struct survey){0};
    if (flags & MAP_FIXED_NOREPLACE && there.bytes)
        return -EEXIST;
    if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE))
        return valid && !(there.flags & ABI_MAPPING_LENT) ? (int64_t)hint : -EINVAL;
    if (valid && !there.bytes)
        return (int64_t)hint;
    const bool low = flags & MAP_LOW;
    const uint64_t end =
        low ? 2 * LOW_AREA : ABI_STACK_TOP - task->spawn.stack_bytes - ABI_STACK_GUARD;
    uint64_t start = mappings_find_gap(&task->space, low ? LOW_AREA : MAP_AREA, size, 0);
    if (!low && (!start || start + size > end))
        start = mappings_find_gap(&task->space, 4 * GIB, size, 0);
    return start && start + size <= end ? (int64_t)start : -ENOMEM;
}

static int64_t map(struct task *task, uint64_t hint, uint64_t size, uint32_t protection,
                   uint32_t flags, uint64_t node, uint64_t offset)
{
    const uint32_t type = flags & MAP_TYPE;
    if (!size || offset % PAGE_BYTES || !type || type > MAP_SHARED_VALIDATE)
        return -EINVAL;
    if (size > USER_END)
        return out_of_memory(task, size);
    if (node && offset + size < offset)
        return -EOVERFLOW;
    size = align_up(size, PAGE_BYTES);
    const int64_t start = choose_address(task, hint, size, flags);
    if (start < 0)
        return start;
    const struct abi_mapping mapping = {
        .start = (uint64_t)start,
        .end = (uint64_t)start + size,
        .node = (struct abi_node *)node,
        .offset = node ? offset : 0,
        .protection = protection & ANY_ACCESS,
        .flags =
            (type != MAP_PRIVATE ? ABI_MAPPING_SHARED : 0) |
            (flags & MAP_STACK ? ABI_MAPPING_STACK : 0) |
            (flags & (MAP_STACK | MAP_NORESERVE) && !(flags & MAP_POPULATE) ? ABI_MAPPING_SPARSE
                                                                            : 0) |
            (flags & MAP_DENYWRITE && node ? ABI_MAPPING_READ_ONLY : 0),
    };
    const bool held = hold_for_stack(mapping.protection ? mapping.flags : 0);
    return carry_on(held, mapping_add(&task->space, &mapping) ? start : out_of_memory(task, size));
}

int64_t linux_mmap(uint64_t hint, uint64_t size, uint32_t protection, uint32_t flags, uint64_t fd,
                   uint64_t offset)
{
    (void)fd;
    if (!(flags & MAP_ANONYMOUS))
        return CALL_ASKS;
    if (flags & MAP_HUGETLB && !(flags & MAP_FIXED))
        return map_in_one_piece(size, BIT((flags >> MAP_HUGE_SHIFT & MAP_HUGE_MASK) ?: 21),
                                protection & ANY_ACCESS);
    return map(current_task(), hint, size, protection, flags, 0, offset);
}

int64_t map_for_job(uint64_t hint, uint64_t size, uint32_t protection, uint32_t flags,
                    uint64_t node, uint64_t offset)
{
    return map(&job, hint, size, protection, flags, flags & MAP_ANONYMOUS ? 0 : node, offset);
}

int64_t linux_munmap(uint64_t start, uint64_t size)
{
    struct space *const space = &current_task()->space;
    if (!size || !check_range(space, start, &size))
        return -EINVAL;
    const uint32_t flags = survey(space, start, size).flags;
    if (flags & ABI_MAPPING_LENT)
        return -EINVAL;
    const bool held = hold_for_stack(flags);
    return carry_on(held, mappings_remove(space, start, start + size) ? 0 : -ENOMEM);
}

int64_t linux_mremap(uint64_t start, uint64_t size, uint64_t new_size, uint32_t flags,
                     uint64_t target)
{
    struct task *const task = current_task();
    struct space *const space = &task->space;
    const bool fixed = flags == (MREMAP_MAYMOVE | MREMAP_FIXED);
    if (!check_range(space, start, &size) || !size || !new_size || new_size > USER_END ||
        (flags > MREMAP_MAYMOVE && !fixed))
        return -EINVAL;
    const struct abi_mapping *const whole = mapping_above(space, start);
    if (!whole || whole->start > start || whole->end < start + size)
        return -EFAULT;
    new_size = align_up(new_size, PAGE_BYTES);
    if (whole->flags & ABI_MAPPING_LENT ||
        (fixed && target < start + size && start < target + new_size))
        return -EINVAL;
    struct abi_mapping moved = mapping_part(whole, start, start + new_size);
    const uint64_t kept = min(size, new_size);
    if (!fixed && new_size <= size)
        return (new_size < size ? linux_munmap(start + kept, size - kept) : 0) ?: (int64_t)start;

    const bool stays =
        !fixed && choose_address(task, start + size, new_size - size, MAP_FIXED_NOREPLACE) > 0;
    if (!stays && !flags)
        return -ENOMEM;
    const int64_t to =
        stays ? (int64_t)start
              : choose_address(task, fixed ? target : 0, new_size, fixed ? MAP_FIXED : 0);
    if (to < 0 || space_splits_page(space, start + kept))
        return to < 0 ? to : -EINVAL;
    moved.start = (uint64_t)to;
    moved.end = moved.start + new_size;
    const struct abi_mapping old = mapping_part(&moved, moved.start, moved.start + kept);
    const struct abi_mapping added = mapping_part(&moved, old.end, moved.end);
    if (added.start < added.end && !mapping_add(space, &added))
        return out_of_memory(task, new_size - size);
    if (!stays && !mapping_move(space, start, size, &old)) {
        mappings_remove(space, moved.start, moved.end);
        return -ENOMEM;
    }
    return to;
}

int64_t linux_brk(uint64_t end)
{
    struct task *const task = current_task();
    const uint64_t old = align_up(task->heap_end, PAGE_BYTES), new = align_up(end, PAGE_BYTES);
    if (end < task->heap_start || end > MAP_AREA)
        return (int64_t)task->heap_end;
    if (new == old || (new < old ? linux_munmap(new, old - new)
                                 : map(task, old, new - old, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_FIXED_NOREPLACE, 0, 0)) >= 0)
        task->heap_end = end;
    return (int64_t)task->heap_end;
}

/* Gives each mapping in the range to `change`, and stops at an error. */
static int64_t change_each(uint64_t start, uint64_t size,
                           int64_t (*change)(struct task *, struct abi_mapping *, uint32_t),
                           uint32_t how)
{
    struct task *const task = current_task();
    if (start % PAGE_BYTES)
        return -EINVAL;
    if (!size)
        return 0;
    if (!check_range(&task->space, start, &size))
        return space_splits_page(&task->space, start % USER_END) ? -EINVAL : -ENOMEM;
    const struct survey there = survey(&task->space, start, size);
    if (there.bytes < size)
        return -ENOMEM;
    const bool held = hold_for_stack(there.flags);
    int64_t status = 0;
    for (uint64_t at = start; at < start + size && status == 0;) {
        const struct abi_mapping *const whole = mapping_above(&task->space, at);
        struct abi_mapping part = mapping_part(whole, at, min(whole->end, start + size));
        status = change(task, &part, how);
        at = part.end;
    }
    return carry_on(held, status);
}

static int64_t protect(struct task *task, struct abi_mapping *part, uint32_t protection)
{
    const struct abi_mapping before = *part;
    if (part->flags & ABI_MAPPING_LENT ||
        (part->flags & ABI_MAPPING_READ_ONLY && part->flags & ABI_MAPPING_SHARED &&
         protection & PROT_WRITE))
        return -EACCES;
    part->protection = protection;
    if (mapping_update(&task->space, part))
        return 0;
    mapping_update(&task->space, &before);
    return out_of_memory(task, part->end - part->start);
}

int64_t linux_mprotect(uint64_t start, uint64_t size, uint32_t protection)
{
    if (protection & ~(uint32_t)(ANY_ACCESS | PROT_SEM | PROT_GROWSDOWN))
        return -EINVAL;
    /* The loader makes the whole stack executable so. */
    const struct abi_mapping *const whole = mapping_above(&current_task()->space, start);
    const uint64_t below =
        protection & PROT_GROWSDOWN && whole && whole->start < start && size <= USER_END
            ? start - whole->start
            : 0;
    return change_each(start - below, size + below, protect, protection & ANY_ACCESS);
}

static int64_t advise(struct task *task, struct abi_mapping *part, uint32_t advice)
{
    const bool shared = part->flags & ABI_MAPPING_SHARED;
    if (advice != MADV_DONTNEED || shared)
        return 0; /* the rest are hints, or are about fork */
    if (part->flags & ABI_MAPPING_LENT)
        return -EINVAL;
    if (!part->node) {
        space_zero(&task->space, part->start, part->end);
        return 0;
    }
    return mapping_add(&task->space, part) ? 0 : -ENOMEM;
}

int64_t linux_madvise(uint64_t start, uint64_t size, uint32_t advice)
{
    if (advice == MADV_REMOVE || (advice > MADV_DONTNEED && advice < MADV_FREE) ||
        advice > MADV_POPULATE_WRITE)
        return -EINVAL;
    return change_each(start, size, advise, advice);
}

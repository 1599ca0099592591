/* A task's memory calls. Pages are there from the start, so no fault lands in a measurement. */
#include <asm/unistd.h>
#include <linux/mman.h>

#include "kernel/cpu.h"
#include "kernel/syscall.h"

#define WRITABLE (MAP_USER | MAP_READ | MAP_WRITE)

static unsigned flags_of(uint64_t protection)
{
    if (!(protection & (PROT_READ | PROT_WRITE | PROT_EXEC)))
        return MAP_USER;
    return MAP_USER | MAP_READ | (protection & PROT_WRITE ? MAP_WRITE : 0) |
           (protection & PROT_EXEC ? MAP_EXECUTE : 0);
}

/* Remembered, since most programs then die in a way that does not name the cause. */
static int64_t out_of_memory(struct task *task, uint64_t size)
{
    task->run.refused_bytes = size;
    task->run.refused_ip = registers_ip(&this_cpu()->current->context.registers);
    return refuse(ENOMEM, "out of memory: %lu KiB asked for, %lu KiB free", size / KIB,
                  memory_free_bytes() / KIB);
}

/* Rounds *size up, and tells whether calls may act on that range. */
static bool check_range(const struct task *task, uint64_t start, uint64_t *size)
{
    if (start % PAGE_BYTES || start < USER_START || start > STACK_TOP || *size > STACK_TOP - start)
        return false;
    *size = align_up(*size, PAGE_BYTES);
    return !space_splits_page(&task->space, start) &&
           !space_splits_page(&task->space, start + *size);
}

static bool is_free(const struct task *task, uint64_t start, uint64_t size)
{
    return ranges_overlap(&task->free_addresses, start, start + size) == size;
}

static bool is_mapped(const struct task *task, uint64_t start, uint64_t size)
{
    return ranges_overlap(&task->free_addresses, start, start + size) == 0;
}

static int64_t unmap(struct task *task, uint64_t start, uint64_t size)
{
    if (!ranges_add(&task->free_addresses, start, start + size))
        return -ENOMEM;
    space_unmap(&task->space, start, start + size);
    return 0;
}

/* Backs addresses that the caller has just taken, or gives them up again. */
static int64_t fill(struct task *task, uint64_t start, uint64_t size, unsigned flags)
{
    if (!(flags & MAP_READ) ||
        (size <= memory_free_bytes() && space_populate(&task->space, start, start + size, flags)))
        return (int64_t)start;
    unmap(task, start, size);
    return out_of_memory(task, size);
}

static bool extend(struct task *task, uint64_t start, uint64_t size, unsigned flags)
{
    return is_free(task, start, size) &&
           ranges_remove(&task->free_addresses, start, start + size) &&
           fill(task, start, size, flags) >= 0;
}

/* Maps frames one page after another, and returns how many bytes it got through. */
static uint64_t map_frames(struct task *task, uint64_t start, uint64_t frame, uint64_t size,
                           unsigned level, unsigned flags)
{
    uint64_t done = 0, step = 1;
    for (; done < size && step; done += step)
        step = space_set(&task->space, start + done, frame + done, level, flags);
    return done;
}

uint64_t memory_lend(struct task *task, uint64_t frame, uint64_t size, unsigned flags)
{
    const uint64_t offset = frame % PAGE_BYTES, span = align_up(offset + size, PAGE_BYTES);
    const uint64_t start = ranges_take(&task->free_addresses, MAP_AREA, span, PAGE_BYTES);
    if (!start)
        return 0;
    if (map_frames(task, start, frame - offset, span, 0, flags | MAP_USER | MAP_BORROWED) == span)
        return start + offset;
    unmap(task, start, span);
    return 0;
}

void memory_recall(struct task *task, uint64_t address, uint64_t size)
{
    space_unmap(&task->space, address, address + size);
    ranges_add(&task->free_addresses, address, address + size);
}

/* Whether the range holds pages that the task may not unmap or move. */
static bool has_borrowed(const struct task *task, uint64_t start, uint64_t size)
{
    unsigned level;
    for (uint64_t at = start; at < start + size; at = next_entry(at, level)) {
        const uint64_t entry = *space_entry(&task->space, at, &level);
        if (entry && entry_flags(entry) & MAP_BORROWED)
            return true;
        thread_checkpoint();
    }
    return false;
}

/* Addresses for large pages. No table of small ones may be left there from earlier. */
static uint64_t take_untouched(struct task *task, uint64_t size, unsigned level)
{
    for (uint64_t lowest = MAP_AREA;;) {
        const uint64_t start = ranges_take(&task->free_addresses, lowest, size, level_bytes(level));
        unsigned found = level;
        for (lowest = start; start && lowest < start + size && found >= level;
             lowest += level_bytes(level))
            space_entry(&task->space, lowest, &found);
        if (found >= level)
            return start;
        ranges_add(&task->free_addresses, start, start + size);
    }
}

int64_t memory_map_contiguous(uint64_t size, uint64_t page_bytes, unsigned flags)
{
    struct task *const task = current_task();
    unsigned level = 0;
    while (level < largest_page_level() && level_bytes(level) != page_bytes)
        level++;
    if (level_bytes(level) != page_bytes)
        return refuse(EINVAL, "this CPU has no pages of %lu KiB", page_bytes / KIB);
    if (!size)
        return refuse(EINVAL, "the size is 0");
    if (size > memory_free_bytes())
        return out_of_memory(task, size);

    size = align_up(size, page_bytes);
    const uint64_t frame = memory_take(size, page_bytes);
    const uint64_t start = frame ? take_untouched(task, size, level) : 0;
    const uint64_t done = start ? map_frames(task, start, frame, size, level, flags) : 0;
    if (done == size) {
        space_zero(&task->space, start, start + size);
        return (int64_t)start;
    }
    if (frame)
        memory_give(frame + done, size - done);
    if (start)
        unmap(task, start, size);
    out_of_memory(task, size);
    return refuse(ENOMEM, "out of memory: no %lu KiB in one piece, of %lu KiB free", size / KIB,
                  memory_free_bytes() / KIB);
}

/* Takes the addresses for an mmap. */
static int64_t place(struct task *task, uint64_t start, uint64_t size, uint64_t flags)
{
    const bool valid = check_range(task, start, &size);
    if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) {
        if (!valid || has_borrowed(task, start, size))
            return -EINVAL;
        if (flags & MAP_FIXED_NOREPLACE && !is_free(task, start, size))
            return -EEXIST;
    } else if (!valid || !is_free(task, start, size)) {
        return (int64_t)ranges_take(&task->free_addresses, MAP_AREA, size, PAGE_BYTES)
                   ?: out_of_memory(task, size);
    }
    if (!ranges_remove(&task->free_addresses, start, start + size))
        return -ENOMEM;
    space_unmap(&task->space, start, start + size);
    return (int64_t)start;
}

static int64_t map(struct task *task, uint64_t hint, uint64_t size, unsigned access, uint64_t flags,
                   uint64_t fd, uint64_t offset)
{
    if (!size || offset % PAGE_BYTES)
        return -EINVAL;
    if (size > USER_END)
        return out_of_memory(task, size);
    if (flags & MAP_HUGETLB && flags & MAP_ANONYMOUS && !(flags & MAP_FIXED))
        return memory_map_contiguous(size, BIT((flags >> MAP_HUGE_SHIFT & MAP_HUGE_MASK) ?: 21),
                                     access);
    /* A file's mapping is a copy, so writes could not reach the file. */
    if (!(flags & MAP_ANONYMOUS) && flags & MAP_SHARED && access & MAP_WRITE)
        return -ENODEV;

    size = align_up(size, PAGE_BYTES);
    int64_t result = place(task, hint, size, flags);
    if (result >= 0)
        result = fill(task, (uint64_t)result, size, flags & MAP_ANONYMOUS ? access : WRITABLE);
    if (result < 0 || flags & MAP_ANONYMOUS)
        return result;

    const uint64_t start = (uint64_t)result;
    const int64_t copied = file_call(__NR_pread64, (const uint64_t[6]){fd, start, size, offset});
    if (copied < 0)
        unmap(task, start, size);
    else
        space_populate(&task->space, start, start + size, access);
    return copied < 0 ? copied : result;
}

static int64_t remap(struct task *task, uint64_t start, uint64_t size, uint64_t new_size,
                     uint64_t flags)
{
    if (!check_range(task, start, &size) || !size || !new_size || new_size > USER_END ||
        flags & ~(uint64_t)MREMAP_MAYMOVE || has_borrowed(task, start, size))
        return -EINVAL;
    if (!is_mapped(task, start, size))
        return -EFAULT;
    new_size = align_up(new_size, PAGE_BYTES);
    if (new_size <= size)
        return space_splits_page(&task->space, start + new_size)
                   ? -EINVAL
                   : unmap(task, start + new_size, size - new_size) ?: (int64_t)start;

    unsigned level;
    const uint64_t last = *space_entry(&task->space, start + size - 1, &level);
    const unsigned access = last ? entry_flags(last) : MAP_USER;
    if (extend(task, start + size, new_size - size, access))
        return (int64_t)start;
    if (!(flags & MREMAP_MAYMOVE))
        return -ENOMEM;
    const uint64_t to = ranges_take(&task->free_addresses, MAP_AREA, new_size, PAGE_BYTES);
    if (to && fill(task, to + size, new_size - size, access) >= 0 &&
        space_move(&task->space, start, to, size)) {
        unmap(task, start, size);
        return (int64_t)to;
    }
    if (to)
        unmap(task, to, new_size);
    return out_of_memory(task, new_size - size);
}

static int64_t set_break(struct task *task, uint64_t end)
{
    if (end < task->heap_start || end > MAP_AREA)
        return (int64_t)task->heap_end;
    const uint64_t old = align_up(task->heap_end, PAGE_BYTES), new = align_up(end, PAGE_BYTES);
    uint64_t surplus = old - new;
    if (new >= old ? extend(task, old, new - old, WRITABLE)
                   : check_range(task, new, &surplus) && !has_borrowed(task, new, surplus) &&
                         unmap(task, new, surplus) == 0)
        task->heap_end = end;
    return (int64_t)task->heap_end;
}

static int64_t change(struct task *task, uint64_t number, uint64_t start, uint64_t size,
                      uint64_t how)
{
    if (!check_range(task, start, &size))
        return -EINVAL;
    if (number == __NR_munmap)
        return !size || has_borrowed(task, start, size) ? -EINVAL : unmap(task, start, size);
    if (!is_mapped(task, start, size))
        return -ENOMEM;
    if (number == __NR_madvise) {
        if (how == MADV_DONTNEED)
            space_zero(&task->space, start, start + size);
        return 0;
    }
    const unsigned flags = flags_of(how);
    if (flags & MAP_READ && size > memory_free_bytes() && !space_peek(&task->space, start, 0))
        return out_of_memory(task, size);
    return space_populate(&task->space, start, start + size, flags) ? 0 : out_of_memory(task, size);
}

int64_t memory_call(uint64_t number, const uint64_t *arg)
{
    struct task *const task = current_task();
    switch (number) {
    case __NR_brk:
        return set_break(task, arg[0]);
    case __NR_mmap:
        return map(task, arg[0], arg[1], flags_of(arg[2]), arg[3], arg[4], arg[5]);
    case __NR_mremap:
        return remap(task, arg[0], arg[1], arg[2], arg[3]);
    case __NR_munmap:
    case __NR_mprotect:
    case __NR_madvise:
        return change(task, number, arg[0], arg[1], arg[2]);
    case __NR_mlock:
    case __NR_mlockall:
    case __NR_munlock:
    case __NR_munlockall:
        return 0; /* nothing is ever paged out */
    default:
        return -ENOSYS;
    }
}

#include "kernel/syscall.h"

/* Most arguments lie within a page that is there, and need no loop. */
static ALWAYS_INLINE void *in_one_page(uint64_t address, uint64_t size, unsigned needed)
{
    return size <= PAGE_BYTES - address % PAGE_BYTES
               ? space_peek(&current_task()->space, address, needed)
               : NULL;
}

bool copy_in(void *to, uint64_t from, uint64_t size)
{
    const void *const source = in_one_page(from, size, MAP_READ);
    if (source)
        memcpy(to, source, size);
    return source || space_copy(NULL, (uint64_t)to, &current_task()->space, from, size);
}

int64_t put(uint64_t to, const void *from, uint64_t size)
{
    void *const target = in_one_page(to, size, MAP_WRITE);
    if (target)
        memcpy(target, from, size);
    return target || space_copy(&current_task()->space, to, NULL, (uint64_t)from, size)
               ? 0
               : bad_address();
}

int64_t refuse(int error, const char *pattern, ...)
{
    struct thread *const thread = current_thread(); /* there is none in the boot's trial */
    va_list args;
    va_start(args, pattern);
    if (thread)
        format_list(thread->why, sizeof thread->why, pattern, args);
    va_end(args);
    return -error;
}

int64_t bad_address(void)
{
    return refuse(EFAULT, "a pointer leads outside the task's memory");
}

#include "user/monitor/linux/threads.h"

#include "user/monitor/linux/kernel.h"

bool thread_next(struct abi_thread *thread)
{
    return KERNEL(ABI_THREAD_GET, thread->id + 1, (uintptr_t)thread) >= 0;
}

bool thread_get(uint64_t id, struct abi_thread *thread)
{
    thread->id = (uint32_t)id - 1;
    return thread_next(thread) && thread->id == (uint32_t)id;
}

int64_t thread_set(const struct abi_thread *thread)
{
    return KERNEL(ABI_THREAD_SET, (uintptr_t)thread);
}

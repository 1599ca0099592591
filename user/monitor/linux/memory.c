/* Linux's calls about paging, of which there is none. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/kernel.h"

static int64_t check_mapped(struct call *call)
{
    const uint64_t end = call->arg[0] + call->arg[1];
    struct abi_mapping mapping;
    for (uint64_t at = call->arg[0]; at < end; at = mapping.end)
        if (KERNEL(ABI_MAPPING, at, (uintptr_t)&mapping) < 0 || mapping.start > at)
            return -ENOMEM;
    return end < call->arg[0] ? -ENOMEM : 0;
}

LINUX_UPCALL(__NR_mlock, check_mapped);
LINUX_UPCALL(__NR_mlock2, check_mapped);
LINUX_UPCALL(__NR_munlock, check_mapped);

LINUX_CALL(mlockall)
{
    const int flags = (int)call->arg[0];
    return flags & (MCL_CURRENT | MCL_FUTURE) &&
                   !(flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
               ? 0
               : -EINVAL;
}

LINUX_CALL(munlockall)
{
    return 0;
}

/* A shared mapping has the file's own pages. */
LINUX_CALL(msync)
{
    const int flags = (int)call->arg[2];
    if (call->arg[0] % PAGE_BYTES || flags & ~(MS_ASYNC | MS_SYNC | MS_INVALIDATE) ||
        (flags & MS_ASYNC && flags & MS_SYNC))
        return -EINVAL;
    return check_mapped(call);
}

/* A page is there if it may be used. */
LINUX_CALL(mincore)
{
    int64_t status = call->arg[0] % PAGE_BYTES ? -EINVAL : check_mapped(call);
    const uint64_t pages = howmany(call->arg[1], PAGE_BYTES);
    for (uint64_t done = 0, count; status == 0 && done < pages; done += count) {
        const uint64_t at = call->arg[0] + done * PAGE_BYTES;
        struct abi_mapping mapping = {0};
        char resident[256];
        KERNEL(ABI_MAPPING, at, (uintptr_t)&mapping);
        count = MIN(MIN(pages - done, (mapping.end - at) / PAGE_BYTES), sizeof resident);
        memset(resident, mapping.protection != PROT_NONE, count);
        status = call_write(call->arg[2] + done, resident, count);
    }
    return status;
}

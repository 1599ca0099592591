#include "user/monitor/linux/kernel.h"

#include <errno.h>
#include <unistd.h>

int64_t kernel_call(enum abi_call number, const uint64_t *arg)
{
    const long result = syscall(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
    return result == -1 ? -errno : result;
}

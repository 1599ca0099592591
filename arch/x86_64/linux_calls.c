/* The system calls that only x86-64 has, and that the kernel serves. */
#include <asm/prctl.h>
#include <asm/unistd.h>

#include "kernel/linux/time.h"
#include "kernel/syscall.h"
#include "x86.h"

#define RFLAGS_IOPL 0x3000u /* at 3, which opens the ports to ring 3 */

static int64_t control(uint32_t option, uint64_t address)
{
    const uint32_t msr = option == ARCH_SET_FS || option == ARCH_GET_FS ? MSR_FS_BASE : MSR_GS_BASE;
    switch (option) {
    case ARCH_SET_FS:
    case ARCH_SET_GS:
        if (address >= USER_END)
            return -EPERM;
        msr_write(msr, address);
        return 0;
    case ARCH_GET_FS:
    case ARCH_GET_GS:
        return put(address, &(uint64_t){msr_read(msr)}, sizeof(uint64_t));
    default:
        return CALL_ASKS;
    }
}

static int64_t tell_time(uint64_t address)
{
    const int64_t seconds = (int64_t)(time_of_day_ns() / NS_PER_S);
    return (address ? put(address, &seconds, sizeof seconds) : 0) ?: seconds;
}

int64_t arch_linux_call(uint64_t number, const uint64_t *arg)
{
    if (number == __NR_iopl && current_task() == &monitor) {
        current_thread()->context.registers.r11 |= RFLAGS_IOPL; /* where SYSCALL put the flags */
        return 0;
    }
    if (number == __NR_arch_prctl)
        return control((uint32_t)arg[0], arg[1]);
    return number == __NR_time ? tell_time(arg[0]) : CALL_ASKS;
}

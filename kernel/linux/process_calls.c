/* Linux's calls about the process: identity, limits and signals. */
#include <asm/signal.h>
#include <asm/unistd.h>
#include <linux/prctl.h>
#include <linux/resource.h>
#include <linux/sysinfo.h>
#include <linux/utsname.h>

#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/syscall.h"

#define PROCESS_ID      1 /* its first thread's */
#define SIGNALS         64
#define SIGSET_BYTES    8
#define SIGACTION_BYTES 32

static int64_t get_limit(uint32_t resource, uint64_t address)
{
    const uint64_t value = resource == RLIMIT_STACK    ? current_task()->spawn.stack_bytes
                           : resource == RLIMIT_NOFILE ? MAX_DESCRIPTORS
                                                       : RLIM64_INFINITY;
    return address ? put(address, (const uint64_t[2]){value, value}, 2 * sizeof value) : 0;
}

static int64_t get_system(uint64_t address)
{
    const struct sysinfo info = {
        .uptime = (int64_t)(clock_ticks() / clock_hz),
        .totalram = memory_free_bytes(),
        .freeram = memory_free_bytes(),
        .procs = 1,
        .mem_unit = 1,
    };
    return put(address, &info, sizeof info);
}

static int64_t control(uint32_t option, uint64_t address)
{
    struct thread *const thread = this_cpu()->current;
    char name[sizeof thread->name.text] = {0};
    if (option == PR_GET_NAME)
        return put(address, thread->name.text, sizeof name);
    if (option != PR_SET_NAME)
        return -EINVAL;
    for (size_t i = 0; i < sizeof name - 1 && (!i || name[i - 1]); i++)
        if (!copy_in(&name[i], address + i, 1))
            return -EFAULT;
    counters_hold();
    memcpy(thread->name.text, name, sizeof name);
    counters_carry_on();
    return 0;
}

/* No handler ever runs: a signal either ends the task, or is one that Linux ignores. */
static int64_t send_signal(uint32_t signal)
{
    if (signal > SIGNALS)
        return -EINVAL;
    if (!signal || signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH)
        return 0;
    if (current_task() == &monitor)
        panic("the monitor raised signal %u", signal);
    job_end(ABI_SIGNALLED, signal, registers_ip(&this_cpu()->current->context.registers));
    return 0;
}

static int64_t put_zeros(uint64_t address, uint64_t size)
{
    return address && put_filler(address, size, false) != (int64_t)size ? -EFAULT : 0;
}

int64_t process_call(uint64_t number, const uint64_t *arg)
{
    /* libc refuses to start on a release that it finds too old. */
    static const struct new_utsname names = {"baremeter", "baremeter", "6.1.0", "", ARCH_NAME, ""};
    switch (number) {
    case __NR_getpid:
        return PROCESS_ID;
    case __NR_getppid:
    case __NR_getuid:
    case __NR_geteuid:
    case __NR_getgid:
    case __NR_getegid:
    case __NR_umask:
    case __NR_sigaltstack:
        return 0;
    case __NR_setuid:
    case __NR_setgid:
        return (uint32_t)arg[0] ? -EINVAL : 0;
    case __NR_uname:
        return put(arg[0], &names, sizeof names);
    case __NR_sysinfo:
        return get_system(arg[0]);
    case __NR_getrandom:
        return put_filler(arg[0], arg[1], true);
    case __NR_prlimit64:
        return arg[2] ? -EPERM : get_limit((uint32_t)arg[1], arg[3]);
    case __NR_prctl:
        return control((uint32_t)arg[0], arg[1]);
    case __NR_rt_sigaction:
        return put_zeros(arg[2], SIGACTION_BYTES);
    case __NR_rt_sigprocmask:
        return put_zeros(arg[2], SIGSET_BYTES);
    case __NR_kill:
        return (uint32_t)arg[0] > PROCESS_ID ? -ESRCH : send_signal((uint32_t)arg[1]);
    case __NR_tkill:
        return send_signal((uint32_t)arg[1]);
    case __NR_tgkill:
        return send_signal((uint32_t)arg[2]);
    default:
        return -ENOSYS;
    }
}

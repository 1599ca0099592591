/* Who the process is, what it runs on, and its limits. It is alone, and stays the same user. */
#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/clocks.h"
#include "user/monitor/linux/descriptors.h"
#include "user/monitor/linux/made_up.h"
#include "user/monitor/linux/process.h"

#define UNCHANGED UINT32_MAX

static int64_t get_user(struct call *call)
{
    (void)call;
    return tree.user;
}

static int64_t get_group(struct call *call)
{
    (void)call;
    return tree.groups[0];
}

LINUX_UPCALL(__NR_getuid, get_user);
LINUX_UPCALL(__NR_geteuid, get_user);
LINUX_UPCALL(__NR_getgid, get_group);
LINUX_UPCALL(__NR_getegid, get_group);

static int64_t get_three(struct call *call)
{
    const uint32_t id = call->number == __NR_getresuid ? tree.user : tree.groups[0];
    return call_write(call->arg[0], &id, sizeof id)
               ?: call_write(call->arg[1], &id, sizeof id) ?: call_write(call->arg[2], &id, sizeof id);
}

LINUX_UPCALL(__NR_getresuid, get_three);
LINUX_UPCALL(__NR_getresgid, get_three);

static int64_t set_ids(struct call *call)
{
    const uint64_t number = call->number;
    const bool user = number == __NR_setuid || number == __NR_setreuid || number == __NR_setresuid;
    const size_t count = number == __NR_setuid || number == __NR_setgid       ? 1
                         : number == __NR_setreuid || number == __NR_setregid ? 2
                                                                              : 3;
    for (size_t i = 0; i < count; i++) {
        const uint32_t id = (uint32_t)call->arg[i];
        if (id != (user ? tree.user : tree.groups[0]) && (id != UNCHANGED || count == 1))
            return -EPERM;
    }
    return 0;
}

LINUX_UPCALL(__NR_setuid, set_ids);
LINUX_UPCALL(__NR_setgid, set_ids);
LINUX_UPCALL(__NR_setreuid, set_ids);
LINUX_UPCALL(__NR_setregid, set_ids);
LINUX_UPCALL(__NR_setresuid, set_ids);
LINUX_UPCALL(__NR_setresgid, set_ids);

LINUX_CALL(getgroups)
{
    const int room = (int)call->arg[0], count = (int)tree.group_count - 1;
    if (room && room < count)
        return -EINVAL;
    return (room ? call_write(call->arg[1], tree.groups + 1, (size_t)count * sizeof *tree.groups)
                 : 0)
               ?: count;
}

static bool is_ours(uint64_t id)
{
    return !(uint32_t)id || (uint32_t)id == ABI_PROCESS_ID;
}

/* It leads its own group and session. */
static int64_t get_leader(struct call *call)
{
    return is_ours(call->arg[0]) ? ABI_PROCESS_ID : -ESRCH;
}

LINUX_UPCALL(__NR_getpgid, get_leader);
LINUX_UPCALL(__NR_getsid, get_leader);

/* Root passes every check of a file's rights, and has no other privilege. */
LINUX_CALL(capget)
{
    struct __user_cap_header_struct header;
    const uint32_t mask = tree.user ? 0 : 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER;
    const struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{mask, mask, 0}};
    if (call_read(call->arg[0], &header, sizeof header) < 0)
        return -EFAULT;
    if (header.version != _LINUX_CAPABILITY_VERSION_3) {
        header.version = _LINUX_CAPABILITY_VERSION_3;
        return call_write(call->arg[0], &header, sizeof header) ?: call->arg[1] ? -EINVAL : 0;
    }
    if (!is_ours((uint32_t)header.pid))
        return -ESRCH;
    return call->arg[1] ? call_write(call->arg[1], sets, sizeof sets) : 0;
}

LINUX_CALL(umask)
{
    const uint32_t old = tree.umask;
    tree.umask = call->arg[0] & 0777;
    return old;
}

LINUX_CALL(personality)
{
    const uint32_t wanted = (uint32_t)call->arg[0];
    return wanted == UNCHANGED || wanted == ADDR_NO_RANDOMIZE ? ADDR_NO_RANDOMIZE : -EINVAL;
}

/* Programs choose their ways by the system's name, and libc refuses a release that is too old. */
LINUX_CALL(uname)
{
    struct utsname names = {"Linux", "baremeter", MADE_UP_RELEASE, "baremeter " BAREMETER_VERSION,
                            "",      "(none)"};
    snprintf(names.machine, sizeof names.machine, "%s", monitor.arch);
    return call_write(call->arg[0], &names, sizeof names);
}

LINUX_CALL(sysinfo)
{
    const struct sysinfo info = {
        .uptime = (long)(call->now_ns / NS_PER_S),
        .totalram = monitor.machine.memory_bytes,
        .freeram = made_up_free_bytes(),
        .procs = 1,
        .mem_unit = 1,
    };
    return call_write(call->arg[0], &info, sizeof info);
}

static struct rlimit limit_of(uint32_t resource)
{
    switch (resource) {
    case RLIMIT_STACK:
        return (struct rlimit){process.spawn.stack_bytes, process.spawn.stack_bytes};
    case RLIMIT_NOFILE:
        return (struct rlimit){descriptors_limit, ABI_DESCRIPTORS};
    case RLIMIT_CORE:
        return (struct rlimit){0, 0};
    default:
        return (struct rlimit){RLIM_INFINITY, RLIM_INFINITY};
    }
}

/* A limit that nothing would enforce is refused. */
static int set_limit(uint32_t resource, uint64_t address)
{
    const struct rlimit old = limit_of(resource);
    struct rlimit new;
    if (call_read(address, &new, sizeof new) < 0)
        return -EFAULT;
    if (new.rlim_cur > new.rlim_max)
        return -EINVAL;
    if (new.rlim_max != old.rlim_max || (new.rlim_cur != old.rlim_cur &&resource != RLIMIT_NOFILE))
        return -EPERM;
    if (resource == RLIMIT_NOFILE)
        descriptors_limit = (uint32_t) new.rlim_cur;
    return 0;
}

LINUX_CALL(prlimit64)
{
    const uint32_t resource = (uint32_t)call->arg[1];
    const struct rlimit old = limit_of(resource);
    if (!is_ours(call->arg[0]))
        return -ESRCH;
    if (resource >= RLIMIT_NLIMITS)
        return -EINVAL;
    return (call->arg[2] ? set_limit(resource, call->arg[2]) : 0)
               ?: call->arg[3] ? call_write(call->arg[3], &old, sizeof old)
                               : 0;
}

LINUX_CALL(getrlimit)
{
    return call->arg[1] ? CALL_AS(call, prlimit64, 0, call->arg[0], 0, call->arg[1]) : -EFAULT;
}

LINUX_CALL(setrlimit)
{
    return call->arg[1] ? CALL_AS(call, prlimit64, 0, call->arg[0], call->arg[1]) : -EFAULT;
}

/* signalfd. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>

#include "user/monitor/linux/descriptors.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/signals.h"

struct signal_file {
    struct description description;
    uint64_t set;
};

static struct readiness poll_signals(struct description *description)
{
    const uint64_t set = ((struct signal_file *)description)->set;
    return (struct readiness){
        .events = signals_pending(process.run->call.thread) & set ? POLLIN : 0,
        .changes = signals_sent,
        .bits = SIGNALS_WAKE_BIT,
        .due_ns = ABI_NEVER,
    };
}

static struct signalfd_siginfo record_of(const siginfo_t *info)
{
    const bool timer = info->si_code == SI_TIMER;
    return (struct signalfd_siginfo){
        .ssi_signo = (uint32_t)info->si_signo,
        .ssi_code = info->si_code,
        .ssi_pid = timer ? 0 : (uint32_t)info->si_pid,
        .ssi_uid = timer ? 0 : info->si_uid,
        .ssi_tid = timer ? (uint32_t)info->si_timerid : 0,
        .ssi_overrun = timer ? (uint32_t)info->si_overrun : 0,
        .ssi_int = info->si_int,
        .ssi_ptr = (uintptr_t)info->si_ptr,
    };
}

static int64_t read_signals(struct description *description, struct call *call, uint64_t address,
                            uint64_t size)
{
    struct signalfd_siginfo record;
    uint64_t done = 0;
    if (size < sizeof record)
        return -EINVAL;
    for (siginfo_t info; done + sizeof record <= size &&
                         signal_take(call->thread, ((struct signal_file *)description)->set, &info);
         done += sizeof record) {
        record = record_of(&info);
        if (call_write(address + done, &record, sizeof record) < 0)
            return -EFAULT;
    }
    return done ? (int64_t)done : description_block(description, call);
}

LINUX_CALL(signalfd4)
{
    static const struct description_ops ops = {
        .mode = 0600, .read = read_signals, .poll = poll_signals};
    const int fd = (int)call->arg[0], flags = (int)call->arg[3];
    uint64_t set;
    if (call->arg[2] != sizeof set || flags & ~(SFD_CLOEXEC | SFD_NONBLOCK))
        return -EINVAL;
    if (call_read(call->arg[1], &set, sizeof set) < 0)
        return -EFAULT;
    struct description *const description =
        fd == -1 ? description_new(sizeof(struct signal_file), &ops, ABI_FILE_MONITOR,
                                   (uint32_t)flags | O_RDWR)
                 : descriptor_get(call->arg[0]);
    if (!description || description->ops != &ops)
        return description ? -EINVAL : -EBADF;
    ((struct signal_file *)description)->set = set & ~UNBLOCKABLE;
    return fd == -1 ? descriptor_add(description, flags & SFD_CLOEXEC) : fd;
}

/* What a task cannot do, since there is no operating system. Each call fails as Linux's might. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "user/monitor/linux/opened.h"

static int64_t refuse_process(struct call *call)
{
    call_warn("tried to fork (%s), and a task is one process: measure the program that it would "
              "start, use threads, or take --target linux",
              call_name(call->number));
    return -ENOSYS;
}

LINUX_UPCALL(__NR_clone, refuse_process);
#ifdef __NR_fork
LINUX_UPCALL(__NR_fork, refuse_process);
LINUX_UPCALL(__NR_vfork, refuse_process);
#endif

static int64_t refuse_program(struct call *call)
{
    struct inode *program;
    const int status = call->number == __NR_execveat
                           ? opened_find(call->arg[0], call->arg[1], call->arg[4], &program)
                           : opened_find((uint64_t)AT_FDCWD, call->arg[0], 0, &program);
    if (status != 0)
        return status;
    char *path = opened_path(program);
    call_warn("tried to exec %.300s, and a task is one program: give that one as PROGRAM, with "
              "--env for its variables, or take --target linux",
              path);
    free(path);
    return -ENOSYS;
}

LINUX_UPCALL(__NR_execve, refuse_program);
LINUX_UPCALL(__NR_execveat, refuse_program);

/* libc tries local sockets unasked, for its name cache and its log, and does well without. */
LINUX_CALL(socket)
{
    if ((int)call->arg[0] != AF_UNIX)
        call_warn("asked for a socket, and a task has no network: give it its input as a file, or "
                  "take --target linux");
    return -EAFNOSUPPORT;
}

/* Linux gives these answers too, on some systems, so programs expect them. */
#define FAILS(name, error)                                                                         \
    static int64_t fail_##name(struct call *call)                                                  \
    {                                                                                              \
        (void)call;                                                                                \
        return -(error);                                                                           \
    }                                                                                              \
    LINUX_UPCALL(__NR_##name, fail_##name)

FAILS(wait4, ECHILD);
FAILS(waitid, ECHILD);
FAILS(setsid, EPERM);
FAILS(setpgid, EPERM);
FAILS(setgroups, EPERM);
FAILS(splice, EINVAL);
FAILS(openat2, ENOSYS);
FAILS(io_uring_setup, ENOSYS);
FAILS(get_mempolicy, ENOSYS);
FAILS(set_mempolicy, ENOSYS);
FAILS(mbind, ENOSYS);
FAILS(pkey_alloc, ENOSPC);
FAILS(getxattr, EOPNOTSUPP);
FAILS(lgetxattr, EOPNOTSUPP);
FAILS(fgetxattr, EOPNOTSUPP);
FAILS(setxattr, EOPNOTSUPP);
FAILS(lsetxattr, EOPNOTSUPP);
FAILS(fsetxattr, EOPNOTSUPP);
FAILS(listxattr, EOPNOTSUPP);
FAILS(llistxattr, EOPNOTSUPP);
FAILS(flistxattr, EOPNOTSUPP);
FAILS(removexattr, EOPNOTSUPP);
FAILS(lremovexattr, EOPNOTSUPP);
FAILS(fremovexattr, EOPNOTSUPP);

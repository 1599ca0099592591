/* The calls on paths that Linux keeps only where it has always had them, by their newer forms. */
#include <fcntl.h>

#include "user/monitor/linux/calls.h"

#ifdef __NR_open

#define HERE   ((uint64_t)AT_FDCWD)
#define ARG(n) call->arg[n]

#define OLDER(old, ...)                                                                            \
    static int64_t older_##old(struct call *call)                                                  \
    {                                                                                              \
        return CALL_AS(call, __VA_ARGS__);                                                         \
    }                                                                                              \
    LINUX_UPCALL(__NR_##old, older_##old)

OLDER(open, openat, HERE, ARG(0), ARG(1), ARG(2));
OLDER(creat, openat, HERE, ARG(0), O_WRONLY | O_CREAT | O_TRUNC, ARG(1));
OLDER(stat, newfstatat, HERE, ARG(0), ARG(1));
OLDER(lstat, newfstatat, HERE, ARG(0), ARG(1), AT_SYMLINK_NOFOLLOW);
OLDER(access, faccessat2, HERE, ARG(0), ARG(1));
OLDER(readlink, readlinkat, HERE, ARG(0), ARG(1), ARG(2));
OLDER(mkdir, mkdirat, HERE, ARG(0), ARG(1));
OLDER(mknod, mknodat, HERE, ARG(0), ARG(1));
OLDER(rmdir, unlinkat, HERE, ARG(0), AT_REMOVEDIR);
OLDER(unlink, unlinkat, HERE, ARG(0));
OLDER(rename, renameat2, HERE, ARG(0), HERE, ARG(1));
OLDER(link, linkat, HERE, ARG(0), HERE, ARG(1));
OLDER(symlink, symlinkat, ARG(0), HERE, ARG(1));
OLDER(chmod, fchmodat, HERE, ARG(0), ARG(1));
OLDER(chown, fchownat, HERE, ARG(0), ARG(1), ARG(2));
OLDER(lchown, fchownat, HERE, ARG(0), ARG(1), ARG(2), AT_SYMLINK_NOFOLLOW);
OLDER(getpgrp, getpgid, 0);

#endif

/* The corners of calls on descriptors and timers, with "typed" piped in. Its output is compared
 * with Linux's.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "show.h"

#define PAGE 4096L

static char text[PAGE];
static int ends[2];

static int unread(int fd)
{
    int count;
    return ioctl(fd, FIONREAD, &count) ?: count;
}

/* As an event loop reads it. */
static void standard_input(void)
{
    const int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    SHOW(epoll_ctl(set, EPOLL_CTL_ADD, 0, &event));
    SHOW(epoll_wait(set, &event, 1, 10000));
    SHOW(unread(0));
    SHOW(pread(0, text, 2, 0));
    SHOW(preadv2(0, &(struct iovec){text, 2}, 1, -1, 0));
    SHOW(read(0, text, sizeof text));
    SHOW(read(0, text, sizeof text) + unread(0));
}

static long number_in(int fd)
{
    memset(text, 0, sizeof text);
    return pread(fd, text, sizeof text - 1, 0) < 0 ? -1 : strtol(text, NULL, 10);
}

static void made_up_files(void)
{
    const int fd = open("/proc/self/statm", O_RDONLY);
    const long before = number_in(fd);
    char *reserved = mmap(NULL, 100 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    SHOW(number_in(fd) - before);
    SHOW(lseek(fd, 0, SEEK_CUR));
    SHOW(readv(fd, (struct iovec[]){{text, 1}, {text, 0}, {text, 2}}, 3) + lseek(fd, 0, SEEK_CUR));
    SHOW(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0));
    SHOW(copy_file_range(fd, NULL, memfd_create("", 0), NULL, 9, 0) == 0);
    SHOW(write(open("/proc/version", O_WRONLY), "x", 1) > 0);
    SHOW(chmod("/proc/self/statm", 0777));

    int cpus = 0;
    FILE *times = fopen("/proc/stat", "r");
    while (times && fgets(text, sizeof text, times))
        cpus += !strncmp(text, "cpu", 3);
    SHOW(cpus - get_nprocs());

    unsigned char resident[2];
    mprotect(reserved, PAGE, PROT_READ | PROT_WRITE);
    *reserved = 1;
    SHOW(mincore(reserved, 2 * PAGE, resident) ?: 10 * resident[0] + resident[1]);
    SHOW(mlockall(MCL_ONFAULT));
}

static long inode_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) ?: (long)status.st_ino;
}

static void identities(void)
{
    struct stat status;
    SHOW(pipe(ends) ?: inode_of(ends[0]) == inode_of(ends[1]));
    SHOW(inode_of(dup(1)) == inode_of(1));
    SHOW(stat("/dev/stdout", &status) ?: (long)status.st_ino == inode_of(1));
    const long old = inode_of(ends[0]);
    SHOW(close(ends[0]) + close(ends[1]) + pipe(ends) ?: inode_of(ends[0]) == old);
    snprintf(text, sizeof text, "/dev/fd/%d", eventfd(0, 0));
    SHOW(open(text, O_RDWR) >= 0);
}

static void answer(int number)
{
    (void)number;
    send(ends[1], "x", 1, 0);
}

static void *drain(void *unused)
{
    long sum = 0;
    for (long got; (got = read(ends[0], text, sizeof text)) > 0;)
        while (got)
            sum += text[--got];
    SHOW(sum);
    return unused;
}

static void long_send(void)
{
    static char ones[1000000];
    memset(ones, 1, sizeof ones);
    pthread_t reader;
    pthread_create(&reader, NULL, drain, NULL);
    SHOW(write(ends[1], ones, 7) + write(ends[1], ones, sizeof ones) +
         write(ends[1], ones, 300000));
    const struct iovec pieces[] = {{ones, 200000}, {NULL, 0}, {(char[]){9}, 1}, {ones, 400000}};
    SHOW(writev(ends[1], pieces, 4) + writev(ends[1], pieces, 4));
    close(ends[1]);
    pthread_join(reader, NULL);
}

static void sockets(void)
{
    SHOW(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    SHOW(writev(ends[1], (struct iovec[]){{text, 3}, {text, 4}}, 2));
    SHOW(unread(ends[0]));
    SHOW(pwrite(ends[1], text, 1, 0));
    SHOW(read(ends[0], text, sizeof text));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = answer, .sa_flags = SA_RESTART}, NULL);
    ualarm(2000, 0);
    SHOW(recv(ends[0], text, 1, 0));
    snprintf(text, sizeof text, "/dev/fd/%d", ends[0]);
    printf("%.*s\n", (int)readlink(text, text + 100, 7), text + 100);
}

static void timers(void)
{
    struct itimerval off = {.it_interval.tv_sec = 5};
    SHOW(setitimer(ITIMER_REAL, &off, NULL) ?: getitimer(ITIMER_REAL, &off) ?: off.it_interval.tv_sec);

    /* The count is that of the signal that was taken, though another is pending by then. */
    timer_t timer;
    siginfo_t info;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGALRM);
    sigprocmask(SIG_BLOCK, &only, NULL);
    timer_create(CLOCK_MONOTONIC, NULL, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL);
    usleep(20000);
    sigwaitinfo(&only, &info);
    usleep(3000);
    SHOW(info.si_overrun >= 15 && timer_getoverrun(timer) == info.si_overrun);
}

static void refusals(void)
{
    const int fd = open("file", O_RDWR | O_CREAT | O_TRUNC, 0600);
    SHOW(write(fd, "0123456789", 10));
    SHOW(copy_file_range(fd, &(off_t){0}, fd, &(off_t){3}, 5, 0));
    SHOW(copy_file_range(fd, &(off_t){0}, open("file", O_WRONLY | O_APPEND), NULL, 5, 0));
    SHOW(posix_fadvise(fd, 0, 0, 99));
    SHOW(sync_file_range(fd, 0, 0, 99));
    SHOW(readahead(open("file", O_WRONLY), 0, 1));
    SHOW(syncfs(1));
    SHOW(readlink("", text, 1));
    SHOW(timerfd_settime(timerfd_create(CLOCK_MONOTONIC, 0), 4, &(struct itimerspec){0}, NULL));
    struct pollfd entry = {open("file", O_PATH), POLLIN, 0};
    SHOW(poll(&entry, 1, 0) ? entry.revents : 0);

    SHOW(getpriority(PRIO_PROCESS, 1 << 30));
    SHOW(setpriority(PRIO_PGRP, 1 << 30, 0));
    SHOW(getpriority(PRIO_PROCESS, (id_t)getpid()) - getpriority(PRIO_PROCESS, 0));

    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 3;
    SHOW(setrlimit(RLIMIT_NOFILE, &limit) ?: creat("file", 0600));
    SHOW(lseek(fd, 0, SEEK_END));
}

int main(void)
{
    standard_input();
    made_up_files();
    identities();
    sockets();
    long_send();
    timers();
    refusals();
    return 0;
}

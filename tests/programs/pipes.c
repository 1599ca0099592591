/* Pipes, events and the ways to wait for them. Its output is compared with Linux's. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <unistd.h>

#include "show.h"

#define LONG_BYTES 300000 /* several times what a pipe holds */

static unsigned char bytes[LONG_BYTES];
static int ends[2];

static int polled(int fd, int timeout)
{
    struct pollfd entry = {fd, POLLIN | POLLOUT, 0};
    return poll(&entry, 1, timeout) < 0 ? -1 : entry.revents;
}

static void limits(void)
{
    int held;
    SHOW(pipe2(ends, O_NONBLOCK | O_CLOEXEC) + fcntl(ends[0], F_GETFD));
    SHOW(read(ends[0], bytes, 1));
    SHOW(write(ends[0], bytes, 1));
    SHOW(lseek(ends[0], 0, SEEK_SET));
    SHOW(polled(ends[0], 1) + 100 * polled(ends[1], 0) + 10000 * polled(900, 0));
    SHOW(write(ends[1], bytes, LONG_BYTES));
    SHOW(write(ends[1], bytes, 1));
    SHOW(polled(ends[0], 0) + 100 * polled(ends[1], 0));
    SHOW(ioctl(ends[0], FIONREAD, &held) + held);
    SHOW(fcntl(ends[1], F_SETPIPE_SZ, 4096));
    SHOW(fcntl(ends[1], F_SETPIPE_SZ, 100000));
    const int copy = dup(ends[1]);
    SHOW(close(ends[1]) + polled(ends[0], 0));
    SHOW(close(copy) + polled(ends[0], 0));
    SHOW(preadv2(ends[0], &(struct iovec){bytes, 10}, 1, -1, 0));
    SHOW(read(ends[0], bytes, LONG_BYTES));
    SHOW(read(ends[0], bytes, 1) + close(ends[0]));

    signal(SIGPIPE, SIG_IGN);
    SHOW(pipe(ends) + close(ends[0]) + polled(ends[1], 0));
    SHOW(write(ends[1], bytes, 1));
}

static void *write_long(void *unused)
{
    const struct iovec halves[] = {{bytes, LONG_BYTES / 2},
                                   {bytes + LONG_BYTES / 2, LONG_BYTES / 2}};
    for (size_t i = 0; i < LONG_BYTES; i++)
        bytes[i] = (unsigned char)(i % 251);
    usleep(2000);
    if (writev(ends[1], halves, 2) == LONG_BYTES)
        close(ends[1]);
    return unused;
}

static void stream(void)
{
    pthread_t writer;
    unsigned char piece[7001];
    long total = 0, wrong = 0;
    fd_set set;
    SHOW(pipe(ends));
    FD_ZERO(&set);
    FD_SET(ends[0], &set);
    SHOW(select(ends[0] + 1, &set, NULL, NULL, &(struct timeval){0, 1000}) +
         FD_ISSET(ends[0], &set));
    FD_SET(ends[0], &set);
    pthread_create(&writer, NULL, write_long, NULL);
    SHOW(select(ends[0] + 1, &set, NULL, NULL, NULL) + FD_ISSET(ends[0], &set));
    for (long got; (got = read(ends[0], piece, sizeof piece)) > 0; total += got)
        for (long i = 0; i < got; i++)
            wrong += piece[i] != (total + i) % 251;
    SHOW(total + wrong + pthread_join(writer, NULL));
}

static long taken(int fd)
{
    eventfd_t value;
    return eventfd_read(fd, &value) < 0 ? -1 : (long)value;
}

static void events(void)
{
    const int fd = eventfd(2, EFD_NONBLOCK), single = eventfd(2, EFD_NONBLOCK | EFD_SEMAPHORE);
    SHOW(eventfd_write(fd, 3) + taken(fd));
    SHOW(taken(fd));
    SHOW(read(fd, bytes, 4));
    SHOW(eventfd_write(fd, UINT64_MAX));
    SHOW(eventfd_write(fd, UINT64_MAX - 1) + polled(fd, 0));
    SHOW(eventfd_write(fd, 1));
    SHOW(taken(single) + taken(single));
    SHOW(taken(single));

    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    SHOW(timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, 2000000}}, NULL));
    SHOW(taken(timer) + polled(timer, 1));
    timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, 2000000}}, NULL);
    SHOW(polled(timer, 100000));
}

static int watch(int set, int operation, int fd, uint32_t wanted)
{
    return epoll_ctl(set, operation, fd, &(struct epoll_event){wanted, {.u32 = 7}});
}

/* The first one's data and events, in decimal places. */
static long waited(int set, int timeout)
{
    struct epoll_event got[4];
    const int count = epoll_wait(set, got, 4, timeout);
    return count <= 0 ? count : 1000 * got->data.u32 + got->events;
}

static void *write_late(void *fd)
{
    usleep(2000);
    eventfd_write(*(int *)fd, 1);
    return NULL;
}

static void sets(void)
{
    const int set = epoll_create1(0), outer = epoll_create1(0);
    int fd = eventfd(1, 0);
    pthread_t writer;
    SHOW(watch(set, EPOLL_CTL_MOD, fd, EPOLLIN));
    SHOW(watch(set, EPOLL_CTL_ADD, memfd_create("plain", 0), EPOLLIN));
    SHOW(watch(set, EPOLL_CTL_ADD, fd, EPOLLIN) + waited(set, 0) + waited(set, 0));
    SHOW(watch(set, EPOLL_CTL_ADD, fd, EPOLLIN));
    SHOW(watch(outer, EPOLL_CTL_ADD, set, EPOLLIN) + waited(outer, 0));
    SHOW(watch(set, EPOLL_CTL_ADD, outer, EPOLLIN));
    SHOW(watch(set, EPOLL_CTL_MOD, fd, EPOLLIN | EPOLLET) + waited(set, 0) + waited(set, 1));
    pthread_create(&writer, NULL, write_late, &fd);
    SHOW(waited(set, -1) + pthread_join(writer, NULL));
    SHOW(watch(set, EPOLL_CTL_MOD, fd, EPOLLIN | EPOLLONESHOT) + waited(set, 0));
    SHOW(eventfd_write(fd, 1) + waited(set, 0));
    const int copy = dup(fd);
    SHOW(watch(set, EPOLL_CTL_MOD, fd, EPOLLIN) + close(fd) + waited(set, 0));
    SHOW(close(copy) + waited(set, 0));
}

int main(void)
{
    limits();
    stream();
    events();
    sets();
    return 0;
}

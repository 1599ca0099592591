/* Calls on open files, from a dynamic program. Linux must print the same lines as our kernel. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "show.h"

#define PAGE     4096L
#define WRITABLE (PROT_READ | PROT_WRITE)

static char text[PAGE];

/* The test gives us "given", which holds ten digits. */
static void shared_mappings(void)
{
    const int fd = open("given", O_RDWR), reader = open("given", O_RDONLY);
    char *shared = mmap(NULL, 3 * PAGE, WRITABLE, MAP_SHARED, fd, 0);
    char *seen = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, reader, 0);
    char *own = mmap(NULL, PAGE, WRITABLE, MAP_PRIVATE, reader, 0);
    own[0] = 'p';
    shared[1] = 's';
    SHOW(pwrite(fd, "w", 1, 2));
    SHOW(ftruncate(fd, 1 << 20));
    shared[2 * PAGE] = 'x';
    SHOW(pread(reader, text, 1, 2 * PAGE));
    printf("%s %s %c %c\n", shared, seen, own[0], text[0]);
    SHOW(mmap(NULL, PAGE, WRITABLE, MAP_SHARED, reader, 0));
    SHOW(mprotect(seen, PAGE, WRITABLE));
    SHOW(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, open(".", O_RDONLY), 0));
}

static void unnamed_files(void)
{
    struct stat status;
    const int memory = memfd_create("notes", 0), copy = open(".", O_RDWR | O_TMPFILE, 0600);
    SHOW(write(memory, "hello, world", 12));
    SHOW(sendfile(copy, memory, &(off_t){7}, 99));
    SHOW(copy_file_range(copy, &(off_t){0}, copy, &(off_t){5}, 5, 0));
    SHOW(fstat(copy, &status) + 100 * (long)status.st_nlink + status.st_size);
    snprintf(text, sizeof text, "/proc/self/fd/%d", copy);
    SHOW(linkat(AT_FDCWD, text, AT_FDCWD, "named", AT_SYMLINK_FOLLOW));
    printf("%.*s\n", (int)read(open("named", O_RDONLY), text, sizeof text), text);
    snprintf(text, sizeof text, "/proc/self/fd/%d", memory);
    printf("%.*s\n", (int)readlink(text, text + 100, 100), text + 100);
    SHOW(posix_fallocate(memory, 0, 100));
    int left;
    SHOW(ioctl(memory, FIONREAD, &left) ?: left);
    SHOW(isatty(memory));

    SHOW(futimens(copy, (struct timespec[]){{1, 0}, {2, 0}}));
    SHOW(stat("named", &status) ?: status.st_mtime);
    SHOW(write(copy, "!", 1));
    SHOW(stat("named", &status) ?: status.st_mtime > 2);
}

static void *await_lock(void *unused)
{
    SHOW(flock(open("named", O_RDONLY), LOCK_SH));
    return unused;
}

static void locks(void)
{
    const int first = open("named", O_RDONLY), second = open("named", O_RDONLY), twin = dup(first);
    SHOW(flock(first, LOCK_EX));
    SHOW(flock(twin, LOCK_EX | LOCK_NB));
    SHOW(flock(second, LOCK_SH | LOCK_NB));
    SHOW(fcntl(second, F_SETLK, &(struct flock){.l_type = F_WRLCK}));
    pthread_t waiter;
    pthread_create(&waiter, NULL, await_lock, NULL);
    usleep(1000);
    puts("closing");
    close(first);
    close(twin);
    pthread_join(waiter, NULL);
}

static void directories(void)
{
    SHOW(mkdir("many", 0777));
    for (int i = 0; i < 2000; i++) {
        snprintf(text, sizeof text, "many/a rather long name, number %d", i);
        close(creat(text, 0666));
    }
    DIR *directory = opendir("many");
    long removed = 0;
    for (const struct dirent *entry; (entry = readdir(directory));)
        removed += entry->d_type == DT_REG && !unlinkat(dirfd(directory), entry->d_name, 0);
    SHOW(removed);
    SHOW(read(open(".", O_RDONLY), text, 1));
    SHOW(chdir("many") ?: rmdir("../many"));
    SHOW(creat("late", 0666));
    SHOW(getcwd(text, sizeof text) ? 0 : -1);
}

static void *answer(void *end)
{
    char word[8];
    SHOW(recv(*(int *)end, word, sizeof word, 0));
    SHOW(write(*(int *)end, word, 2) + close(*(int *)end));
    return NULL;
}

static void socket_pairs(void)
{
    int ends[2];
    SHOW(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    SHOW(recv(ends[0], text, 1, MSG_DONTWAIT));
    SHOW(send(1, "x", 1, 0));
    pthread_t other;
    pthread_create(&other, NULL, answer, &ends[1]);
    usleep(1000);
    send(ends[0], "ping", 4, 0);
    struct pollfd entry = {ends[0], POLLIN, 0};
    poll(&entry, 1, -1);
    pthread_join(other, NULL);
    SHOW(poll(&entry, 1, 0) + 2 * entry.revents);
    SHOW(read(ends[0], text, sizeof text));
    SHOW(read(ends[0], text, sizeof text));
    SHOW(send(ends[0], "x", 1, MSG_NOSIGNAL));
}

static void the_process(const char *program)
{
    double (*cosine)(double) = (double (*)(double))dlsym(dlopen("libm.so.6", RTLD_NOW), "cos");
    SHOW(cosine(0));
    SHOW(strcmp(realpath("/proc/self/exe", text), program));
    pthread_attr_t attributes;
    SHOW(pthread_getattr_np(pthread_self(), &attributes));
    SHOW(getuid() + getegid() + umask(0));
    SHOW(write(open("/dev/full", O_WRONLY), "x", 1));
    fflush(stdout);
    SHOW(write(open("/dev/stdout", O_WRONLY | O_APPEND), "by its path\n", 12));

    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 3;
    SHOW(setrlimit(RLIMIT_NOFILE, &limit));
    SHOW(open("/dev/null", O_RDONLY));
}

int main(int argc, char **argv)
{
    (void)argc;
    const char *program = realpath(argv[0], NULL);
    shared_mappings();
    unnamed_files();
    locks();
    socket_pairs();
    directories();
    the_process(program);
    return 0;
}

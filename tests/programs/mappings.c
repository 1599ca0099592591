/* Mappings of files and of nothing. Its output is compared with Linux's. */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "show.h"

#define PAGE       4096L
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS  (MAP_PRIVATE | MAP_ANONYMOUS)

static sigjmp_buf escape;

static void caught(int signal, siginfo_t *info, void *context)
{
    (void)context;
    siglongjmp(escape, 100 * signal + info->si_code);
}

/* The byte, or less a hundred times the signal and its code. */
static long touch(volatile char *at, int write)
{
    const int fault = sigsetjmp(escape, 1);
    return fault ? -fault : write ? (*at = (char)write) : *at;
}

static void files(void)
{
    const int fd = memfd_create("mapped", 0);
    SHOW(pwrite(fd, "hello", 5, 0) + pwrite(fd, "world", 5, PAGE));
    char *const private = mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
    char *const shared = mmap(NULL, 4 * PAGE, READ_WRITE, MAP_SHARED, fd, 0);
    char byte;
    SHOW(touch(private, 'X'));
    SHOW(mprotect(private, PAGE, READ_WRITE));
    SHOW(touch(private, 'X'));
    SHOW(shared[0]);
    SHOW(madvise(private, 2 * PAGE, MADV_DONTNEED));
    SHOW(private[0] + private[PAGE]);

    shared[1] = 'a';
    SHOW(pread(fd, &byte, 1, 1) == 1 && byte == 'a');
    SHOW(pwrite(fd, "u", 1, 1) == 1 && shared[1] == 'u');
    SHOW(madvise(shared, PAGE, MADV_DONTNEED) + shared[1]);
    SHOW(touch(shared + 3 * PAGE, 0));
    SHOW(ftruncate(fd, 4 * PAGE));
    SHOW(touch(shared + 3 * PAGE, 'z'));
    SHOW(pread(fd, &byte, 1, 3 * PAGE) == 1 && byte == 'z');
    SHOW(msync(shared, 4 * PAGE, MS_SYNC));

    char *second = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, PAGE);
    second = mremap(second, PAGE, 3 * PAGE, MREMAP_MAYMOVE);
    SHOW(second[0] + second[2 * PAGE]);
}

static void ranges(void)
{
    char *const area = mmap(NULL, 8 * PAGE, READ_WRITE, ANONYMOUS, -1, 0);
    unsigned char resident[8];
    memset(area, 1, 8 * PAGE);
    SHOW(munmap(area + 4 * PAGE, PAGE));
    SHOW(touch(area + 4 * PAGE, 0));
    SHOW(madvise(area, 8 * PAGE, MADV_NORMAL));
    SHOW(mincore(area, 8 * PAGE, resident));
    SHOW(mincore(area, 4 * PAGE, resident) + resident[3]);
    SHOW(mmap(area, PAGE, READ_WRITE, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));
    SHOW(mprotect(area + PAGE, PAGE, PROT_NONE));
    SHOW(touch(area + PAGE, 0));
    SHOW(mremap(area, 4 * PAGE, 5 * PAGE, 0));
    SHOW(mprotect(area + PAGE, PAGE, READ_WRITE) + area[PAGE]);
    SHOW(mremap(area, 4 * PAGE, 6 * PAGE, 0));
    SHOW(mremap(area, 4 * PAGE, 5 * PAGE, 0) == area);
    SHOW(area[4 * PAGE]);
    area[0] = 7;
    SHOW(mremap(area, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, area + 6 * PAGE) ==
         area + 6 * PAGE);
    SHOW(area[6 * PAGE] + touch(area, 0));
    SHOW(madvise(area + 6 * PAGE, PAGE, MADV_DONTNEED) + area[6 * PAGE]);
    SHOW(madvise(area + 6 * PAGE, PAGE, 77));
    SHOW(mmap(NULL, PAGE, READ_WRITE, MAP_ANONYMOUS, -1, 0));
#ifdef __x86_64__
    SHOW((uintptr_t)mmap(NULL, PAGE, READ_WRITE, ANONYMOUS | MAP_32BIT, -1, 0) >> 31);
#endif
}

#ifdef __aarch64__
#define IGNORED_TAG ((size_t)0x5a << 56)
#else
#define IGNORED_TAG 0
#endif

/* Far more than the machine has. */
static void sparse(void)
{
    const size_t size = (size_t)64 << 30;
    char *const area = mmap(NULL, size, READ_WRITE, ANONYMOUS | MAP_NORESERVE, -1, 0);
    SHOW(touch(area + size - 1, 5) + touch(area + size / 2, 0));
    SHOW(touch(area + IGNORED_TAG + size / 8, 6) + touch(area + size / 8, 0));
    SHOW(read(open("/dev/zero", O_RDONLY), area + size / 4, 3 * PAGE));
    SHOW(munmap(area, size));
}

int main(void)
{
    const struct sigaction action = {.sa_sigaction = caught, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    files();
    ranges();
    sparse();
    return 0;
}

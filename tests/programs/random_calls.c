/*
 * Makes random system calls, with arguments that are likely to get somewhere, and checks that no
 * kernel address comes back in its memory. Run it only as a task: on Linux it would do harm.
 */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "abi.h"

#define CALLS         50000
#define PAGE          4096
#define SCRATCH       UINT64_C(0x10000000000) /* far from the program, which must survive */
#define SCRATCH_BYTES (16 * PAGE)
#define KEPT_FD       254
#define KERNEL_IMAGE  UINT64_C(0xffffffff80000000)

static uint64_t seed;

static uint64_t draw(uint64_t below)
{
    seed = seed * UINT64_C(6364136223846793005) + 1;
    return (seed >> 24) % below;
}

static uint64_t argument(void)
{
    static const uint64_t edges[] = {UINT64_MAX,
                                     UINT64_MAX - PAGE + 1,
                                     UINT64_C(1) << 63,
                                     UINT64_C(1) << 47,
                                     KERNEL_IMAGE,
                                     UINT64_C(0xffff800000100000),
                                     INT32_MAX,
                                     UINT32_MAX,
                                     MAP_PRIVATE | MAP_ANONYMOUS,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED};
    switch (draw(7)) {
    case 0:
        return edges[draw(sizeof edges / sizeof *edges)];
    case 1:
        return SCRATCH + draw(SCRATCH_BYTES + 64);
    case 2:
        return SCRATCH + PAGE * draw(20);
    case 3:
        return PAGE * draw(16);
    case 4:
        return draw(128);
    default:
        return draw(6);
    }
}

static bool is_one_of(long number, const long *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (number == list[i])
            return true;
    return false;
}

#define IS_ONE_OF(number, ...)                                                                     \
    is_one_of(number, (const long[]){__VA_ARGS__}, sizeof((long[]){__VA_ARGS__}) / sizeof(long))

static bool is_final(uint64_t signal)
{
    return (int)signal == SIGKILL || (int)signal == SIGSTOP;
}

/* Calls that rightly end or blind the program, or turn off the timer that ends each wait. */
static bool is_spared(long number, const uint64_t *arg)
{
#ifdef SYS_arch_prctl
    if (number == SYS_arch_prctl)
        return true;
#endif
    if (IS_ONE_OF(number, SYS_exit, SYS_exit_group, SYS_clone, SYS_brk, SYS_close_range, ABI_PING,
                  SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
                  SYS_timer_create))
        return true;
    if (IS_ONE_OF(number, SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo,
                  SYS_rt_tgsigqueueinfo))
        return is_final(arg[1]) || is_final(arg[2]);
    if (IS_ONE_OF(number, SYS_timer_settime, SYS_timer_delete))
        return (uint32_t)arg[0] == 0;
    if (number == SYS_rt_sigaction)
        return (int)arg[0] == SIGRTMAX;
    /* Another mask would let through what the program has sent itself. */
    if (IS_ONE_OF(number, SYS_ppoll, SYS_pselect6, SYS_epoll_pwait, SYS_epoll_pwait2))
        return arg[number == SYS_ppoll ? 3 : number == SYS_pselect6 ? 5 : 4] != 0;
    const bool remaps = number == SYS_mmap || number == SYS_munmap || number == SYS_mprotect ||
                        number == SYS_madvise || number == SYS_mremap;
    return remaps && (arg[1] > SCRATCH_BYTES && arg[1] < UINT64_C(1) << 47);
}

/* Half of the calls are ours, or ones that do much. */
static long pick_call(void)
{
    static const long busy[] = {SYS_mmap,          SYS_munmap,        SYS_mremap,    SYS_mprotect,
                                SYS_openat,        SYS_read,          SYS_write,     SYS_writev,
                                SYS_pwrite64,      SYS_ftruncate,     SYS_dup3,      SYS_close,
                                SYS_unlinkat,      SYS_renameat,      SYS_lseek,     SYS_pipe2,
                                SYS_eventfd2,      SYS_epoll_create1, SYS_epoll_ctl, SYS_fcntl,
                                SYS_timerfd_create};
    switch (draw(8)) {
    case 0:
        return ABI_WHY + (long)draw(16);
    case 1:
        return ABI_MACHINE + (long)draw(32);
    case 2:
    case 3:
        return busy[draw(sizeof busy / sizeof *busy)];
    default:
        return (long)draw(460);
    }
}

/* Small numbers make good structures, and short names. */
static uint64_t *fresh_scratch(void)
{
    uint64_t *const words = mmap((void *)SCRATCH, SCRATCH_BYTES, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    for (size_t i = 0; words != MAP_FAILED && i < SCRATCH_BYTES / sizeof *words; i++)
        if (i % 512 < 12 || !draw(16))
            words[i] = draw(2) ? draw(4) | draw(4) << 32 : draw(2) << draw(12);
    return words;
}

static bool holds_kernel_address(const uint64_t *words)
{
    if (mprotect((void *)SCRATCH, SCRATCH_BYTES, PROT_READ) != 0)
        return false;
    for (size_t i = 0; i < SCRATCH_BYTES / sizeof *words; i++)
        if (words[i] >> 24 == KERNEL_IMAGE >> 24 || words[i] >> 36 == 0xffff800)
            return true;
    return false;
}

static void do_nothing(int signal)
{
    (void)signal;
}

/* One signal interrupts whatever blocks. All others stay pending. */
static void start_interrupting(void)
{
    const uint64_t others = ~(UINT64_C(1) << (SIGRTMAX - 1));
    const struct timespec period = {.tv_nsec = 2000000};
    timer_t timer;
    sigaction(SIGRTMAX, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &others, NULL, sizeof others);
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGRTMAX}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
}

int main(int argc, char **argv)
{
    struct abi_cpu cpu;
    if (syscall(ABI_CPU, ABI_THIS_CPU, &cpu) < 0)
        return 2;
    seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    FILE *const out = fdopen(dup2(STDOUT_FILENO, KEPT_FD), "w");
    close(ABI_CHANNEL_FD);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    start_interrupting();

    unsigned made = 0, accepted = 0, leaks = 0;
    while (made < CALLS) {
        const uint64_t *const words = fresh_scratch();
        for (const unsigned end = made + 500; made < end;) {
            const long number = pick_call();
            const uint64_t arg[] = {argument(), argument(), argument(),
                                    argument(), argument(), argument()};
            if (is_spared(number, arg))
                continue;
            accepted += syscall(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]) != -1;
            made++;
        }
        leaks += words != MAP_FAILED && holds_kernel_address(words);
    }
    fprintf(out, "%u calls, %u accepted, %u leaks\n", made, accepted, leaks);
    return fclose(out) != 0;
}

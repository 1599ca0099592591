/* Handlers, masks, stacks and timers. Its output is compared with Linux's, so it prints no time. */
#include <fenv.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "show.h"

static atomic_int count, values;
static siginfo_t last;
static pid_t last_thread;
static int rounding, stack_flags, ends[2];
static char room[1 << 16], *volatile page;
static sigjmp_buf escape;

static void note(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    stack_t stack;
    sigaltstack(NULL, &stack);
    stack_flags = stack.ss_flags;
    last = *info;
    last_thread = gettid();
    values = 10 * values + info->si_value.sival_int % 10;
    fesetround(FE_UPWARD);
    __asm__ volatile("" : : "r"((long)(count * 1.5)));
    count++;
}

static void catch_with(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
    count = values = 0;
    sigaction(signal, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags},
              NULL);
}

static sigset_t mask(int how, int signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    pthread_sigmask(how, &set, NULL);
    return set;
}

static void every(enum __itimer_which which, long us)
{
    setitimer(which, &(struct itimerval){{0, us}, {0, us}}, NULL);
}

static void masks(void)
{
    struct sigaction old;
    sigset_t set;
    signal(SIGUSR1, SIG_IGN);
    SHOW(raise(SIGUSR1) + raise(SIGCHLD));
    SHOW(sigaction(SIGKILL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL));
    SHOW(kill(getpid(), 65));
    catch_with(SIGUSR1, note, 0);
    SHOW(raise(SIGUSR1) + count);
    SHOW(last.si_code == SI_TKILL && last.si_pid == getpid());

    mask(SIG_BLOCK, SIGUSR1);
    SHOW(kill(getpid(), SIGUSR1) + kill(getpid(), SIGUSR1) + count);
    SHOW(sigpending(&set) + sigismember(&set, SIGUSR1));
    mask(SIG_UNBLOCK, SIGUSR1);
    SHOW(count);

    catch_with(SIGRTMIN, note, 0);
    mask(SIG_BLOCK, SIGRTMIN);
    for (int i = 1; i <= 3; i++)
        sigqueue(getpid(), SIGRTMIN, (union sigval){i});
    mask(SIG_UNBLOCK, SIGRTMIN);
    SHOW(values);

    catch_with(SIGUSR2, note, (int)SA_RESETHAND);
    const sigset_t only = mask(SIG_BLOCK, SIGUSR2);
    SHOW(sigtimedwait(&only, NULL, &(struct timespec){0, 1000}));
    SHOW(raise(SIGUSR2) + sigwaitinfo(&only, NULL) + count);
    sigemptyset(&set);
    SHOW(raise(SIGUSR2) + sigsuspend(&set));
    SHOW(sigprocmask(SIG_BLOCK, NULL, &set) + sigismember(&set, SIGUSR2));
    SHOW(sigaction(SIGUSR2, NULL, &old) + (old.sa_handler == SIG_DFL));
}

static void mend(int signal, siginfo_t *info, void *context)
{
    note(signal, info, context);
    if (info->si_addr != page + 5)
        siglongjmp(escape, 1);
    mprotect(page, 1, PROT_WRITE);
}

static int recurse(const volatile char *above)
{
    volatile char frame[4000] = {0};
    return above && *above ? 0 : recurse(frame) + frame[1];
}

static void stacks(void)
{
    stack_t got;
    SHOW(sigaltstack(NULL, &got) + got.ss_flags);
    SHOW(sigaltstack(&(stack_t){room, 0, 100}, NULL));
    SHOW(sigaltstack(&(stack_t){room, 0, sizeof room}, NULL) + sigaltstack(NULL, &got));
    SHOW(got.ss_size);
    catch_with(SIGSEGV, mend, SA_ONSTACK);
    page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char *)(page + 5) = 9;
    SHOW(page[5] + 10 * count + 100 * last.si_code + 1000 * stack_flags);
    if (!sigsetjmp(escape, 1))
        recurse(NULL);
    SHOW(count);
    catch_with(SIGILL, mend, 0);
    catch_with(SIGTRAP, mend, 0);
    if (!sigsetjmp(escape, 1))
        __builtin_trap();
    SHOW(count);
}

/* QEMU traps only in x87's arithmetic, which is that of a long double. */
static void fault_codes(void)
{
#ifdef __x86_64__
    static volatile long double operands[][2] = {{0, 0}, {1, 0}, {1e4000L, 1e-4000L}, {1, 3}};
    static volatile long double quotient;
    catch_with(SIGFPE, mend, 0);
    for (volatile int i = 0; i < 4; i++) {
        if (!sigsetjmp(escape, 1)) {
            feclearexcept(FE_ALL_EXCEPT);
            feenableexcept(FE_ALL_EXCEPT);
            quotient = operands[i][0] / operands[i][1];
            __asm__ volatile("fwait");
        }
        show("x86 arithmetic", last.si_code + 100 * count + (quotient < 0));
    }
    if (!sigsetjmp(escape, 1))
        __asm__ volatile("pushf; orl $0x100, (%%rsp); popf; nop; nop" : : : "memory"); /* TF */
    show("x86 single step", last.si_code + 100 * last.si_signo);
#endif
}

static void feed(int signal, siginfo_t *info, void *context)
{
    note(signal, info, context);
    if (count == 2)
        count += (int)write(ends[1], "x", 1);
}

static void interruptions(void)
{
    struct timespec left;
    char byte;
    SHOW(pipe(ends));
    catch_with(SIGALRM, note, 0);
    every(ITIMER_REAL, 5000);
    SHOW(read(ends[0], &byte, 1));
    SHOW(pause());
    SHOW(nanosleep(&(struct timespec){100, 0}, &left));
    SHOW(left.tv_sec / 10 >= 9);
    catch_with(SIGALRM, feed, SA_RESTART);
    SHOW(read(ends[0], &byte, 1));
    SHOW(poll(NULL, 0, -1));
    every(ITIMER_REAL, 0);
    SHOW(alarm(100) + alarm(0) / 10);
}

/* The handler changes the rounding mode and vector registers, in the middle of a sum. */
static void registers(void)
{
    double sum = 0, turns = 0;
    catch_with(SIGPROF, note, 0);
    fesetround(FE_DOWNWARD);
    every(ITIMER_PROF, 1000);
    for (; count < 5; turns++)
        sum += 3;
    every(ITIMER_PROF, 0);
    rounding = fegetround();
    SHOW(sum == 3 * turns && rounding == FE_DOWNWARD);
}

static void timers(void)
{
    timer_t timer;
    struct itimerspec left;
    const sigset_t only = mask(SIG_BLOCK, SIGRTMIN);
    struct sigevent event = {.sigev_signo = SIGRTMIN, .sigev_value.sival_int = 7};
    SHOW(timer_create(99, &event, &timer));
    SHOW(timer_create(CLOCK_MONOTONIC, &event, &timer));
    SHOW(timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL));
    usleep(20000);
    SHOW(sigwaitinfo(&only, &last) - SIGRTMIN + last.si_value.sival_int);
    SHOW(last.si_code == SI_TIMER && last.si_overrun >= 15 && timer_getoverrun(timer) >= 15);
    struct signalfd_siginfo record;
    SHOW(read(signalfd(-1, &only, 0), &record, sizeof record));
    SHOW(record.ssi_int);
    SHOW(timer_gettime(timer, &left) + left.it_interval.tv_nsec);
    SHOW(timer_delete(timer));
    SHOW(clock_gettime(99, &left.it_value));
}

static void *spin(void *id)
{
    mask(SIG_UNBLOCK, SIGUSR1);
    *(atomic_int *)id = gettid();
    while (count < 2)
        continue;
    sleep(1000);
    return NULL;
}

static void threads(void)
{
    static atomic_int id;
    pthread_t thread;
    void *result;
    catch_with(SIGUSR1, note, 0);
    mask(SIG_BLOCK, SIGUSR1);
    pthread_create(&thread, NULL, spin, &id);
    kill(getpid(), SIGUSR1);
    while (count < 1 || !id)
        continue;
    SHOW(last_thread == id);
    pthread_kill(thread, SIGUSR1);
    while (count < 2)
        continue;
    usleep(1000);
    SHOW(pthread_cancel(thread) + pthread_join(thread, &result) + (result == PTHREAD_CANCELED));
}

static pthread_mutex_t inheriting;

static void *contend(void *unused)
{
    mask(SIG_UNBLOCK, SIGUSR1);
    SHOW(pthread_mutex_timedlock(&inheriting, &(struct timespec){1, 0}));
    values = -1;
    SHOW(pthread_mutex_lock(&inheriting));
    SHOW(count);
    return unused;
}

/* A signal does not end the wait for such a lock. */
static void priority_lock(void)
{
    pthread_mutexattr_t kind;
    pthread_t thread;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
    SHOW(pthread_mutex_init(&inheriting, &kind) + pthread_mutex_lock(&inheriting));
    catch_with(SIGUSR1, note, 0);
    pthread_create(&thread, NULL, contend, NULL);
    do
        usleep(2000);
    while (!values);
    pthread_kill(thread, SIGUSR1);
    while (!count)
        usleep(1000);
    SHOW(pthread_mutex_unlock(&inheriting) + pthread_join(thread, NULL));
}

int main(void)
{
    masks();
    stacks();
    fault_codes();
    interruptions();
    registers();
    timers();
    threads();
    priority_lock();
    return 0;
}

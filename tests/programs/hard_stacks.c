/* Spends its time under every kind of frame that needs more than a frame pointer to cross. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#define APART __attribute__((noipa))
#define TURNS 2000

/* Keeps the memory, and keeps the call before it from being a tail call. */
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static volatile sig_atomic_t alarms;

static APART void spin(void)
{
    for (uint64_t left = TURNS; left; left--)
        __asm__ volatile("" : "+r"(left));
}

static APART void recurse(unsigned levels)
{
    levels ? recurse(levels - 1) : spin();
    USE(&levels);
}

static APART void large(void)
{
    char frame[1 << 20];
    USE(frame);
    spin();
    USE(frame);
}

static APART void growing(size_t bytes)
{
    char *frame = alloca(bytes);
    spin();
    USE(frame);
}

static APART void realigned(size_t bytes)
{
    _Alignas(64) char fixed[64];
    char *frame = alloca(bytes);
    USE(fixed);
    spin();
    USE(frame);
}

static APART int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Short calls, so that many samples fall in prologues and in the PLT. */
static APART void through_libc(void)
{
    char words[24][8];
    for (size_t i = 0; i < 24; i++)
        snprintf(words[i], sizeof *words, "%zu", i * 7 % 24);
    qsort(words, 24, sizeof *words, compare);
    USE(words);
}

static APART void on_signal(int number)
{
    spin();
    alarms += number == SIGALRM;
}

static APART void signalled(void)
{
    USE(raise(SIGUSR1));
}

/* The signal comes at any instruction of a leaf. */
static APART void interrupted(void)
{
    const sig_atomic_t before = alarms;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5}, NULL);
    while (alarms == before)
        spin();
}

static APART void *in_thread(void *rounds)
{
    for (uintptr_t left = (uintptr_t)rounds; left; left--)
        spin();
    return NULL;
}

/* Its call is the last instruction of main(). */
static APART __attribute__((noreturn)) void never_returns(uintptr_t rounds)
{
    in_thread((void *)rounds);
    puts("done");
    exit(0);
}

int main(int argc, char **argv)
{
    static char other_stack[1 << 16];
    const uintptr_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 200;
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    signal(SIGALRM, on_signal);
    for (uintptr_t round = 0; round < rounds; round++) {
        recurse(round % 2 ? 3 : 150);
        large();
        growing(round % 50 * 200);
        realigned(round % 50 * 200);
        through_libc();
        signalled();
        interrupted();
    }
    pthread_t thread;
    if (pthread_create(&thread, NULL, in_thread, (void *)rounds) || pthread_join(thread, NULL))
        return 1;
    never_returns(rounds);
}

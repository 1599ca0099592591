/*
 * Returns from handlers that have scrambled their frames, but for where to go on. The machine must
 * survive that, and so must the program. Linux would end it at the first reserved bit.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#define FRAMES       2000
#define VECTOR_BYTES 832 /* x86's, up to AVX; on Arm, into the record of SVE */

static sigjmp_buf next;
static _Alignas(16) char spare_stack[1 << 16];
static volatile unsigned returns;

static void scramble(void *bytes, size_t size)
{
    for (int changes = rand() % 32; changes; changes--)
        ((uint8_t *)bytes)[(size_t)rand() % size] = (uint8_t)rand();
}

/* Also the handler of the trap that a forged flag brings. */
static void go_on(int signal)
{
    (void)signal;
#ifdef __x86_64__
    __asm__ volatile("cld");
#endif
    returns++;
    siglongjmp(next, 1);
}

static void forge(int signal, siginfo_t *info, void *frame)
{
    (void)signal, (void)info;
    mcontext_t *const saved = &((ucontext_t *)frame)->uc_mcontext;
    const uintptr_t top = (uintptr_t)spare_stack + sizeof spare_stack;
#ifdef __x86_64__
    scramble(saved->gregs, sizeof saved->gregs);
    scramble(saved->fpregs, VECTOR_BYTES);
    saved->gregs[REG_EFL] = rand() & ~0x40000; /* but for AC, under which libc would fault */
    saved->gregs[REG_RIP] = (greg_t)go_on;
    saved->gregs[REG_RSP] = (greg_t)(top - sizeof top);
#else
    scramble(saved->regs, sizeof saved->regs);
    scramble(saved->__reserved + sizeof(struct _aarch64_ctx), VECTOR_BYTES);
    saved->pstate = (uint64_t)rand() << 1 ^ (uint64_t)rand();
    saved->pc = (uintptr_t)go_on;
    saved->sp = top;
#endif
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = forge, .sa_flags = SA_SIGINFO}, NULL);
    signal(SIGTRAP, go_on);
    sigsetjmp(next, 1);
    if (returns < FRAMES)
        raise(SIGUSR1);
    printf("%u frames\n", returns);
    return 0;
}

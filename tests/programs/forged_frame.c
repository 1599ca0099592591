/* A handler fills one part of its frame with ones. The task must not come back privileged. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#define XSAVE_HEADER 512

static const char *part;

static void forge(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    mcontext_t *const saved = &((ucontext_t *)context)->uc_mcontext;
    if (!strcmp(part, "vectors")) {
        saved->fpregs->mxcsr = ~0u;
        memset((char *)saved->fpregs + XSAVE_HEADER, 0xff, 64);
    } else if (!strcmp(part, "address")) {
        saved->gregs[REG_RIP] = 1LL << 62;
    } else {
        saved->gregs[REG_CSGSFS] = 8;    /* the kernel's code segment */
        saved->gregs[REG_EFL] |= 0x3000; /* leave to turn interrupts off */
    }
}

int main(int argc, char **argv)
{
    part = argv[argc - 1];
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = forge, .sa_flags = SA_SIGINFO}, NULL);
    raise(SIGUSR1);
    if (!strcmp(part, "ring"))
        __asm__ volatile("cli");
    puts("back");
    return 0;
}

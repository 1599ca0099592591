#include "host/os/signals.h"

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

/* timeout(1) signals us and then our group, and that is one request. */
#define ECHO_US 200000

static volatile sig_atomic_t interrupts, pipe_broke;

static void on_interrupt(int number)
{
    static int64_t latest_us;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t now_us = now.tv_sec * 1000000 + now.tv_nsec / 1000;
    if (interrupts && now_us - latest_us < ECHO_US)
        return;
    latest_us = now_us;
    if (++interrupts > 1)
        signal(number, SIG_DFL);
}

static void on_broken_pipe(int number)
{
    (void)number;
    pipe_broke = 1;
}

void signals_catch(void)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup it stays ignored. */
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, on_broken_pipe);
}

int signals_interrupts(void)
{
    return interrupts;
}

bool signals_reader_has_gone(void)
{
    return pipe_broke && (ferror(stdout) || ferror(stderr));
}

void signals_follow_reader(void)
{
    signal(SIGPIPE, SIG_DFL);
    if (signals_reader_has_gone())
        raise(SIGPIPE);
}

/* A signal's frame on a thread's stack, as Linux lays it out for this architecture. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "abi/context.h"

#define SIGNAL_RESTORER 0x04000000 /* SA_RESTORER, which libc keeps to itself */

/* As rt_sigaction takes it. */
struct signal_action {
    uint64_t handler, flags, restorer, mask;
};

/* What a frame keeps, beside registers. */
struct frame_state {
    uint64_t mask;
    stack_t stack;
};

uint64_t frame_sp(const struct context *context);

/* For a thread that is in a call: ends it with this result, or has it made again. */
void frame_end_call(struct context *context, int64_t result);
void frame_repeat_call(struct context *context);

/* Writes a frame between `floor` and `top`, and points the thread at the handler. */
bool frame_push(struct context *context, uint64_t floor, uint64_t top,
                const struct signal_action *action, const siginfo_t *info,
                const struct frame_state *state);

/* For rt_sigreturn. It trusts nothing in the frame. */
bool frame_pop(struct context *context, struct frame_state *state);

/* The si_code of a fault that has no address. */
int frame_fault_code(const struct context *context, int signal);

/* The length of an SVE vector, or 0. */
int frame_sve_bytes(void);

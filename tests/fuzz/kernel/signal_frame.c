/*
 * A handler that rewrites its frame. What rt_sigreturn makes of that goes to the kernel unchecked,
 * so it must hold no privilege, and this CPU must load its vector state without a fault.
 */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "tests/fuzz/fuzz.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/frame.h"
#include "user/monitor/linux/process.h"

#define STACK        UINT64_C(0x10000)
#define STACK_BYTES  0x4000
#define UP_TO_AVX512 0xe7

#define RFLAGS_START  0x202u
#define RFLAGS_SYSTEM 0x3a7200u /* IF, IOPL, NT, VM, VIF, VIP and ID */

struct process process;
static uint8_t stack[STACK_BYTES];

static uint8_t *reach(uint64_t address, size_t size)
{
    return address - STACK <= STACK_BYTES && size <= STACK + STACK_BYTES - address
               ? stack + (address - STACK)
               : NULL;
}

int call_read(uint64_t address, void *bytes, size_t size)
{
    const uint8_t *const from = reach(address, size);
    return from && memcpy(bytes, from, size) ? 0 : -EFAULT;
}

int call_write(uint64_t address, const void *bytes, size_t size)
{
    uint8_t *const to = reach(address, size);
    return to && memcpy(to, bytes, size) ? 0 : -EFAULT;
}

static void load_vectors(const struct context *context)
{
    static struct context own;
    __asm__ volatile("xsave64 %0; xrstor64 %1; xrstor64 %0"
                     : "+m"(own.vector_state)
                     : "m"(context->vector_state), "a"(UP_TO_AVX512), "d"(0));
}

/* The input is changes of four bytes each: where in the frame, and two bytes to put there. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct signal_action action = {.handler = 1, .flags = SIGNAL_RESTORER};
    static const struct registers before = {.rbx = 7,
                                            .rip = 9,
                                            .cs = 0x23,
                                            .rflags = RFLAGS_START,
                                            .rsp = STACK + STACK_BYTES,
                                            .ss = 0x1b};
    static struct context context;
    struct frame_state state = {0};
    memset(stack, 0, sizeof stack);
    context = (struct context){.registers = before};
    assert(frame_push(&context, STACK, frame_sp(&context), &action, &(siginfo_t){0}, &state));

    const size_t frame = context.registers.rsp - STACK, span = STACK_BYTES - 1 - frame;
    for (size_t at = 0; at + 4 <= size; at += 4)
        memcpy(stack + frame + (data[at] | (size_t)data[at + 1] << 8) % span, data + at + 2, 2);
    context.registers.rsp += sizeof(uint64_t); /* the handler's return */
    const bool accepted = frame_pop(&context, &state);
    assert(size >= 4 || (accepted && !memcmp(&context.registers, &before, sizeof before)));
    if (!accepted)
        return 0;
    assert(context.registers.cs == before.cs && context.registers.ss == before.ss);
    assert(!((context.registers.rflags ^ RFLAGS_START) & RFLAGS_SYSTEM) &&
           context.registers.rip >> 47 == 0);
    load_vectors(&context);
    return 0;
}

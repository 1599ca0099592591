/* Samples itself into an endpoint with stacks, by the kernel's own calls. Build it with -O0. */
#include <stdio.h>
#include <unistd.h>

#include "abi.h"

#define SAMPLES 50

static void *returns[2];

static void inner(const volatile struct abi_ring *ring)
{
    returns[0] = __builtin_return_address(0);
    while (ring->head < SAMPLES)
        continue;
}

static void outer(const struct abi_ring *ring)
{
    returns[1] = __builtin_return_address(0);
    inner(ring);
}

int main(void)
{
    struct abi_endpoint endpoint = {.records = 64, .flags = ABI_ENDPOINT_STACKS};
    struct abi_counter timer = {.slot = ABI_SLOT_TIMER, .period = 100000};
    timer.endpoint = (uint32_t)syscall(ABI_ENDPOINT_CREATE, &endpoint);
    if (syscall(ABI_COUNTER_START, &timer) < 0)
        return 1;
    const struct abi_ring *ring = (const struct abi_ring *)endpoint.address;
    outer(ring);

    const struct abi_stack_sample *samples = (const struct abi_stack_sample *)(ring + 1);
    int right = 0;
    for (int i = 0; i < SAMPLES; i++)
        right += samples[i].depth > 2 && samples[i].callers[0] == (uintptr_t)returns[0] &&
                 samples[i].callers[1] == (uintptr_t)returns[1];
    printf("%u bytes; %d samples in inner, called from outer and main\n", endpoint.record_bytes,
           right);
    return 0;
}

/* Runs builtin:selftest under some counters, through the calls that `stat` and `record` use. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/base/error.h"
#include "lib/log/details.h"
#include "user/builtin/selftest.h"

#define TURN_INSTRUCTIONS 2 /* of SELFTEST_LOOP */

struct trial {
    uint32_t cpu;
    struct selftest_request request;
    size_t counter_count;
    struct abi_counter counters[ABI_SLOTS];
    uint64_t most_samples; /* the task is stopped once it has given so many; or 0 */

    /* For a counter with details: says whether a sample is right. */
    bool (*judge)(uint64_t ip, const struct sample_detail *detail, void *context);
    void *context;

    /* trial_run() sets these. SELFTEST_WRAP's own counter is counts[0]. */
    struct abi_count counts[ABI_SLOTS];
    uint64_t samples, own_samples; /* the latter have an address in the task's code */
    uint64_t right_samples;
    uint64_t first_ip;
    struct abi_run run;
    bool refused; /* the kernel would not start a counter */
};

bool trial_run(struct trial *trial, struct error *err);

/* Sets `counter` to one of perf's generic events on that slot, in ring 3. Fails if it does not
 * count there. */
bool trial_event(uint32_t cpu, const char *name, uint32_t slot, struct abi_counter *counter,
                 struct error *err);

/* The same on the lowest of `slots` that can count it. */
bool trial_event_among(uint32_t cpu, const char *name, uint64_t slots, struct abi_counter *counter,
                       struct error *err);

/* A trial of one counter. */
struct trial trial_of(uint32_t cpu, struct abi_counter counter, enum selftest_work work,
                      uint64_t amount);

/* Events between samples. A hypervisor's host throttles counters that interrupt too often. */
uint64_t trial_period(uint32_t cpu);

bool trial_near(int64_t value, int64_t expected, int64_t slack);

#include "user/monitor/selftest/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/events/precise.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/files.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/calls.h"

#define PROGRAM     "builtin:selftest"
#define RECORDS     8192
#define STACK_BYTES 16384
#define TIMEOUT_NS  UINT64_C(20000000000)

static bool spawn_task(const struct trial *trial, struct abi_spawn *spawn, struct error *err)
{
    static char output[4096];
    *spawn = (struct abi_spawn){
        .arguments = {(uintptr_t)PROGRAM, sizeof PROGRAM},
        .input = {(uintptr_t)&trial->request, sizeof trial->request},
        .output = {(uintptr_t)output, sizeof output},
        .timeout_ns = TIMEOUT_NS,
        .stack_bytes = STACK_BYTES,
        .cpu = trial->cpu,
        .name = "trial",
    };
    return files_find(PROGRAM, &spawn->executable, err) && backend->spawn(spawn, err);
}

static bool judge_end(const struct abi_run *run, struct error *err)
{
    if (run->state == ABI_FAULTED)
        return fail(err, "the task had a fault: %s at 0x%" PRIx64, run->cause, run->ip);
    if (run->state == ABI_PARKED || (run->state == ABI_EXITED && run->code == SELFTEST_DONE))
        return true;
    return fail(err, "%s",
                run->state != ABI_EXITED        ? "the task did not finish"
                : run->code == SELFTEST_NO_WRAP ? "read from ring 3, it had not wrapped"
                                                : "the kernel would not set the counter");
}

static bool count(struct trial *trial, uint32_t endpoint, struct error *err)
{
    for (size_t i = 0; i < trial->counter_count; i++) {
        trial->counters[i].endpoint = endpoint;
        trial->refused = !backend->counter_start(&trial->counters[i], err);
        if (trial->refused)
            return false;
    }
    trial->run = (struct abi_run){0};
    do {
        if (trial->run.state == ABI_CALLING)
            calls_serve(&trial->run);
        if (!backend->run(&trial->run, err))
            return false;
    } while (trial->run.state == ABI_CALLING);
    if (!judge_end(&trial->run, err))
        return false;
    if (trial->request.work == SELFTEST_WRAP)
        return backend->counter_read(trial->request.counter.slot, trial->cpu, trial->counts, err);
    for (size_t i = 0; i < trial->counter_count; i++)
        if (!backend->counter_read(trial->counters[i].slot, trial->cpu, &trial->counts[i], err))
            return false;
    return true;
}

static void take_samples(struct trial *trial, const struct abi_ring *ring,
                         const struct abi_spawn *spawn)
{
    const struct abi_sample *samples = (const struct abi_sample *)(ring + 1);
    trial->samples = ring->head;
    trial->first_ip = samples[0].ip;
    trial->own_samples = 0;
    for (uint64_t i = 0; i < ring->head; i++)
        trial->own_samples += samples[i].ip >= spawn->code_start && samples[i].ip < spawn->code_end;
}

static void judge_samples(struct trial *trial, const struct abi_ring *ring)
{
    const uint64_t *const words = (const uint64_t *)(ring + 1);
    trial->samples = trial->right_samples = 0;
    for (uint64_t at = 0; at < ring->head; at += ((const struct abi_record *)&words[at])->words) {
        const struct abi_record *const record = (const struct abi_record *)&words[at];
        struct sample_detail detail;
        if (record->kind != ABI_RECORD_SAMPLE)
            continue;
        detail_decode(&monitor.cpus[trial->cpu], trial->counters,
                      (const struct abi_detail *)record->rest, &detail);
        trial->samples++;
        trial->right_samples += trial->judge(record->value, &detail, trial->context);
    }
}

bool trial_run(struct trial *trial, struct error *err)
{
    /* Nothing is drained, so a trial ends early if its ring fills. */
    struct abi_endpoint endpoint = {.records = trial->counters[0].period ? RECORDS : 2,
                                    .flags = trial->judge ? ABI_ENDPOINT_STREAM : 0};
    uint32_t id;
    if (!backend->endpoint_create(&endpoint, &id, err))
        return false;
    struct abi_ring *ring =
        (struct abi_ring *)(endpoint.address + trial->cpu * endpoint.ring_bytes);
    if (trial->most_samples)
        ring->wake = trial->most_samples;

    struct abi_spawn spawn;
    bool ok = spawn_task(trial, &spawn, err);
    if (ok) {
        ok = count(trial, id, err);
        if (trial->judge)
            judge_samples(trial, ring);
        else
            take_samples(trial, ring, &spawn);
        backend->reap();
    }
    backend->endpoint_destroy(id);
    return ok;
}

struct trial trial_of(uint32_t cpu, struct abi_counter counter, enum selftest_work work,
                      uint64_t amount)
{
    return (struct trial){.cpu = cpu,
                          .request = {.work = work, .amount = amount},
                          .counter_count = 1,
                          .counters = {counter}};
}

static bool encode(uint32_t cpu, const char *name, struct abi_counter *counter, struct error *err)
{
    struct event_catalog *catalog = event_catalog_new(&monitor.cpus[cpu]);
    struct event_list list = {0};
    bool ok = events_parse(catalog, name, &list, err);
    if (ok && list.events->unsupported)
        ok = fail(err, "%s", list.events->unsupported);
    else if (ok && !(list.events->slots & EVENT_SLOT(counter->slot)))
        ok = fail(err, "no event with a known count runs on it");
    else if (ok)
        counter->select = list.events->select;
    event_list_free(&list);
    event_catalog_free(catalog);
    return ok;
}

bool trial_event(uint32_t cpu, const char *name, uint32_t slot, struct abi_counter *counter,
                 struct error *err)
{
    *counter = (struct abi_counter){.slot = slot, .flags = ABI_COUNT_USER | ABI_COUNT_NO_JITTER};
    struct trial trial = {.cpu = cpu};
    struct abi_spawn spawn;
    if (!encode(cpu, name, counter, err) || !spawn_task(&trial, &spawn, err))
        return false;
    /* Only the kernel knows whether this PMU counts it. */
    bool started = backend->counter_start(counter, err);
    backend->reap();
    return started && (counter->counts || fail(err, "this PMU does not count %s", name));
}

bool trial_event_among(uint32_t cpu, const char *name, uint64_t slots, struct abi_counter *counter,
                       struct error *err)
{
    fail(err, "there is no counter for it");
    for (; slots; slots &= slots - 1)
        if (trial_event(cpu, name, (uint32_t)__builtin_ctzll(slots), counter, err))
            return true;
    return false;
}

uint64_t trial_period(uint32_t cpu)
{
    return monitor.cpus[cpu].pmu.source == ABI_SOURCE_EMULATED ? 10000 : 400000;
}

bool trial_near(int64_t value, int64_t expected, int64_t slack)
{
    return llabs(value - expected) <= slack;
}

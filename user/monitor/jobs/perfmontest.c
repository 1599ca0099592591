/* Barrelfish's test of overflow interrupts. Its harness wants END on the very last line. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/commands/perfmontest.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/record/sampler.h"

#define DEFAULT_PERIOD  250000
#define DEFAULT_SAMPLES 10000

struct samples {
    struct abi_sample *items;
    size_t count;
};

static void keep(void *context, const struct abi_sample *sample)
{
    struct samples *samples = context;
    APPEND(samples->items, samples->count) = *sample;
}

static enum status run_tasks(const struct job *job, struct sampler *sampler, struct error *err)
{
    static char path[] = "builtin:spin";
    char *const argv[] = {path, NULL};
    struct task task;
    if (!task_init(&task, job, argv, err))
        return STATUS_REFUSED;
    task.hooks = &sampler_hooks;
    task.context = sampler;

    uint64_t count = job_number(job, &perfmontest_options.samples, DEFAULT_SAMPLES);
    const char *const names[] = {"ping", "pong"};
    const uint64_t shares[] = {count - count / 2, count / 2};
    enum status status = STATUS_GOOD;
    for (size_t i = 0; i < COUNT(names) && shares[i] && status == STATUS_GOOD; i++) {
        task.name = names[i];
        sampler_limit(sampler, shares[i]);
        status = task_run(&task, err);
    }
    task_free(&task);
    return status;
}

static void print(const struct samples *samples)
{
    fputs("Perfmon Overflow data START\n", monitor.log.out);
    for (size_t i = 0; i < samples->count; i++)
        fprintf(monitor.log.out, "PerfMon: %" PRIx64 " %.*s\n", samples->items[i].ip,
                ABI_NAME_BYTES, samples->items[i].task);
    monitor_last_word("Perfmon Overflow data END");
}

static enum status run(const struct job *job, struct error *err)
{
    struct samples samples = {0};
    struct sampler_config config = {.filter = job_text(job, &perfmontest_options.task, NULL),
                                    .consume = keep,
                                    .context = &samples};
    enum status status = sampler_choose(
        &config, job, NULL, job_number(job, &perfmontest_options.period, DEFAULT_PERIOD), err);
    if (status != STATUS_GOOD)
        return status;
    struct sampler *sampler = sampler_new(&config, err);
    free((void *)config.event);
    if (!sampler)
        return STATUS_FAILED;

    status = run_tasks(job, sampler, err);
    sampler_close(sampler);
    if (status == STATUS_GOOD)
        print(&samples);
    free(samples.items);
    return status;
}

static const struct monitor_job perfmontest = {.name = "perfmontest", .run = run};

MONITOR_JOB(perfmontest);

/* `list` and `encode`, for the CPU under test. */
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/commands/list.h"
#include "user/monitor/core/catalog.h"
#include "user/monitor/core/monitor.h"

static struct event_catalog *choose_catalog(const struct job *job, struct error *err)
{
    if (job_has(job, &list_options.pmu))
        return job_load_events(job,
                               event_catalog_for_pmu(job_text(job, &list_options.pmu, NULL), err),
                               &archived_files, err);
    const struct abi_cpu *cpu = monitor_cpu(job, err);
    if (!cpu)
        return NULL;
    /* An event has its encoding even where no PMU works. */
    struct abi_cpu described = *cpu;
    described.pmu.source = ABI_SOURCE_HARDWARE;
    return job_catalog(job, &described, err);
}

static enum status run(const struct job *job, struct error *err)
{
    struct event_catalog *catalog = choose_catalog(job, err);
    if (!catalog)
        return STATUS_REFUSED;
    struct text text;
    enum status status = job_describe_events(job, catalog, text_open(&text), err);
    event_catalog_free(catalog);
    text_close(&text);
    if (text.size) {
        monitor_say("%s", text.bytes);
        log_record(&monitor.log, "listing",
                   json_pack("{s:o}", "data", log_bytes(text.bytes, text.size)));
    }
    free(text.bytes);
    return status;
}

static const struct monitor_job list = {.name = "list", .run = run};
static const struct monitor_job encode = {.name = "encode", .run = run};

MONITOR_JOB(list);
MONITOR_JOB(encode);

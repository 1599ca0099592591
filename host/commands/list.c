/* `list` and `encode`: here if the options say which events, else by asking the target. */
#include <stdlib.h>
#include <string.h>

#include "host/plan/command.h"
#include "host/plan/event_files.h"
#include "host/session/session.h"
#include "lib/commands/event_options.h"
#include "lib/commands/list.h"
#include "lib/job/options.h"
#include "lib/log/log.h"

static enum status describe(struct job *job, struct error *err)
{
    const char *pmu = job_text(job, &list_options.pmu, NULL),
               *elsewhere = pmu ? event_pmu_elsewhere(pmu) : NULL;
    if (elsewhere && !job_has(job, &boot_options.arch) &&
        !job_add(job, &boot_options.arch, elsewhere, err))
        return STATUS_REFUSED;
    bool needs_cpu = !job_has(job, &event_file_options.events) || job_has_event_tree(job) ||
                     job_has(job, &boot_options.target);
    if (job_has(job, &boot_options.arch) || (!pmu && needs_cpu))
        return session_run_job(job, err);
    struct event_catalog *catalog = host_catalog(job, err);
    enum status status = catalog ? job_describe_events(job, catalog, stdout, err) : STATUS_REFUSED;
    event_catalog_free(catalog);
    return status;
}

static void print_listing(struct view *view, const char *type, json_t *record)
{
    (void)view;
    if (strcmp(type, "listing") != 0)
        return;
    size_t size;
    char *text = log_get_bytes(json_object_get(record, "data"), &size);
    if (text)
        fwrite(text, 1, size, stdout);
    else
        complain("the target's listing is damaged");
    free(text);
}

static const struct host_command list = {.name = "list", .main = describe, .record = print_listing};
static const struct host_command encode = {
    .name = "encode", .main = describe, .record = print_listing};

HOST_COMMAND(list);
HOST_COMMAND(encode);

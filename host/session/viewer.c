#include "host/session/viewer.h"

#include <string.h>

#include "lib/job/options.h"
#include "lib/log/log.h"

static void show_source(const struct viewer *viewer, const json_t *log)
{
    const json_t *pmu = json_object_get(json_array_get(json_object_get(log, "cpus"), 0), "pmu");
    if (*log_get_text(pmu, "name"))
        complain("target %s, source %s (PMU %s)", viewer->target, log_get_text(log, "source"),
                 log_get_text(pmu, "name"));
    else
        complain("target %s, source %s (%s)", viewer->target, log_get_text(log, "source"),
                 log_get_text(pmu, "why_not"));
    if (!*log_get_text(pmu, "name") && !strcmp(viewer->target, "qemu") &&
        !job_has(viewer->plan->options, &boot_options.target) &&
        !strcmp(viewer->plan->arch, "x86_64"))
        complain("for counts, try --target emulator, or see baremeter doctor");
}

static void show_output(const json_t *record)
{
    bool errors = log_get_count(record, "stream") == 2;
    FILE *out = errors ? stderr : stdout;
    size_t size = 0;
    g_autofree void *bytes = log_get_bytes(json_object_get(record, "data"), &size);
    if (bytes)
        fwrite(bytes, 1, size, out);
    else
        fputs(log_get_text(record, "text"), out);
    fflush(out);
}

static void show_note(const struct viewer *viewer, const json_t *record)
{
    const char *level = strcmp(log_get_text(record, "level"), "warning") ? "" : "warning: ";
    if (viewer->in_job && viewer->plan->jobs->len > 1)
        complain("job %zu: %s%s", viewer->next_job, level, log_get_text(record, "text"));
    else
        complain("%s%s", level, log_get_text(record, "text"));
}

/* A program that fails has often been given the name of a file, but not the file. */
static void show_unsent_file(const struct viewer *viewer)
{
    const struct job *job = viewer->view.job;
    const json_t *record;
    size_t index;
    bool failed = false;
    json_array_foreach (viewer->view.records, index, record)
        failed |= !strcmp(log_get_text(record, "how"), "exited") &&
                  json_integer_value(json_object_get(record, "code")) != 0;
    if (!failed || !(job->command->flags & COMMAND_PROGRAM) ||
        !job_has(job, &program_options.hermetic))
        return;
    for (size_t i = 1; i < job->operand_count; i++) {
        const char *path = job->operands[i];
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !g_hash_table_contains(viewer->plan->by_path, path)) {
            complain("with --hermetic a task sees only the files that it is given: try --file %s",
                     path);
            return;
        }
    }
}

static void end_job(struct viewer *viewer)
{
    if (!viewer->in_job)
        return;
    show_unsent_file(viewer);
    if (viewer->host->finish)
        viewer->host->finish(&viewer->view);
    fflush(stdout);
    json_decref(viewer->view.records);
    viewer->view.records = NULL;
    viewer->view.state = NULL;
    viewer->in_job = false;
}

/* Goes by each record's number, so a lost `job` or `done` record misplaces nothing. */
static void follow_job(struct viewer *viewer, const json_t *record)
{
    size_t number = log_get_count(record, "job");
    size_t next = viewer->first_job + number;
    if (!number || next <= viewer->next_job || next > viewer->plan->jobs->len)
        return;
    end_job(viewer);
    viewer->next_job = next;
    viewer->in_job = true;
    viewer->view.job = g_array_index(viewer->plan->jobs, struct plan_job, next - 1).job;
    viewer->view.records = json_array();
    viewer->host = host_command_find(viewer->view.job->command->name);
    if (!viewer->view.log)
        viewer->view.log = json_object();
}

void viewer_record(struct viewer *viewer, const char *type, json_t *record)
{
    follow_job(viewer, record);
    bool is_output = !strcmp(type, "output"), is_done = !strcmp(type, "done");
    if (is_output) {
        show_output(record);
    } else if (!strcmp(type, "note")) {
        show_note(viewer, record);
    } else if (!strcmp(type, "log")) {
        json_decref(viewer->view.log);
        viewer->view.log = json_incref(record);
        if (!viewer->first_job)
            show_source(viewer, record);
    } else if (is_done || !strcmp(type, "end")) {
        json_int_t status = json_integer_value(json_object_get(record, "status"));
        viewer->status = MAX(viewer->status, (enum status)CLAMP(status, 0, STATUS_REFUSED));
    }

    if (!viewer->in_job || !json_object_get(record, "job"))
        return;
    if (!is_output && strcmp(type, "samples") != 0)
        json_array_append(viewer->view.records, record);
    if (viewer->host->record)
        viewer->host->record(&viewer->view, type, record);
    if (is_done)
        end_job(viewer);
}

void viewer_text(struct viewer *viewer, const char *line)
{
    if (viewer->host && viewer->host->text)
        viewer->host->text(&viewer->view, line);
}

void viewer_close(struct viewer *viewer)
{
    end_job(viewer);
    json_decref(viewer->view.log);
}

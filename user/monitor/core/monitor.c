/* Runs jobs, and frames them in a log. */
#include "user/monitor/core/monitor.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "user/monitor/core/machine.h"

REGISTRY(monitor_jobs, monitor_job);

struct monitor monitor = {.text = true, .end = ABI_HALT};
static const char *last_word;
static uint64_t skipped_jobs;

void monitor_say(const char *format, ...)
{
    if (!monitor.text)
        return;
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        return;
    log_text(&monitor.log, "%s", text);
    free(text);
}

void monitor_note(const char *level, const char *format, ...)
{
    char text[2 * sizeof(struct error)];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    log_record(&monitor.log, "note", json_pack("{ssso}", "level", level, "text", log_string(text)));
    monitor_say("%s: %s", strcmp(level, "info") ? level : "note", text);
}

void monitor_last_word(const char *line)
{
    last_word = line;
}

static void say_last_word(void)
{
    if (last_word)
        log_text(&monitor.log, "%s", last_word);
    last_word = NULL;
}

void monitor_open_log(FILE *out)
{
    monitor.log = (struct log_writer){.out = out};
    monitor.jobs = monitor.tasks = monitor.samples = 0;
    monitor.status = STATUS_GOOD;
    monitor.interrupted = false;
    skipped_jobs = 0;
    /* The firmware may have left a line unfinished. */
    putc('\n', out);
    log_record(&monitor.log, "log", machine_describe());
    machine_say();
}

void monitor_close_log(void)
{
    if (skipped_jobs) {
        monitor_note("error", "interrupted, so %" PRIu64 " more job%s did not run", skipped_jobs,
                     skipped_jobs == 1 ? "" : "s");
        monitor.status = MAX(monitor.status, STATUS_FAILED);
    }
    for (size_t i = 0; i < REGISTRY_COUNT(monitor_jobs); i++)
        if (REGISTRY_AT(monitor_jobs, i)->log_closing)
            REGISTRY_AT(monitor_jobs, i)->log_closing();
    if (!last_word)
        monitor_say("\nEnd of the log: %" PRIu64 " job%s, %s.", monitor.jobs,
                    monitor.jobs == 1 ? "" : "s", monitor.status ? "with errors" : "no errors");
    log_record(&monitor.log, "end",
               json_pack("{siso*}", "status", (int)monitor.status, "last_word",
                         last_word ? json_true() : NULL));
    say_last_word();
}

void monitor_refuse(const struct error *err)
{
    monitor_note("error", "%s", err->text);
    monitor.status = STATUS_REFUSED;
}

static enum status run_job(const struct job *job, struct error *err)
{
    for (size_t i = 0; i < REGISTRY_COUNT(monitor_jobs); i++)
        if (!strcmp(REGISTRY_AT(monitor_jobs, i)->name, job->command->name))
            return REGISTRY_AT(monitor_jobs, i)->run(job, err);
    fail(err, "%s does not run on this target", job->command->name);
    return STATUS_REFUSED;
}

static void run_line(const char *line, size_t more)
{
    if (monitor.interrupted) {
        skipped_jobs++;
        return;
    }
    say_last_word();
    monitor.log.job = ++monitor.jobs;
    struct error err = {""};
    struct job *job = job_parse_line(line, &err);
    log_record(&monitor.log, "job",
               json_pack("{ssso}", "command", job ? job->command->name : "", "line",
                         log_string(job ? job->line : line)));
    monitor_say("\nJob %" PRIu64 ": %s", monitor.jobs, job ? job->line : line);
    if (monitor.show_progress)
        monitor.show_progress(monitor.jobs, monitor.jobs + more, job ? job->line : line);

    enum status status = job ? run_job(job, &err) : STATUS_REFUSED;
    if (status != STATUS_GOOD && err.text[0])
        monitor_note("error", "%s", err.text);
    log_record(&monitor.log, "done", json_pack("{si}", "status", (int)status));
    monitor.log.job = 0;
    if (status > monitor.status)
        monitor.status = status;
    job_free(job);
}

void monitor_run_jobs(const void *job_file, size_t size)
{
    struct job_file file;
    struct error err;
    if (!job_file_read(&file, job_file, size, &err))
        monitor_refuse(&err);
    for (size_t i = 0; i < file.count; i++)
        run_line(file.lines[i].text, file.count - i - 1);
    job_file_free(&file);
}

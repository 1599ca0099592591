#include "host/report/verdict.h"

#include <stdlib.h>

#include "host/report/describe.h"
#include "host/report/text.h"
#include "host/report/writing.h"
#include "lib/base/text.h"
#include "lib/log/log.h"

#define TOP_ROWS 10

void verdict_free(void *data)
{
    struct verdict *verdict = data;
    g_free(verdict->name);
    g_free(verdict->failure);
    free(verdict->details);
    g_free(verdict);
}

static char *why_failed(const struct report_job *job)
{
    if (job->status == 0 && !job->damaged)
        return NULL;
    size_t index;
    const json_t *note;
    json_array_foreach (job->notes, index, note)
        if (g_str_equal(report_text(note, "level"), "error"))
            return g_strdup_printf("%s: %s", describe_status(job), report_text(note, "text"));
    size_t place;
    const json_t *result, *value;
    json_array_foreach (job->results, index, result)
        json_array_foreach (json_object_get(result, "values"), place, value)
            if (job->status == 1 && json_object_get(value, "unsupported"))
                return g_strdup_printf("failed: %s is not supported", report_text(value, "name"));
    return g_strdup(describe_status(job));
}

static struct verdict *judge_job(const struct report_job *job)
{
    struct verdict *verdict = g_new0(struct verdict, 1);
    verdict->name = g_strdup_printf("job %u: %s", job->number, describe_job(job));
    verdict->group = *job->command ? job->command : "job";
    verdict->failure = why_failed(job);
    size_t index;
    const json_t *task;
    json_array_foreach (job->tasks, index, task)
        verdict->ns += log_get_count(json_object_get(task, "exit"), "ns");

    struct text text;
    text_write_job(job, &(struct report_options){.top = TOP_ROWS}, text_open(&text));
    verdict->details = text_close(&text);
    return verdict;
}

static struct verdict *judge_log(const struct report *report, bool jobs_passed)
{
    struct verdict *verdict = g_new0(struct verdict, 1);
    verdict->name = g_strdup("the log is whole");
    verdict->group = "log";
    if (report->damage->len)
        verdict->failure = g_strdup(report->damage->pdata[0]);
    else if (jobs_passed && report_status(report) != 0)
        verdict->failure = g_strdup("the monitor reports a failure outside any job");

    struct text text;
    FILE *out = text_open(&text);
    for (guint i = 0; i < report->boots->len; i++)
        text_write_boot(report->boots->pdata[i], out);
    for (guint i = 0; i < report->damage->len; i++)
        fprintf(out, "%s\n", (const char *)report->damage->pdata[i]);
    verdict->details = text_close(&text);
    return verdict;
}

GPtrArray *verdicts_new(const struct report *report)
{
    GPtrArray *verdicts = g_ptr_array_new_with_free_func(verdict_free);
    bool jobs_passed = true;
    for (guint i = 0; i < report->jobs->len; i++) {
        struct verdict *verdict = judge_job(report->jobs->pdata[i]);
        jobs_passed &= !verdict->failure;
        g_ptr_array_add(verdicts, verdict);
    }
    g_ptr_array_add(verdicts, judge_log(report, jobs_passed));
    return verdicts;
}

static void write_case(const struct verdict *verdict, FILE *out)
{
    markup(out, "    <testcase classname=\"baremeter.%s\" name=\"%s\" time=\"%.3f\">\n",
           verdict->group, verdict->name, (double)verdict->ns / 1e9);
    if (verdict->failure)
        markup(out, "      <failure message=\"%s\"/>\n", verdict->failure);
    markup(out, "      <system-out>%s</system-out>\n    </testcase>\n", verdict->details);
}

void verdicts_write_junit(const GPtrArray *verdicts, FILE *out)
{
    unsigned failures = 0;
    for (guint i = 0; i < verdicts->len; i++)
        failures += ((const struct verdict *)verdicts->pdata[i])->failure != NULL;

    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"baremeter\" tests=\"%u\" failures=\"%u\" errors=\"0\">\n",
            verdicts->len, failures);
    for (guint i = 0; i < verdicts->len; i++)
        write_case(verdicts->pdata[i], out);
    fputs("  </testsuite>\n</testsuites>\n", out);
}

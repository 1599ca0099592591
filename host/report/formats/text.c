/* The report for a terminal. */
#include <string.h>

#include "host/report/describe.h"
#include "host/report/details.h"
#include "host/report/kpdata.h"
#include "host/report/profile_table.h"
#include "host/report/relatives.h"
#include "host/report/text.h"
#include "host/report/writing.h"

#define OUTPUT_LINES 10
#define OUTPUT_WIDTH 200

static void write_profile(const struct profile *profile, const struct report_options *options,
                          FILE *out)
{
    if (profile != profile->first_event) /* they share a table */
        return;
    for (const struct profile *event = profile; event; event = event->next_event) {
        g_autofree char *summary = describe_profile(event), *cuts = describe_cuts(event);
        sentence_write("", summary, out);
        if (cuts)
            sentence_write("", cuts, out);
    }
    unsigned hidden;
    if (profile->is_histogram && options->by == BY_FUNCTION)
        hidden = kpdata_write_table(profile, options->top, out);
    else
        table_finish_text(profile_table(profile, options, &hidden), out);
    if (hidden)
        fprintf(out, "  and %u more: `baremeter report --top 0` shows all\n", hidden);
    for (const struct profile *event = profile; event; event = event->next_event)
        details_write(event, options, false, out);
}

void text_write_top(const struct report_job *job, unsigned rows, FILE *out)
{
    const struct report_options options = {.top = rows, .width = table_width_for(out)};
    g_autoptr(GPtrArray) problems = g_ptr_array_new();
    for (guint i = 0; i < job->profiles->len; i++) {
        write_profile(job->profiles->pdata[i], &options, out);
        describe_problems(job->profiles->pdata[i], problems);
    }
    for (guint i = 0; i < problems->len; i++)
        sentence_write("warning: ", problems->pdata[i], out);
}

static void write_output(const struct report_job *job, const GString *output, FILE *out)
{
    g_autofree char *text = describe_output(output);
    const char *line = text;
    for (int shown = 0; line && *line && shown < OUTPUT_LINES; shown++) {
        const size_t length = strcspn(line, "\n");
        const glong characters = g_utf8_strlen(line, (gssize)length);
        const char *end = g_utf8_offset_to_pointer(line, MIN(characters, OUTPUT_WIDTH));
        fprintf(out, "  | %.*s%s\n", (int)(end - line), line, end < line + length ? "..." : "");
        line += length + (line[length] == '\n');
    }
    if (!line || *line)
        fprintf(out, "  | (%s: `baremeter report --format output --job %u` writes it)\n",
                line ? "there is more" : "binary data", job->number);
}

static void write_notes(const json_t *records, FILE *out)
{
    size_t index;
    const json_t *record;
    json_array_foreach (records, index, record) {
        if (!g_str_equal(report_text(record, "type"), "note"))
            continue;
        g_autofree char *lead = g_strconcat(report_text(record, "level"), ": ", NULL);
        sentence_write(lead, report_text(record, "text"), out);
    }
}

void text_write_job(const struct report_job *job, const struct report_options *options, FILE *out)
{
    write_notes(job->notes, out);
    write_output(job, job->output[0], out);
    write_output(job, job->output[1], out);
    report_write_results(job, false, out);
    for (guint i = 0; i < job->profiles->len; i++)
        write_profile(job->profiles->pdata[i], options, out);
}

static void write_job(const struct report_job *job, const struct report_options *options, FILE *out)
{
    fprintf(out, "\nJob %u", job->number);
    if (job->status != 0 || job->damaged)
        fprintf(out, " (%s)", describe_status(job));
    fprintf(out, ": %s\n", describe_job(job));
    text_write_job(job, options, out);
}

void text_write_boot(const struct report_boot *boot, FILE *out)
{
    const char *source = report_text(boot->header, "source");
    g_autofree char *machine = describe_machine(boot);
    g_autofree char *meaning =
        g_strconcat(describe_source(source), ". ", describe_caveat(source), NULL);
    sentence_write("Machine: ", machine, out);
    sentence_write("Source: ", meaning, out);
    write_notes(boot->records, out);
}

static bool write_text(const struct report *report, const struct report_options *options, FILE *out,
                       struct error *err)
{
    if (options->focus.function)
        return relatives_write(report, options, out, err);
    for (guint i = 0, next = 0; i < report->boots->len; i++) {
        const struct report_boot *boot = report->boots->pdata[i];
        if (report->boots->len > 1)
            fprintf(out, "%sBoot %u of %u\n", i ? "\n" : "", boot->number, report->boots->len);
        text_write_boot(boot, out);
        for (const guint end = report_end_of_boot(report, boot, next); next < end; next++)
            write_job(report->jobs->pdata[next], options, out);
    }
    if (report->damage->len)
        fputs("\nThe capture is damaged, so this report is incomplete.\n", out);
    return true;
}

static const struct report_format text = {"text", FORMAT_FOCUS, write_text};
REPORT_FORMAT(text);

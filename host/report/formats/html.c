/* One page that needs no other file and no network. */
#include "host/report/describe.h"
#include "host/report/details.h"
#include "host/report/page.h"
#include "host/report/profile_table.h"
#include "host/report/writing.h"
#include "lib/log/log.h"

#define FEWEST_FOR_LIST 3

static void write_fact(const char *label, const char *text, FILE *out)
{
    if (*text)
        markup(out, "<div><dt>%s</dt><dd>%s</dd></div>\n", label, text);
}

static void write_amount(const char *label, uint64_t amount, double scale, const char *unit,
                         FILE *out)
{
    g_autofree char *text = g_strdup_printf("%.0f %s", (double)amount / scale, unit);
    write_fact(label, amount ? text : "", out);
}

static void write_notes(const json_t *records, FILE *out)
{
    size_t index;
    const json_t *record;
    json_array_foreach (records, index, record) {
        const char *level = report_text(record, "level");
        if (g_str_equal(report_text(record, "type"), "note"))
            page_banner(level, level, report_text(record, "text"), out);
    }
}

static void write_boot(const struct report *report, const struct report_boot *boot, FILE *out)
{
    const json_t *machine = json_object_get(boot->header, "machine");
    const json_t *cpu = json_array_get(json_object_get(boot->header, "cpus"), 0);
    const json_t *pmu = json_object_get(cpu, "pmu");
    const char *source = report_text(boot->header, "source");
    g_autofree char *label = g_strdup_printf("Source: %s.", describe_source(source));
    g_autofree char *name = describe_machine(boot);

    fputs("<section class=\"boot\">\n", out);
    if (report->boots->len > 1)
        fprintf(out, "<h2>Boot %u of %u</h2>\n", boot->number, report->boots->len);
    page_banner(source, label, describe_caveat(source), out);
    write_notes(boot->records, out);
    fputs("<dl>\n", out);
    write_fact("Machine", name, out);
    write_fact("PMU", report_text(pmu, "name"), out);
    write_amount("Counters", json_array_size(json_object_get(pmu, "counters")), 1, "general", out);
    write_fact("Why no PMU", report_text(pmu, "why_not"), out);
    write_fact("Microcode", report_text(machine, "microcode"), out);
    write_fact("Hypervisor", report_text(machine, "hypervisor"), out);
    write_amount("Tick rate", log_get_count(machine, "tick_hz"), 1e6, "MHz", out);
    write_amount("Free memory", log_get_count(machine, "memory_bytes"), 1 << 20, "MiB", out);
    write_fact("baremeter", report_text(boot->header, "version"), out);
    fputs("</dl></section>\n", out);
}

static void write_graph(const struct profile *profile, FILE *out)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, (void *)profile);
    struct node *root = tree_new(one, (struct focus){0});
    page_graph(
        &(struct flame){.root = root},
        (const char *const[]){"user", "task", "inlined", "inlined", "kernel", "kernel", NULL},
        profile->has_callers ? "" : " Record with -g to see callers.", out);
    tree_free(root);
}

static void write_profile(const struct profile *profile, const struct report_options *options,
                          FILE *out)
{
    g_autofree char *summary = describe_profile(profile);
    markup(out, "<h3>%s</h3>\n", summary);
    g_autoptr(GPtrArray) problems = g_ptr_array_new();
    describe_problems(profile, problems);
    for (guint i = 0; i < problems->len; i++)
        page_banner("warning", "warning", problems->pdata[i], out);
    g_autofree char *cuts = describe_cuts(profile);
    if (profile->cut)
        page_banner("warning", "warning", cuts, out);
    else if (cuts)
        markup(out, "<p class=\"question\">%s</p>\n", cuts);
    if (profile->samples == 0)
        return;
    fputs("<div class=\"profile\">\n", out);
    write_graph(profile, out);
    unsigned hidden;
    table_finish_html(profile_table(profile, options, &hidden), out);
    if (hidden)
        fprintf(out, "<p>%u more rows are left out: raise --top to see them.</p>\n", hidden);
    fputs("</div>\n", out);
    details_write(profile, options, true, out);
}

static void write_output(const char *label, const GString *output, FILE *out)
{
    g_autofree char *text = describe_output(output);
    if (output->len)
        markup(out, "<details><summary>%s%s</summary><pre>%s</pre></details>\n", label,
               output->len == REPORT_OUTPUT_BYTES ? " (its beginning)" : "",
               text ? text : "binary data");
}

static void write_job(const struct report_job *job, const struct report_options *options, FILE *out)
{
    markup(out,
           "<section class=\"job\" id=\"job-%u\">"
           "<h2>Job %u <code>%s</code> <span class=\"badge %s\">%s</span></h2>\n",
           job->number, job->number, describe_job(job), describe_status(job), describe_status(job));
    write_notes(job->notes, out);
    write_output("Standard output", job->output[0], out);
    write_output("Standard error", job->output[1], out);
    report_write_results(job, true, out);
    for (guint i = 0; i < job->profiles->len; i++)
        write_profile(job->profiles->pdata[i], options, out);
    fputs("</section>\n", out);
}

static void write_job_list(const struct report *report, guint first, guint end, FILE *out)
{
    fputs("<nav><ol>\n", out);
    for (guint i = first; i < end; i++) {
        const struct report_job *job = report->jobs->pdata[i];
        markup(out, "<li value=\"%u\"><a href=\"#job-%u\">%s</a>", job->number, job->number,
               describe_job(job));
        if (job->status != 0 || job->damaged)
            markup(out, " <span class=\"badge\">%s</span>", describe_status(job));
        fputs("</li>\n", out);
    }
    fputs("</ol></nav>\n", out);
}

static void write_head(const struct report *report, FILE *out)
{
    page_begin("report", report->jobs->len == 1 ? describe_job(report->jobs->pdata[0]) : "report",
               out);
    for (guint i = 0; i < report->damage->len; i++)
        page_banner("error", "The capture is damaged:", report->damage->pdata[i], out);
}

static bool write_html(const struct report *report, const struct report_options *options, FILE *out,
                       struct error *err)
{
    (void)err;
    write_head(report, out);
    for (guint i = 0, next = 0; i < report->boots->len; i++) {
        const struct report_boot *boot = report->boots->pdata[i];
        const guint end = report_end_of_boot(report, boot, next);
        write_boot(report, boot, out);
        if (end - next >= FEWEST_FOR_LIST)
            write_job_list(report, next, end, out);
        for (; next < end; next++)
            write_job(report->jobs->pdata[next], options, out);
    }
    page_end(out);
    return true;
}

static const struct report_format html = {"html", 0, write_html};
REPORT_FORMAT(html);

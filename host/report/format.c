#include "host/report/format.h"

#include <inttypes.h>

#include "host/report/describe.h"

REGISTRY(report_formats, report_format);
REGISTRY(report_sections, report_section);

const struct report_format *report_format_find(const char *name, struct error *err)
{
    g_autoptr(GString) known = g_string_new("");
    for (size_t i = 0; i < REGISTRY_COUNT(report_formats); i++) {
        const struct report_format *format = REGISTRY_AT(report_formats, i);
        if (g_str_equal(format->name, name))
            return format;
        g_string_append_printf(known, "%s%s", i ? ", " : "", format->name);
    }
    fail(err, "unknown format '%s': the formats are %s", name, known->str);
    return NULL;
}

static bool has_own_section(const json_t *result, bool html)
{
    for (size_t i = 0; i < REGISTRY_COUNT(report_sections); i++) {
        const struct report_section *section = REGISTRY_AT(report_sections, i);
        if ((html ? section->html : section->text) &&
            g_strcmp0(section->kind, report_text(result, "kind")) == 0)
            return true;
    }
    return false;
}

void report_write_results(const struct report_job *job, bool html, FILE *out)
{
    json_auto_t *common = json_array();
    size_t index;
    json_t *result;
    json_array_foreach (job->results, index, result)
        if (!has_own_section(result, html))
            json_array_append(common, result);
    struct table *table = describe_results(common);
    table_fit(table, table_screen_width(out));
    (html ? table_finish_html : table_finish_text)(table, out);

    for (size_t i = 0; i < REGISTRY_COUNT(report_sections); i++) {
        const struct report_section *section = REGISTRY_AT(report_sections, i);
        if (html ? section->html : section->text)
            (html ? section->html : section->text)(job, out);
    }
}

static bool add_up(const struct profile *a, const struct profile *b, struct error *err)
{
    if (a->event == b->event && a->period == b->period && a->source == b->source)
        return true;
    if (a->first_event == b->first_event)
        return fail(err,
                    "job %u sampled both %s and %s, which do not add up: choose one with --event",
                    a->job->number, a->event, b->event);
    return fail(err,
                "job %u sampled %s every %" PRIu64 " (%s) and job %u %s every %" PRIu64
                " (%s), which do not add up: choose one with --job",
                a->job->number, a->event, a->period, a->source, b->job->number, b->event, b->period,
                b->source);
}

static void gather(const struct report *report, bool histograms, GPtrArray *profiles)
{
    for (guint i = 0; i < report->jobs->len; i++) {
        const struct report_job *job = report->jobs->pdata[i];
        for (guint j = 0; j < job->profiles->len; j++) {
            struct profile *profile = job->profiles->pdata[j];
            if (profile->samples && profile->is_histogram == histograms && !profile->superseded)
                g_ptr_array_add(profiles, profile);
        }
    }
}

GPtrArray *report_profiles(const struct report *report, unsigned needs, struct error *err)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    gather(report, false, profiles);
    if (profiles->len == 0) /* never both, since a histogram may hold the same samples again */
        gather(report, true, profiles);
    if (needs & NEED_SAMPLES && profiles->len &&
        ((struct profile *)profiles->pdata[0])->is_histogram) {
        fail(err,
             "kprof's histogram has no single samples: take them with record or kprof opstart");
        return NULL;
    }
    for (guint i = 1; needs & NEED_ALIKE && i < profiles->len; i++)
        if (!add_up(profiles->pdata[0], profiles->pdata[i], err))
            return NULL;
    if (profiles->len)
        return g_steal_pointer(&profiles);
    if (report->settings.event)
        fail(err, "no sample is of an event named '%s': `baremeter report` lists them",
             report->settings.event);
    else if (report->settings.task)
        fail(err, "no sample is of a task named '%s': `--by task` lists them",
             report->settings.task);
    else
        fail(err, "this format shows samples, and there are none: `baremeter record` takes them");
    return NULL;
}

struct node *report_tree(const GPtrArray *profiles, struct focus focus, struct error *err)
{
    if (focus.function && !((const struct profile *)profiles->pdata[0])->has_callers) {
        fail(err, "the samples have no stacks, so no callers or callees: use record -g");
        return NULL;
    }
    struct node *root = tree_new(profiles, focus);
    if (root->total)
        return root;
    tree_free(root);
    fail(err, "no stack has a function named '%s': `baremeter report` lists them", focus.function);
    return NULL;
}

guint report_end_of_boot(const struct report *report, const struct report_boot *boot, guint first)
{
    guint end = first;
    while (end < report->jobs->len &&
           ((const struct report_job *)report->jobs->pdata[end])->boot == boot)
        end++;
    return end;
}

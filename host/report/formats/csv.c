/* One table, in RFC 4180's quoting: a row for each value of a result, and each row of a profile. */
#include <inttypes.h>
#include <string.h>

#include "host/report/format.h"
#include "lib/base/text.h"

#define HEADER                                                                                     \
    "job,kind,name,parameter,cpu,metric,value,unit,source,estimated,unsupported,"                  \
    "module,function,percent,error,total,total_percent,total_error,min,low,high\n"

/* Writes a comma and text. A leading quote keeps a spreadsheet from running it as a formula. */
static void write_text(const char *text, FILE *out)
{
    g_autoptr(GString) cell = g_string_new(text_is_formula(text) ? "'" : "");
    g_string_append(cell, text);
    g_string_replace(cell, "\"", "\"\"", 0);
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
    fprintf(out, ",%s%s%s", quote, cell->str, quote);
}

static void write_member(const json_t *record, const char *key, FILE *out)
{
    if (json_is_number(json_object_get(record, key)))
        fprintf(out, ",%s", report_text(record, key));
    else
        write_text(report_text(record, key), out);
}

static void write_result(const struct report_job *job, const json_t *result, FILE *out)
{
    static const char *const of_result[] = {"kind", "name", "parameter", "cpu"};
    static const char *const of_value[] = {"name",   "value",     "unit",
                                           "source", "estimated", "unsupported"};
    static const char *const of_spread[] = {"min", "low", "high"};
    size_t index;
    const json_t *value;
    json_array_foreach (json_object_get(result, "values"), index, value) {
        fprintf(out, "%u", job->number);
        for (size_t i = 0; i < G_N_ELEMENTS(of_result); i++)
            write_member(result, of_result[i], out);
        for (size_t i = 0; i < G_N_ELEMENTS(of_value); i++)
            write_member(value, of_value[i], out);
        fputs(",,,,,,,", out);
        for (size_t i = 0; i < G_N_ELEMENTS(of_spread); i++)
            write_member(value, of_spread[i], out);
        putc('\n', out);
    }
}

static void write_share(uint64_t samples, uint64_t all, FILE *out)
{
    fprintf(out, ",%.4f,%.4f", share_percent(samples, all), share_error(samples, all));
}

static void write_row(const struct profile *profile, const struct row *row, enum grouping by,
                      FILE *out)
{
    fprintf(out, "%u,%s", profile->job->number, grouping_names[by]);
    write_text(row->name, out);
    fprintf(out, ",,%s", by == BY_CPU && !profile->is_histogram ? row->name : "");
    write_text(profile->event, out);
    fprintf(out, ",%" PRIu64 ",samples", row->self);
    write_text(profile->source, out);
    fputs(",,", out);
    write_text(row->function ? row->function->module->name : "", out);
    write_text(row->function ? row->function->name : "", out);
    write_share(row->self, profile->samples, out);
    if (row->function && profile->has_callers) {
        fprintf(out, ",%" PRIu64, row->total);
        write_share(row->total, profile->samples, out);
    } else {
        fputs(",,,", out);
    }
    fputs(",,,\n", out);
}

static void write_profile(const struct profile *profile, const struct report_options *options,
                          FILE *out)
{
    g_autoptr(GPtrArray) rows = rows_new(profile, options->by);
    for (guint i = 0; i < rows->len && (!options->top || i < options->top); i++)
        write_row(profile, rows->pdata[i], options->by, out);
}

static bool write_csv(const struct report *report, const struct report_options *options, FILE *out,
                      struct error *err)
{
    (void)err;
    fputs(HEADER, out);
    for (guint i = 0; i < report->jobs->len; i++) {
        const struct report_job *job = report->jobs->pdata[i];
        for (size_t j = 0; j < json_array_size(job->results); j++)
            write_result(job, json_array_get(job->results, j), out);
        for (guint j = 0; j < job->profiles->len; j++)
            write_profile(job->profiles->pdata[j], options, out);
    }
    return true;
}

static const struct report_format csv = {"csv", 0, write_csv};
REPORT_FORMAT(csv);

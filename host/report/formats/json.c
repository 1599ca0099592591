/* The whole capture as one JSON document, with samples added up. */
#include <math.h>

#include "host/report/describe.h"
#include "host/report/details.h"
#include "host/report/writing.h"
#include "lib/log/log.h"

/* A record's members, less what only the log needs. */
static json_t *members_of(const json_t *record)
{
    json_t *members = json_copy((json_t *)record);
    json_object_del(members, "type");
    json_object_del(members, "columns");
    return members;
}

static json_t *members_of_each(const json_t *records)
{
    json_t *list = json_array();
    size_t index;
    const json_t *record;
    json_array_foreach (records, index, record)
        json_array_append_new(list, members_of(record));
    return list;
}

static double rounded(double percent)
{
    return round(percent * 1e4) / 1e4;
}

static json_t *row_json(const struct profile *profile, const struct row *row, enum grouping by)
{
    const uint64_t all = profile->samples;
    json_t *json = json_pack("{sssIsfsf}", "name", row->name, "self", (json_int_t)row->self,
                             "self_percent", rounded(share_percent(row->self, all)), "self_error",
                             rounded(share_error(row->self, all)));
    if (!row->function)
        return json;
    if (profile->has_callers)
        json_object_update_new(json,
                               json_pack("{sIsfsf}", "total", (json_int_t)row->total,
                                         "total_percent", rounded(share_percent(row->total, all)),
                                         "total_error", rounded(share_error(row->total, all))));
    if (profile->has_callers && row_may_be_low(row, profile))
        json_object_set_new(json, "total_may_be_low", json_true());
    if (row->function->identity.file)
        json_object_set_new(json, "file", json_string(row->function->identity.file));
    json_object_update_new(json, json_pack("{ss*sssb}", "function",
                                           by == BY_LINE ? row->function->name : NULL, "module",
                                           row->function->module->name, "inlined",
                                           row->function->always_inlined));
    return json;
}

static json_t *rows_json(const struct profile *profile, enum grouping by, unsigned top)
{
    g_autoptr(GPtrArray) rows = rows_new(profile, by);
    json_t *list = json_array();
    for (guint i = 0; i < rows->len && (!top || i < top); i++) {
        const struct row *row = rows->pdata[i];
        if (row->self || profile->has_callers)
            json_array_append_new(list, row_json(profile, row, by));
    }
    return list;
}

static json_t *profile_json(const struct profile *profile, const struct report_options *options)
{
    json_t *json = members_of(profile->facts), *modules = json_array();
    for (guint i = 0; i < profile->modules->len; i++) {
        struct module *module = profile->modules->pdata[i];
        json_array_append_new(modules,
                              json_pack("{ssssss*}", "name", module->name, "build_id",
                                        module->build_id, "warning", module_problem(module)));
    }
    json_object_set_new(json, "samples", json_integer((json_int_t)profile->samples));
    if (profile->has_callers)
        json_object_set_new(json, "cut_stacks", json_integer((json_int_t)profile->cut));
    json_object_update_new(json, json_pack("{so*}", "details", details_json(profile)));
    json_object_set_new(json, "modules", modules);
    json_object_set_new(json, "functions", rows_json(profile, BY_FUNCTION, options->top));
    if (options->by != BY_FUNCTION) {
        g_autofree char *key = g_strconcat("by_", grouping_names[options->by], NULL);
        json_object_set_new(json, key, rows_json(profile, options->by, options->top));
    }
    return json;
}

/* NULL unless it is text. */
static json_t *output_json(const GString *output)
{
    return json_stringn(output->str, output->len);
}

static json_t *job_json(const struct report_job *job, const struct report_options *options)
{
    json_t *profiles = json_array();
    for (guint i = 0; i < job->profiles->len; i++)
        json_array_append_new(profiles, profile_json(job->profiles->pdata[i], options));
    return json_pack("{sisisssssssosososo*so*sosO}", "job", job->number, "boot", job->boot->number,
                     "command", job->command, "line", job->line, "status", describe_status(job),
                     "notes", members_of_each(job->notes), "tasks", members_of_each(job->tasks),
                     "results", members_of_each(job->results), "stdout",
                     output_json(job->output[0]), "stderr", output_json(job->output[1]), "profiles",
                     profiles, "records", job->records);
}

static bool write_json(const struct report *report, const struct report_options *options, FILE *out,
                       struct error *err)
{
    (void)err;
    json_t *boots = json_array(), *jobs = json_array(), *damage = json_array();
    for (guint i = 0; i < report->boots->len; i++) {
        const struct report_boot *boot = report->boots->pdata[i];
        json_t *json = members_of(boot->header);
        json_object_update_new(json,
                               json_pack("{sisO}", "boot", boot->number, "records", boot->records));
        json_array_append_new(boots, json);
    }
    for (guint i = 0; i < report->jobs->len; i++)
        json_array_append_new(jobs, job_json(report->jobs->pdata[i], options));
    for (guint i = 0; i < report->damage->len; i++)
        json_array_append_new(damage, log_string(report->damage->pdata[i]));

    json_auto_t *document = json_pack("{sbsososo}", "whole", report->damage->len == 0, "damage",
                                      damage, "boots", boots, "jobs", jobs);
    document_write(document, out);
    return true;
}

static const struct report_format json = {"json", FORMAT_OUTPUT, write_json};
REPORT_FORMAT(json);

#include "host/compare/machines.h"

#include "host/bench/words.h"
#include "host/compare/pairing.h"
#include "host/report/describe.h"
#include "host/report/page.h"
#include "host/report/profile_table.h"
#include "host/report/writing.h"
#include "lib/log/log.h"

/*
 * The rows are JSON from the start: {"result", "metric", "values"}, with a value or null for
 * each log. A profile's functions are rows too, with their shares.
 */
struct sheet {
    size_t logs;
    json_t *groups; /* a result's label -> its metrics -> rows; both keep their order */
};

/* It takes `value` over. `key` tells the result's rows apart. */
static void put(struct sheet *sheet, const char *label, const char *key, const char *metric,
                size_t log, json_t *value)
{
    if (!json_object_get(sheet->groups, label))
        json_object_set_new(sheet->groups, label, json_object());
    json_t *group = json_object_get(sheet->groups, label);
    if (!json_object_get(group, key)) {
        json_t *values = json_array();
        while (json_array_size(values) < sheet->logs)
            json_array_append_new(values, json_null());
        json_object_set_new(
            group, key,
            json_pack("{ss ss so}", "result", label, "metric", metric, "values", values));
    }
    json_array_set_new(json_object_get(json_object_get(group, key), "values"), log, value);
}

static void put_values(struct sheet *sheet, const char *label, size_t log, const json_t *result)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    size_t index;
    json_t *value;
    json_array_foreach (json_object_get(result, "values"), index, value) {
        const char *name = report_text(value, "name");
        const guint turn = GPOINTER_TO_UINT(g_hash_table_lookup(seen, name)) + 1;
        g_hash_table_insert(seen, (void *)name, GUINT_TO_POINTER(turn));
        g_autofree char *key = g_strdup_printf("%u %s", turn, name);
        put(sheet, label, key, name, log, json_incref(value));
    }
}

/* A function that leads in any log has a row, so all are put down now and thinned out later. */
static void put_functions(struct sheet *sheet, const char *label, size_t log,
                          const struct profile *profile, unsigned top)
{
    g_autoptr(GPtrArray) rows = rows_new(profile, BY_FUNCTION);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        g_autofree char *key =
            g_strconcat(profile->event, " ", row->function->module->name, " ", row->name, NULL);
        g_autofree char *metric = g_strconcat("  ", row->name, NULL);
        if (row->self)
            put(sheet, label, key, metric, log,
                json_pack("{sf ss ss sb}", "value", share_percent(row->self, profile->samples),
                          "unit", "percent", "source", profile->source, "minor", top && i >= top));
    }
}

static bool is_minor(const json_t *row)
{
    size_t index;
    const json_t *value;
    json_array_foreach (json_object_get(row, "values"), index, value)
        if (!json_is_null(value) && !log_get_flag(value, "minor"))
            return false;
    return true;
}

/* Each log is paired with what the earlier ones measured, and adds what only it has. */
static json_t *make_rows(const struct machine_log *logs, size_t count, unsigned top)
{
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(GPtrArray) columns =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t log = 0; log < count; log++) {
        g_ptr_array_add(owned, measures_new(logs[log].report));
        GPtrArray *column = pairs_new(known, owned->pdata[log]);
        g_ptr_array_add(columns, column);
        for (guint i = known->len; i < column->len; i++)
            g_ptr_array_add(known, (void *)((struct pair *)column->pdata[i])->side[NEW]);
    }
    json_auto_t *groups = json_object();
    const GPtrArray *labelled = columns->pdata[count - 1];
    for (guint i = 0; i < labelled->len; i++) {
        const char *label = ((const struct pair *)labelled->pdata[i])->label;
        for (size_t log = 0; log < count; log++) {
            const GPtrArray *column = columns->pdata[log];
            const struct measure *measure =
                i < column->len ? ((const struct pair *)column->pdata[i])->side[NEW] : NULL;
            if (measure)
                put_values(&(struct sheet){count, groups}, label, log, measure->result);
            if (measure && measure->profile)
                put_functions(&(struct sheet){count, groups}, label, log, measure->profile, top);
        }
    }
    json_t *rows = json_array(), *group, *row;
    const char *label, *key;
    json_object_foreach (groups, label, group)
        json_object_foreach (group, key, row)
            if (!is_minor(row))
                json_array_append(rows, row);
    return rows;
}

static void add_value(struct table *table, const json_t *value)
{
    const json_t *figure = json_object_get(value, "value");
    const char *unit = report_text(value, "unit");
    const char *mark = g_str_equal(report_text(value, "source"), "simulated") ? "*"
                       : log_get_flag(value, "estimated")                     ? "~"
                                                                              : "";
    if (!value_is_measured(value))
        table_cell(table, json_is_null(value) ? "-" : "<not supported>");
    else if (g_str_equal(unit, "percent"))
        table_cell(table, "%s%.2f%%", mark, json_number_value(figure));
    else
        table_cell(table, "%s%s%s", mark,
                   json_is_integer(figure) ? report_text(value, "value")
                                           : words_figure(json_number_value(figure)).text,
                   g_str_equal(unit, "ns") ? " ns" : "");
}

static struct table *make_table(const struct machine_log *logs, size_t count, const json_t *rows)
{
    struct table *table = table_new();
    table_name_column(table, "result");
    table_name_column(table, "metric");
    for (size_t log = 0; log < count; log++)
        table_column(table, logs[log].name, ALIGN_RIGHT);
    const char *above = NULL;
    size_t index, log;
    const json_t *row, *value;
    json_array_foreach (rows, index, row) {
        const char *label = report_text(row, "result");
        table_cell(table, "%s", label == above ? "" : label);
        table_cell(table, "%s", report_text(row, "metric"));
        json_array_foreach (json_object_get(row, "values"), log, value)
            add_value(table, value);
        above = label;
    }
    return table;
}

static json_t *describe_log(const struct machine_log *log)
{
    const struct report_boot *boot = log->report->boots->pdata[0];
    g_autofree char *machine = describe_machine(boot);
    return json_pack("{ss ss ss sb}", "log", log->name, "machine", machine, "source",
                     report_text(boot->header, "source"), "good", !report_status(log->report));
}

static struct table *make_legend(const json_t *machines)
{
    struct table *table = table_new();
    table_column(table, "log", ALIGN_LEFT);
    table_name_column(table, "machine");
    table_column(table, "source", ALIGN_LEFT);
    table_column(table, "remark", ALIGN_LEFT);
    size_t index;
    const json_t *machine;
    json_array_foreach (machines, index, machine) {
        table_cell(table, "%s", report_text(machine, "log"));
        table_cell(table, "%s", report_text(machine, "machine"));
        table_cell(table, "%s", describe_source(report_text(machine, "source")));
        table_cell(table, "%s", log_get_flag(machine, "good") ? "" : "damaged, or a job failed");
    }
    return table;
}

bool machines_write(const struct machine_log *logs, size_t count, const char *format,
                    const struct report_options *options, FILE *out, struct error *err)
{
    if (!g_strv_contains((const char *const[]){"text", "html", "json", NULL}, format))
        return fail(err, "several logs stand side by side in text, html or json, not in %s",
                    format);
    json_auto_t *rows = make_rows(logs, count, options->top), *machines = json_array();
    for (size_t log = 0; log < count; log++)
        json_array_append_new(machines, describe_log(&logs[log]));
    if (g_str_equal(format, "json")) {
        json_auto_t *document = json_pack("{sO sO}", "machines", machines, "rows", rows);
        document_write(document, out);
        return true;
    }
    const bool html = g_str_equal(format, "html");
    struct table *const tables[] = {make_legend(machines), make_table(logs, count, rows)};
    if (html)
        page_begin("report", "machines side by side", out);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        fputs(i ? "\n" : "", out);
        table_fit(tables[i], options->width);
        (html ? table_finish_html : table_finish_text)(tables[i], out);
    }
    fprintf(out, html ? "<p>%s</p>\n" : "%s\n", "* simulated; ~ estimated; - not in that log");
    if (html)
        page_end(out);
    return true;
}

/* Google Benchmark's JSON, as its compare.py and CI dashboards read it. */
#include "host/bench/series.h"
#include "host/report/describe.h"
#include "host/report/writing.h"
#include "lib/log/log.h"

#define SCHEMA_VERSION 1

/* Its own keys, which no counter may take. */
static bool is_reserved(const json_t *row, const char *name)
{
    return g_str_equal(name, "ns") || json_object_get(row, name);
}

static const json_t *time_of(const json_t *point)
{
    json_auto_t *metric = json_pack("{ss}", "name", "ns");
    return series_value(point, metric);
}

static char *name_of(const json_t *point)
{
    GString *name = g_string_new(report_text(point, "name"));
    const char *axis = report_text(point, "axis");
    if (g_str_equal(axis, "peer"))
        g_string_append_printf(name, "/%s", report_text(point, "cpu"));
    if (json_object_get(point, "parameter") && !g_str_equal(axis, "threads"))
        g_string_append_printf(name, "/%s", report_text(point, "parameter"));
    if (log_get_count(point, "threads") > 1 || g_str_equal(axis, "threads"))
        g_string_append_printf(name, "/threads:%s", report_text(point, "threads"));
    return g_string_free(name, FALSE);
}

/* Of one run, or with SIZE_MAX the median. NULL if that run has none. */
static json_t *figure_of(const json_t *value, size_t run)
{
    return run == SIZE_MAX ? json_object_get(value, "value")
                           : json_array_get(json_object_get(value, "runs"), run);
}

static void add_counters(json_t *row, const json_t *point, size_t run)
{
    size_t i;
    const json_t *value;
    json_array_foreach (json_object_get(point, "values"), i, value) {
        const char *name = report_text(value, "name");
        json_t *figure = figure_of(value, run);
        g_autofree char *estimate = g_strconcat("estimated_", name, NULL);
        if (figure && g_str_equal(name, "GB/s"))
            json_object_set_new(row, "bytes_per_second",
                                json_real(json_number_value(figure) * 1e9));
        else if (figure && !is_reserved(row, name))
            json_object_set(row, json_object_get(value, "estimated") ? estimate : name, figure);
    }
}

struct family {
    const struct report_job *job;
    guint index, instance;
};

static json_t *row_of(const struct family *family, const json_t *point, size_t run)
{
    const json_t *time = time_of(point);
    const bool median = run == SIZE_MAX;
    g_autofree char *name = name_of(point);
    g_autofree char *shown = g_strconcat(name, median ? "_median" : "", NULL);
    const size_t runs = json_array_size(json_object_get(time, "runs"));
    const uint64_t operations = log_get_count(point, "iterations") * log_get_count(point, "ops");
    const char *source = report_text(family->job->boot->header, "source");
    json_t *row = json_pack(
        "{ss si si ss ss sI sI sI sO sO ss ss}", "name", shown, "family_index", family->index,
        "per_family_instance_index", family->instance, "run_name", name, "run_type",
        median ? "aggregate" : "iteration", "repetitions", (json_int_t)runs, "threads",
        (json_int_t)log_get_count(point, "threads"), "iterations",
        (json_int_t)(median ? runs : MAX(operations, 1)), "real_time", figure_of(time, run),
        "cpu_time", figure_of(time, run), "time_unit", "ns", "label",
        json_object_get(point, "emulated") ? "emulated: times describe no real CPU" : source);
    json_object_update_new(
        row, median ? json_pack("{ssss}", "aggregate_name", "median", "aggregate_unit", "time")
                    : json_pack("{sI}", "repetition_index", (json_int_t)run));
    add_counters(row, point, run);
    return row;
}

static void add_series(json_t *rows, struct family *family, const struct series *series)
{
    for (family->instance = 0; family->instance < series->points->len; family->instance++) {
        const json_t *point = series->points->pdata[family->instance];
        const size_t runs = json_array_size(json_object_get(time_of(point), "runs"));
        for (size_t run = 0; run < runs; run++)
            json_array_append_new(rows, row_of(family, point, run));
        if (runs > 1)
            json_array_append_new(rows, row_of(family, point, SIZE_MAX));
    }
    family->index++;
}

static json_t *context_of(const struct report_boot *boot)
{
    const json_t *machine = json_object_get(boot->header, "machine");
    return json_pack("{ss ss sI sI s[] ss ss si}", "host_name", report_text(machine, "cpu"),
                     "executable", "baremeter", "num_cpus",
                     (json_int_t)json_array_size(json_object_get(boot->header, "cpus")),
                     "mhz_per_cpu", (json_int_t)(log_get_count(machine, "tick_hz") / 1000000),
                     "caches", "library_build_type", "release", "source",
                     report_text(boot->header, "source"), "json_schema_version", SCHEMA_VERSION);
}

static bool write_gbench(const struct report *report, const struct report_options *options,
                         FILE *out, struct error *err)
{
    (void)options;
    json_auto_t *rows = json_array();
    struct family family = {0};
    const struct report_boot *boot = NULL; /* the first with a benchmark */
    for (guint i = 0; i < report->jobs->len; i++) {
        family.job = report->jobs->pdata[i];
        g_autoptr(GPtrArray) all = series_gather(family.job->results, NULL);
        for (guint j = 0; j < all->len; j++)
            add_series(rows, &family, all->pdata[j]);
        if (!boot && json_array_size(rows))
            boot = family.job->boot;
    }
    if (!boot)
        return fail(err, "this format shows benchmarks, and none was measured: `baremeter bench` "
                         "runs them");
    json_auto_t *document = json_pack("{sosO}", "context", context_of(boot), "benchmarks", rows);
    document_write(document, out);
    return true;
}

static const struct report_format gbench = {"gbench", 0, write_gbench};
REPORT_FORMAT(gbench);

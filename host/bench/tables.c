#include "host/bench/tables.h"

#include <math.h>

#include "host/bench/words.h"
#include "host/report/report.h"
#include "lib/log/log.h"

#define BAR_CELLS 24 /* half as many on a screen that is narrower than ROOMY */
#define ROOMY     120
#define FLAT      1.02 /* times the smallest figure: there is nothing to chart */
#define VAST      1e18 /* scales end here, so that their arithmetic stays finite */
#define LOG_ABOVE 20   /* times the smallest figure: a linear chart would hide the first steps */

static void add_spread_columns(struct table *table, const char *median)
{
    table_column(table, median, ALIGN_RIGHT);
    table_column(table, "minimum", ALIGN_RIGHT);
    table_may_drop(table, 4);
    table_column(table, "95% interval", ALIGN_RIGHT);
}

static void add_figure(struct table *table, const json_t *value, const char *key)
{
    const bool has = json_object_get(value, key);
    table_cell(table, "%s", has ? words_figure(log_get_number(value, key)).text : "");
}

/* `value` may be NULL. */
static void add_spread(struct table *table, const json_t *point, const json_t *value)
{
    if (series_problem(point))
        table_cell(table, "%s", json_object_get(point, "failed") ? "failed" : "skipped");
    else if (json_object_get(value, "unsupported"))
        table_cell(table, "<not supported>");
    else
        add_figure(table, value, "value");
    add_figure(table, value, "min");
    table_cell(table, "%s", words_interval(value).text);
}

static void add_point_in_full(struct table *table, const json_t *point)
{
    size_t i;
    const json_t *value;
    json_array_foreach (json_object_get(point, "values"), i, value) {
        table_cell(table, "%s", i ? "" : report_text(point, "name"));
        table_cell(table, "%s", i ? "" : words_parameter(point).text);
        add_spread(table, point, value);
        table_cell(table, "%s", series_problem(point) ? "" : words_metric(value).text);
        table_cell(table, "%s%s", report_text(value, "unsupported"),
                   i ? "" : words_remark(point).text);
    }
}

struct table *bench_full_table(const struct series *const *series, size_t count, unsigned width)
{
    struct table *table = table_new();
    table_fit(table, width);
    table_column(table, "benchmark", ALIGN_LEFT);
    table_column(table, "parameter", ALIGN_RIGHT);
    add_spread_columns(table, "median");
    table_column(table, "per operation", ALIGN_LEFT);
    table_column(table, "remark", ALIGN_LEFT);
    table_may_sink(table);
    for (size_t i = 0; i < count; i++)
        for (guint j = 0; j < series[i]->points->len; j++)
            add_point_in_full(table, series[i]->points->pdata[j]);
    return table;
}

struct scale bench_scale(const struct series *series, const json_t *metric)
{
    struct scale scale = {INFINITY, -INFINITY, false};
    for (guint i = 0; i < series->points->len; i++) {
        const json_t *value = series_value(series->points->pdata[i], metric);
        const double figure = CLAMP(log_get_number(value, "value"), -VAST, VAST);
        if (value) {
            scale.least = fmin(scale.least, figure);
            scale.most = fmax(scale.most, figure);
        }
    }
    scale.logarithmic = scale.least > 1 / VAST && scale.most > LOG_ABOVE * scale.least;
    return scale;
}

static void add_bar(struct table *table, const json_t *value, struct scale scale, int cells)
{
    const double figure = log_get_number(value, "value"), floor = scale.least / 1.5;
    const double share = figure <= 0         ? 0
                         : scale.logarithmic ? log(figure / floor) / log(scale.most / floor)
                                             : figure / scale.most;
    g_autofree char *bar = g_strnfill((size_t)CLAMP(ceil(share * cells - 0.25), 0, cells), '#');
    table_cell(table, "%s", bar);
}

static bool has_spread(const struct series *series, const json_t *metric)
{
    for (guint i = 0; i < series->points->len; i++) {
        const json_t *value = series_value(series->points->pdata[i], metric);
        if (log_get_number(value, "low") != log_get_number(value, "high"))
            return true;
    }
    return false;
}

struct table *bench_sweep_table(const struct series *series, unsigned width)
{
    const json_t *const *metrics = (const json_t *const *)series->metrics->pdata;
    const json_t *charted = series_charted(series);
    const struct scale scale = bench_scale(series, charted);
    const bool narrow = width && width<ROOMY, bars = scale.most> FLAT * scale.least;
    g_autofree char *chart = g_strconcat(narrow ? "" : "chart of ", report_text(charted, "name"),
                                         !scale.logarithmic ? ""
                                         : narrow           ? " (log)"
                                                            : " (logarithmic)",
                                         NULL);

    struct table *table = table_new();
    table_fit(table, width);
    table_column(table,
                 series->matrix  ? "CPUs"
                 : *series->axis ? series->axis
                                 : "parameter",
                 ALIGN_RIGHT);
    add_spread_columns(table, g_intern_string(words_metric(metrics[0]).text));
    table_may_drop(table, has_spread(series, metrics[0]) ? 1 : 3);
    for (guint i = 1; i < series->metrics->len; i++)
        table_column(table, g_intern_string(words_metric(metrics[i]).text), ALIGN_RIGHT);
    table_column(table, g_intern_string(chart), ALIGN_LEFT);
    table_may_drop(table, 2);
    table_column(table, "remark", ALIGN_LEFT);
    table_may_sink(table);

    for (guint row = 0; row < series->points->len; row++) {
        const json_t *point = series->points->pdata[row];
        table_cell(table, "%s", words_parameter(point).text);
        add_spread(table, point, series_value(point, metrics[0]));
        for (guint i = 1; i < series->metrics->len; i++) {
            const json_t *value = series_value(point, metrics[i]);
            if (!value && json_object_get(metrics[i], "unsupported"))
                table_cell(table, "<not supported>");
            else
                add_figure(table, value, "value");
        }
        add_bar(table, bars ? series_value(point, charted) : NULL, scale,
                narrow ? BAR_CELLS / 2 : BAR_CELLS);
        table_cell(table, "%s", series_problem(point) ?: words_remark(point).text);
    }
    return table;
}

char *bench_footnote(const GPtrArray *all)
{
    double slowest = INFINITY, fastest = 0;
    bool estimated = false, emulated = false;
    for (guint i = 0; i < all->len; i++) {
        const struct series *series = all->pdata[i];
        emulated |= json_object_get(series->points->pdata[0], "emulated") != NULL;
        for (guint j = 0; j < series->metrics->len; j++)
            estimated |= json_object_get(series->metrics->pdata[j], "estimated") != NULL;
        for (guint j = 0; j < series->points->len; j++) {
            const double ghz = log_get_number(series->points->pdata[j], "clock_hz") / 1e9;
            slowest = ghz > 0 ? fmin(slowest, ghz) : slowest;
            fastest = fmax(fastest, ghz);
        }
    }
    if (emulated)
        return g_strdup("Emulated: cycles and times describe no real CPU.\n");
    GString *text = g_string_new("");
    if (estimated)
        g_string_append(text, "Estimated cycles are times, divided by that of a dependent add.\n");
    if (fastest - slowest >= 0.01)
        g_string_append_printf(text, "The clock ran at %.2f to %.2f GHz.\n", slowest, fastest);
    else if (fastest > 0)
        g_string_append_printf(text, "The clock ran at %.2f GHz.\n", fastest);
    return g_string_free(text, FALSE);
}

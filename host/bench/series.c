#include "host/bench/series.h"

#include "host/report/report.h"

static void free_series(void *element)
{
    struct series *series = element;
    g_ptr_array_unref(series->points);
    g_ptr_array_unref(series->levels);
    g_ptr_array_unref(series->metrics);
    g_free(series);
}

static bool has_text(const json_t *record, const char *key, const char *text)
{
    return g_str_equal(report_text(record, key), text);
}

static const char *question_of(const char *name, const json_t *definitions)
{
    size_t i;
    const json_t *record;
    json_array_foreach (definitions, i, record)
        if (has_text(record, "type", "benchmark") && has_text(record, "name", name))
            return report_text(record, "what");
    return "";
}

static struct series *new_series(const json_t *point, const json_t *definitions)
{
    struct series *series = g_new(struct series, 1);
    *series = (struct series){
        .name = report_text(point, "name"),
        .what = question_of(report_text(point, "name"), definitions),
        .axis = report_text(point, "axis"),
        .points = g_ptr_array_new(),
        .levels = g_ptr_array_new(),
        .metrics = g_ptr_array_new(),
        .swept = json_object_get(point, "parameter") != NULL,
        .matrix = has_text(point, "axis", "peer"),
    };
    return series;
}

static gboolean have_one_name(const void *a, const void *b)
{
    return json_equal(json_object_get(a, "name"), json_object_get(b, "name"));
}

static void add_point(struct series *series, json_t *point)
{
    g_ptr_array_add(series->points, point);
    size_t i;
    json_t *value;
    json_array_foreach (json_object_get(point, "values"), i, value)
        if (!series_problem(point) &&
            !g_ptr_array_find_with_equal_func(series->metrics, value, have_one_name, NULL))
            g_ptr_array_add(series->metrics, value);
}

GPtrArray *series_gather(const json_t *results, const json_t *definitions)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(free_series);
    struct series *latest = NULL;
    size_t i;
    json_t *result;
    json_array_foreach (results, i, result) {
        if (!has_text(result, "kind", "bench"))
            continue;
        if (json_object_get(result, "level_of")) {
            if (latest && has_text(result, "level_of", latest->name))
                g_ptr_array_add(latest->levels, result);
            continue;
        }
        if (!latest || !have_one_name(result, latest->points->pdata[0]))
            g_ptr_array_add(all, latest = new_series(result, definitions));
        add_point(latest, result);
    }
    return all;
}

guint series_count_plain(const GPtrArray *all, guint first)
{
    guint end = first;
    for (; end < all->len; end++) {
        const struct series *series = all->pdata[end];
        if (series->swept && series->metrics->len)
            break;
    }
    return end - first;
}

const json_t *series_value(const json_t *point, const json_t *metric)
{
    size_t i;
    const json_t *value;
    json_array_foreach (json_object_get(point, "values"), i, value)
        if (have_one_name(value, metric) && json_is_number(json_object_get(value, "value")))
            return value;
    return NULL;
}

const json_t *series_charted(const struct series *series)
{
    const bool emulated = json_object_get(series->points->pdata[0], "emulated");
    for (guint i = 0; i < series->metrics->len; i++)
        if (series->matrix ? has_text(series->metrics->pdata[i], "name", "ns")
            : emulated     ? has_text(series->metrics->pdata[i], "name", "cost")
                           : has_text(series->metrics->pdata[i], "unit", "GB/s"))
            return series->metrics->pdata[i];
    return series->metrics->len ? series->metrics->pdata[0] : NULL;
}

const char *series_problem(const json_t *point)
{
    if (!json_object_get(point, "skipped") && !json_object_get(point, "failed"))
        return NULL;
    return report_text(json_array_get(json_object_get(point, "values"), 0), "unsupported");
}

/* The three forms of `perf stat`: its table, -x and -j. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/commands/stat.h"
#include "lib/log/log.h"
#include "lib/stat/stat.h"

#define NOT_SUPPORTED "<not supported>"

struct row {
    const char *name;
    const char *unsupported; /* or NULL */
    const char *unit;
    const char *source;
    double number;
    int decimals;
    bool repeated;
    double spread; /* percent; NaN if it has none */
    bool node_wide;
    json_int_t cpu; /* -1 for all */
    double time;    /* with -I: the seconds at the end of its interval; else NaN */
    json_int_t ns;  /* how long it was counted */
    double ratio;   /* NaN if it has none */
    bool ratio_is_percent;
    char ratio_unit[128];
};

static double number_of(const json_t *value)
{
    return log_get_number(value, "value");
}

/* As perf has it: the standard error of the mean. NaN with one run. */
static double standard_error(const json_t *value)
{
    const json_t *runs = json_object_get(value, "runs");
    double count = (double)json_array_size(runs), mean = 0, squares = 0;
    if (count < 2)
        return NAN;
    size_t i;
    json_t *run;
    json_array_foreach (runs, i, run) {
        double step = json_number_value(run) - mean;
        mean += step / (double)(i + 1);
        squares += step * (json_number_value(run) - mean);
    }
    return sqrt(squares / (count - 1) / count);
}

/* That as a percentage, which runs around a mean of 0 do not have. */
static double spread_of(const json_t *value)
{
    double error = standard_error(value), mean = fabs(number_of(value));
    return error == 0 ? 0 : mean > 0 ? 100 * error / mean : NAN;
}

static const json_t *elapsed_of(const json_t *result)
{
    const json_t *values = json_object_get(result, "values");
    return json_array_get(values, json_array_size(values) - 1);
}

static void find_ratio(const json_t *values, struct row *row)
{
    size_t i;
    json_t *ratio;
    json_array_foreach (values, i, ratio) {
        if (strcmp(log_get_text(ratio, "of"), row->name) != 0)
            continue;
        row->ratio = number_of(ratio);
        row->ratio_is_percent = strcmp(log_get_text(ratio, "unit"), "percent") == 0;
        snprintf(row->ratio_unit, sizeof row->ratio_unit, "%s%s",
                 row->ratio_is_percent ? "of all " : "",
                 log_get_text(ratio, row->ratio_is_percent ? "per" : "unit"));
    }
}

/* `least`, or as many as show three digits of a small number. */
static int decimals_of(double number, int least)
{
    return number == 0 ? least : (int)fmax(least, 2 - floor(log10(fabs(number))));
}

static void set_figure(struct row *row, const json_t *value)
{
    const char *unit = log_get_text(value, "unit");
    row->number = number_of(value);
    row->unit = strcmp(unit, "events") == 0 ? "" : unit;
    if (strcmp(unit, "ns") == 0 && !strcasestr(row->name, "duration_time")) {
        row->unit = "msec";
        row->number /= 1e6;
        row->decimals = 2;
    } else if (strcmp(unit, "percent") == 0) {
        row->unit = "%";
        row->decimals = 1;
    } else if (strcmp(unit, "derived") == 0) {
        row->unit = "";
        row->decimals = decimals_of(row->number, 3);
    } else if (*row->unit && strcmp(unit, "ns") != 0) {
        row->decimals = decimals_of(row->number, 2);
    }
}

static struct row make_row(const json_t *result, const json_t *value)
{
    const json_t *cpu = json_object_get(result, "cpu");
    struct row row = {
        .name = log_get_text(value, "name"),
        .unsupported = log_find_text(value, "unsupported"),
        .source = log_get_text(value, "source"),
        .repeated = json_object_get(elapsed_of(result), "runs") != NULL,
        .spread = spread_of(value),
        .node_wide = log_get_flag(value, "node_wide"),
        .cpu = cpu ? json_integer_value(cpu) : -1,
        .time = json_object_get(result, "ns") ? log_get_number(result, "ns") / 1e9 : NAN,
        .ratio = NAN,
    };
    set_figure(&row, value);
    row.ns = row.unsupported ? 0 : (json_int_t)number_of(elapsed_of(result));
    find_ratio(json_object_get(result, "values"), &row);
    return row;
}

/* With commas between thousands. */
static void print_number(const struct row *row, FILE *out)
{
    char *plain = xasprintf("%.*f", row->decimals, row->number);
    size_t sign = *plain == '-', whole = strcspn(plain, ".");
    size_t commas = whole > sign ? (whole - sign - 1) / 3 : 0, width = strlen(plain) + commas;
    fprintf(out, "%*s", width < 18 ? (int)(18 - width) : 0, "");
    for (size_t i = 0; plain[i]; i++)
        fprintf(out, "%s%c", i > sign && i < whole && (whole - i) % 3 == 0 ? "," : "", plain[i]);
    free(plain);
}

static void print_cells(const struct row *row, FILE *out)
{
    if (!isnan(row->time))
        fprintf(out, "%16.9f ", row->time);
    if (row->cpu >= 0)
        fprintf(out, "CPU%-4lld", row->cpu);
    if (row->unsupported) {
        fprintf(out, "%18s %-4s %-32s # %s", NOT_SUPPORTED, "", row->name, row->unsupported);
        return;
    }
    char remark[192] = "";
    if (!isnan(row->ratio))
        snprintf(remark, sizeof remark, "# %7.2f%c %s", row->ratio,
                 row->ratio_is_percent ? '%' : ' ', row->ratio_unit);
    else if (row->node_wide)
        snprintf(remark, sizeof remark, "# node-wide");
    if (strcmp(row->source, EVENT_SIMULATED) == 0)
        snprintf(remark + strlen(remark), sizeof remark - strlen(remark), "%s",
                 *remark ? ", " EVENT_SIMULATED : "# " EVENT_SIMULATED);
    print_number(row, out);
    if (!isnan(row->spread))
        fprintf(out, " %-4s %-32s %-32s ( +- %5.2f%% )", row->unit, row->name, remark, row->spread);
    else if (*remark)
        fprintf(out, " %-4s %-32s %s", row->unit, row->name, remark);
    else
        fprintf(out, " %-4s %s", row->unit, row->name);
}

static void print_table_row(const struct row *row, const char *separator, FILE *out)
{
    (void)separator;
    struct text line;
    print_cells(row, text_open(&line));
    fprintf(out, "%s\n", text_flatten(text_close(&line)));
    free(line.bytes);
}

/* perf never quotes, so a name such as cpu/event=1,umask=2/ would shift its columns. An apostrophe
 * keeps a spreadsheet from running one as a formula. */
static void print_field(const char *text, const char *separator, FILE *out)
{
    bool quoted = strstr(text, separator) || strpbrk(text, "\"\r\n");
    fprintf(out, "%s%s%s", separator, quoted ? "\"" : "", text_is_formula(text) ? "'" : "");
    for (; *text; text++)
        fprintf(out, "%s%c", *text == '"' ? "\"" : "", *text);
    fputs(quoted ? "\"" : "", out);
}

static void print_separated_row(const struct row *row, const char *separator, FILE *out)
{
    if (!isnan(row->time))
        fprintf(out, "%16.9f%s", row->time, separator);
    if (row->cpu >= 0)
        fprintf(out, "CPU%lld%s", row->cpu, separator);
    if (row->unsupported)
        fputs(NOT_SUPPORTED, out);
    else
        fprintf(out, "%.*f", row->decimals, row->number);
    print_field(row->unit, separator, out);
    print_field(row->name, separator, out);
    if (row->repeated)
        fputs(separator, out);
    if (!isnan(row->spread))
        fprintf(out, "%.2f%%", row->spread);
    fprintf(out, "%s%lld%s100.00%s", separator, row->ns, separator, separator);
    if (!isnan(row->ratio))
        fprintf(out, "%.2f", row->ratio);
    print_field(row->ratio_unit, separator, out);
    fputc('\n', out);
}

static void print_json_row(const struct row *row, const char *separator, FILE *out)
{
    (void)separator;
    json_t *object = json_pack(
        "{s:o*, s:o*, s:o, s:s, s:s, s:o*, s:I, s:f, s:o*, s:s*, s:s*, s:o*, s:s*}", "interval",
        json_real(row->time), "cpu", row->cpu >= 0 ? json_sprintf("%lld", row->cpu) : NULL,
        "counter-value",
        row->unsupported ? json_string(NOT_SUPPORTED)
                         : json_sprintf("%.*f", MAX(row->decimals, 6), row->number),
        "unit", row->unit, "event", row->name, "variance", json_real(row->spread), "event-runtime",
        row->ns, "pcnt-running", 100.0, "metric-value", json_real(row->ratio), "metric-unit",
        *row->ratio_unit ? row->ratio_unit : NULL, "source", *row->source ? row->source : NULL,
        "node-wide", row->node_wide ? json_true() : NULL, "reason", row->unsupported);
    json_dumpf(object, out, JSON_REAL_PRECISION(9));
    fputc('\n', out);
    json_decref(object);
}

typedef void row_printer(const struct row *row, const char *separator, FILE *out);

static void print_rows(const json_t *result, row_printer *print, const char *separator, FILE *out)
{
    const json_t *elapsed = elapsed_of(result);
    size_t i;
    json_t *value;
    json_array_foreach (json_object_get(result, "values"), i, value) {
        if (value == elapsed || json_object_get(value, "of"))
            continue;
        struct row row = make_row(result, value);
        print(&row, separator, out);
    }
}

static void print_table(const json_t *results, const json_t *total, FILE *out)
{
    const json_t *elapsed = elapsed_of(total);
    size_t runs = json_array_size(json_object_get(elapsed, "runs")), i;
    char *name = text_flatten(xstrdup(log_get_text(total, "name")));
    fprintf(out, "\n Performance counter stats for '%s'", name);
    free(name);
    if (runs)
        fprintf(out, " (%zu runs)", runs);
    fputs(":\n\n", out);
    json_t *result;
    json_array_foreach (results, i, result) {
        print_rows(result, print_table_row, NULL, out);
        fputc('\n', out);
    }
    fprintf(out, "%18.9f", number_of(elapsed) / 1e9);
    if (runs)
        fprintf(out, " +- %.9f seconds time elapsed  ( +- %5.2f%% )\n",
                standard_error(elapsed) / 1e9, spread_of(elapsed));
    else
        fputs(" seconds time elapsed\n", out);
    const json_t *clock = json_object_get(total, "clock_hz"),
                 *smis = json_object_get(total, "smis");
    if (clock)
        fprintf(out, "%18.3f GHz real clock\n", json_number_value(clock) / 1e9);
    if (smis)
        fprintf(out, "%18lld SMIs\n", json_integer_value(smis));
    fputc('\n', out);
}

/* In the form that the job's options choose. */
static void print_result(const struct job *job, const json_t *result, FILE *out)
{
    const char *separator = job_text(job, &stat_options.field_separator, NULL);
    if (separator)
        print_rows(result, print_separated_row, strcmp(separator, "\\t") ? separator : "\t", out);
    else
        print_rows(result, job_has(job, &stat_options.json) ? print_json_row : print_table_row,
                   NULL, out);
}

static bool wants_table(const struct job *job)
{
    return !job_has(job, &stat_options.field_separator) && !job_has(job, &stat_options.json);
}

void stat_print_interval(const struct job *job, const json_t *interval, FILE *out)
{
    if (wants_table(job) && log_get_flag(interval, "first"))
        fprintf(out, "#%15s %18s unit events\n", "time", "counts");
    print_result(job, interval, out);
}

/* The totals come last, after any of single CPUs. */
void stat_print(const struct job *job, const json_t *results, FILE *out)
{
    const size_t count = json_array_size(results);
    if (!count || job_has(job, &stat_options.interval_print))
        return;
    if (wants_table(job)) {
        print_table(results, json_array_get(results, count - 1), out);
        return;
    }
    for (size_t i = 0; i < count - (count > 1); i++)
        print_result(job, json_array_get(results, i), out);
}

/* `baremeter compare`: the results of two logs side by side, and a gate for CI. */
#include <math.h>

#include "host/bench/delta.h"
#include "host/bench/pairing.h"
#include "host/bench/series.h"
#include "host/bench/words.h"
#include "host/plan/command.h"
#include "host/report/table.h"
#include "lib/log/log.h"

#define DEFAULT_NOISE "2%"

OPTION_TABLE(compare_options, fail_above, metric, noise);
const union compare_options compare_options = {
    .fail_above = {"fail-above", 0, OPTION_TEXT, "PERCENT",
                   "exit with 1 if anything is worse by more than this", 0, 0},
    .metric = {"metric", 'm', OPTION_TEXT, "NAME", "compare this, such as ns; may be repeated", 0,
               0},
    .noise = {"noise", 0, OPTION_TEXT, "PERCENT",
              "call smaller changes equal (default " DEFAULT_NOISE "; emulated counts have none)",
              0, 0},
};

static const struct command compare_command = {
    .name = "compare",
    .operands = "OLD NEW",
    .summary = "give the change in each result between two logs",
    .details = "It takes the results of bench, nanobench, stat and regions. Without --metric, it\n"
               "compares counts, and times only where a result has no count.",
    .example = "compare --fail-above 1% baremeter.log.old baremeter.log",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTION_TABLES(compare_options.rows),
};
COMMAND(compare_command);

struct comparison {
    const struct job *job;
    struct delta_rules rules;
    double limit; /* in percent */
    struct table *table;
    unsigned changes[CHANGE_UNKNOWN + 1], compared, over_limit, widened;
};

static bool take_percent(const struct job *job, const struct option_spec *option,
                         const char *otherwise, double *percent, struct error *err)
{
    const char *text = job_text(job, option, otherwise);
    char *end;
    *percent = g_ascii_strtod(text, &end);
    return (end > text && g_str_equal(end, "%") && *percent >= 0 && isfinite(*percent)) ||
           g_str_equal(text, "0") ||
           fail(err, "--%s takes a percentage, such as 1%% or 0.5%%, not '%s'", option->name, text);
}

/* The lowest rank of a result's values is compared. An emulator's cycles repeat its instructions.
 */
static unsigned rank_of(const json_t *value)
{
    const char *unit = report_text(value, "unit");
    if (!json_is_number(json_object_get(value, "value")))
        return UINT_MAX;
    if (g_str_equal(unit, "events") || g_str_equal(unit, "instructions"))
        return g_str_equal(report_text(value, "name"), "cycles") &&
               g_str_equal(report_text(value, "source"), "emulated");
    return g_str_equal(unit, "ns") || g_str_equal(unit, "ticks") ? 2 : 3;
}

static bool is_chosen(const struct job *job, const json_t *values, const json_t *value)
{
    bool chosen = !job_has(job, &compare_options.metric);
    size_t i;
    const json_t *other;
    json_array_foreach (values, i, other)
        chosen &= rank_of(other) >= rank_of(value);
    for (const struct setting *name = NULL; (name = job_next(job, &compare_options.metric, name));)
        chosen |= g_str_equal(name->text, report_text(value, "name"));
    return chosen && rank_of(value) != UINT_MAX;
}

static struct words words_percent(double percent)
{
    struct words words;
    if (isfinite(percent))
        snprintf(words.text, sizeof words.text, "%+.*f%%",
                 percent != 0 && fabs(percent) < 0.01 ? 4 : 2, percent);
    else
        snprintf(words.text, sizeof words.text, "from 0");
    return words;
}

static void add_delta(struct comparison *comparison, const struct pair *pair, const json_t *metric)
{
    static const char *const verdicts[] = {"equal", "worse", "better", "unknown: it ran once"};
    const struct delta delta = delta_of(pair->old, pair->new, metric, comparison->rules);
    const bool over = delta_loss_percent(&delta) > comparison->limit;
    struct table *table = comparison->table;
    table_cell(table, "%s", words_figure(delta.old).text);
    table_cell(table, "%s", words_figure(delta.new).text);
    table_cell(table, "%s", words_percent(delta.percent).text);
    if (delta.change == CHANGE_UNKNOWN || delta.old == 0)
        table_cell(table, "%s", "");
    else
        table_cell(table, "%s to %s", words_percent(delta.low).text,
                   words_percent(delta.high).text);
    table_cell(table, "%s%s%s", verdicts[delta.change], delta.widened ? " (shared core)" : "",
               over ? ", over the limit" : "");
    comparison->changes[delta.change]++;
    comparison->compared++;
    comparison->over_limit += over;
    comparison->widened += delta.widened;
}

/* For a value that only one log has. */
static void add_half(struct comparison *comparison, const struct pair *pair, const json_t *value,
                     bool is_old)
{
    const struct words figure = words_figure(log_get_number(value, "value"));
    table_cell(comparison->table, "%s", is_old ? figure.text : "");
    table_cell(comparison->table, "%s", is_old ? "" : figure.text);
    table_cell(comparison->table, "%s", "");
    table_cell(comparison->table, "%s", "");
    table_cell(comparison->table, "%s",
               !is_old     ? "new"
               : pair->new ? "no longer measured"
                           : "gone");
}

static void add_values(struct comparison *comparison, const struct pair *pair, bool of_old)
{
    const json_t *values = json_object_get(of_old ? pair->old : pair->new, "values"), *value;
    size_t i;
    json_array_foreach (values, i, value) {
        const json_t *other = series_value(of_old ? pair->new : pair->old, value);
        if (!is_chosen(comparison->job, values, value) || (other && !of_old))
            continue;
        table_cell(comparison->table, "%s", pair->label);
        table_cell(comparison->table, "%s", words_metric(value).text);
        if (other)
            add_delta(comparison, pair, value);
        else
            add_half(comparison, pair, value, of_old);
    }
}

static void print_table(struct comparison *comparison, const GPtrArray *pairs)
{
    struct table *table = comparison->table = table_new();
    table_column(table, "result", ALIGN_LEFT);
    table_column(table, "metric", ALIGN_LEFT);
    table_column(table, "old", ALIGN_RIGHT);
    table_column(table, "new", ALIGN_RIGHT);
    table_column(table, "change", ALIGN_RIGHT);
    table_column(table, "interval", ALIGN_RIGHT);
    table_column(table, "verdict", ALIGN_LEFT);
    for (guint i = 0; i < pairs->len; i++) {
        add_values(comparison, pairs->pdata[i], true);
        add_values(comparison, pairs->pdata[i], false);
    }
    table_finish_text(table, stdout);
    const unsigned *changes = comparison->changes;
    if (comparison->compared)
        printf("%u equal, %u worse, %u better, %u unknown\n", changes[CHANGE_EQUAL],
               changes[CHANGE_WORSE], changes[CHANGE_BETTER], changes[CHANGE_UNKNOWN]);
    fflush(stdout);
}

static enum status judge(const struct comparison *comparison, const struct report *new,
                         struct error *err)
{
    const struct job *job = comparison->job;
    const bool gates = job_has(job, &compare_options.fail_above);
    if (!comparison->compared) {
        fail(err, "the logs have no measured %s in common",
             job_has(job, &compare_options.metric) ? "result with that --metric" : "result");
        return STATUS_REFUSED;
    }
    if (gates && comparison->over_limit)
        fail(err, "%u of %u got worse by more than %s", comparison->over_limit,
             comparison->compared, job_text(job, &compare_options.fail_above, ""));
    else if (gates && report_status(new))
        fail(err, "%s is damaged or has a failed job, so it cannot pass", job->operands[1]);
    else if (gates && comparison->changes[CHANGE_UNKNOWN] == comparison->compared)
        fail(err,
             "nothing has an interval, so nothing can pass: repeat the runs, as with stat -r 9");
    else
        return STATUS_GOOD;
    return STATUS_FAILED;
}

static enum status compare_logs(struct comparison *comparison, struct report *const logs[2],
                                struct error *err)
{
    g_autoptr(GPtrArray) pairs = pairs_new(logs[0], logs[1]);
    g_autoptr(GPtrArray) warnings = pairs_warnings(logs[0], logs[1], pairs);
    comparison->rules.same_cpu = pairs_have_same_cpu(logs[0], logs[1]);
    print_table(comparison, pairs);
    if (comparison->widened)
        complain("warning: a busy SMT sibling shared the core, so %u interval%s too wide to show "
                 "most changes: measure again when the machine is quiet",
                 comparison->widened, comparison->widened == 1 ? " is" : "s are");
    for (guint i = 0; i < warnings->len; i++)
        complain("warning: %s", (const char *)warnings->pdata[i]);
    for (size_t side = 0; side < 2; side++)
        for (guint i = 0; i < logs[side]->damage->len; i++)
            complain("%s: %s", comparison->job->operands[side],
                     (const char *)logs[side]->damage->pdata[i]);
    const enum status status = judge(comparison, logs[1], err);
    return status == STATUS_GOOD && logs[0]->damage->len + logs[1]->damage->len ? STATUS_FAILED
                                                                                : status;
}

static enum status compare_main(struct job *job, struct error *err)
{
    struct comparison comparison = {.job = job, .limit = INFINITY};
    if (!take_percent(job, &compare_options.noise, DEFAULT_NOISE, &comparison.rules.noise_percent,
                      err) ||
        (job_has(job, &compare_options.fail_above) &&
         !take_percent(job, &compare_options.fail_above, "", &comparison.limit, err)))
        return STATUS_REFUSED;
    /* Or a limit below the usual noise could never be reached. */
    if (!job_has(job, &compare_options.noise))
        comparison.rules.noise_percent = fmin(comparison.rules.noise_percent, comparison.limit);

    struct report *const logs[] = {report_new(), report_new()};
    const bool loaded =
        report_load(logs[0], job->operands[0], err) && report_load(logs[1], job->operands[1], err);
    const enum status status = loaded ? compare_logs(&comparison, logs, err) : STATUS_REFUSED;
    report_free(logs[0]);
    report_free(logs[1]);
    return status;
}

static const struct host_command compare_host = {.name = "compare", .main = compare_main};
HOST_COMMAND(compare_host);

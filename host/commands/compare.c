/* `baremeter compare`: the results and profiles of two logs side by side, and a gate for CI. */
#include <math.h>

#include "host/compare/formats.h"
#include "host/plan/command.h"
#include "host/report/table.h"
#include "host/symbols/names.h"

#define DEFAULT_TOP   15
#define DEFAULT_NOISE "2%"

OPTION_TABLE(compare_options, fail_above, allow_missing, metric, noise, format, top, no_inline,
             full_names);
const union compare_options compare_options = {
    .fail_above = {"fail-above", 0, OPTION_TEXT, "PERCENT",
                   "exit with 1 if anything is worse by more than this", 0, 0},
    .allow_missing = {"allow-missing", 0, OPTION_FLAG, NULL,
                      "pass although some results lack a partner or runs enough", 0, 0},
    .metric = {"metric", 'm', OPTION_TEXT, "NAME", "compare this, such as ns; may be repeated", 0,
               0},
    .noise = {"noise", 0, OPTION_TEXT, "PERCENT",
              "call smaller changes equal (default " DEFAULT_NOISE "; exact counts have none)", 0,
              0},
    .format = {"format", 'f', OPTION_TEXT, "FORMAT", COMPARE_FORMAT_NAMES, 0, 0},
    .top = {"top", 0, OPTION_NUMBER, "N",
            "functions that changed; 0 for all (default: " G_STRINGIFY(DEFAULT_TOP) ")", 0,
            UINT_MAX},
    .no_inline = {"no-inline", 0, OPTION_FLAG, NULL,
                  "charge inlined code to the function that holds it", 0, 0},
    .full_names = {"full-names", 0, OPTION_FLAG, NULL, "do not shorten names to fit the terminal",
                   0, 0},
};

static const struct command compare_command = {
    .name = "compare",
    .operands = "OLD NEW",
    .summary = "give the change in each result and function between two logs",
    .details = "It takes the results of bench, nanobench, stat and regions, and the profiles of\n"
               "record. Without --metric, it compares counts, and times only where a result has\n"
               "no count.",
    .example = "compare --fail-above 1% baremeter.log.old baremeter.log",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTION_TABLES(compare_options.rows),
};
COMMAND(compare_command);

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

static bool take_rules(const struct job *job, struct comparison_rules *rules, struct error *err)
{
    rules->limit = job_text(job, &compare_options.fail_above, NULL);
    rules->limit_percent = INFINITY;
    rules->allow_missing = job_has(job, &compare_options.allow_missing);
    if (!take_percent(job, &compare_options.noise, DEFAULT_NOISE, &rules->noise_percent, err) ||
        (rules->limit &&
         !take_percent(job, &compare_options.fail_above, "", &rules->limit_percent, err)))
        return false;
    /* Or a limit below the usual noise could never be reached. */
    if (!job_has(job, &compare_options.noise))
        rules->noise_percent = fmin(rules->noise_percent, rules->limit_percent);
    return true;
}

static enum status present(const struct job *job, struct comparison *comparison,
                           const struct compare_format *format, struct error *err)
{
    const struct compare_layout layout = {
        .top = (unsigned)job_number(job, &compare_options.top, DEFAULT_TOP),
        .width = job_has(job, &compare_options.full_names) ? 0 : table_width_for(stdout),
    };
    if (!format->write(comparison, &layout, stdout, err))
        return STATUS_REFUSED;
    if (!output_flush(err))
        return STATUS_FAILED;
    for (guint i = 0; i < comparison->warnings->len; i++)
        complain("warning: %s", (const char *)comparison->warnings->pdata[i]);
    for (enum side side = OLD; side < SIDES; side++)
        for (guint i = 0; i < comparison->log[side]->damage->len; i++)
            complain("%s: %s", comparison->name[side],
                     (const char *)comparison->log[side]->damage->pdata[i]);
    *err = comparison->failure;
    return comparison->status;
}

static enum status compare_main(struct job *job, struct error *err)
{
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    for (const struct setting *name = NULL; (name = job_next(job, &compare_options.metric, name));)
        g_ptr_array_add(metrics, name->text);
    g_ptr_array_add(metrics, NULL);
    struct comparison comparison = {.rules.metrics = (const char *const *)metrics->pdata};
    const struct compare_format *format =
        compare_format_find(job_text(job, &compare_options.format, "text"), err);
    if (!format || !take_rules(job, &comparison.rules, err))
        return STATUS_REFUSED;

    struct report *const logs[SIDES] = {report_new(), report_new()};
    bool loaded = true;
    for (enum side side = OLD; loaded && side < SIDES; side++) {
        logs[side]->settings.fold_inlined = job_has(job, &compare_options.no_inline);
        loaded = report_load(logs[side], job->operands[side], err);
        comparison.log[side] = logs[side];
        comparison.name[side] = name_plain(job->operands[side]);
    }
    enum status status = STATUS_REFUSED;
    if (loaded) {
        comparison_make(&comparison);
        status = present(job, &comparison, format, err);
        comparison_clear(&comparison);
    }
    report_free(logs[OLD]);
    report_free(logs[NEW]);
    return status;
}

static const struct host_command compare_host = {.name = "compare", .main = compare_main};
HOST_COMMAND(compare_host);

/* `baremeter report`: presents a saved log. */
#include <errno.h>
#include <unistd.h>

#include "host/plan/command.h"
#include "host/report/annotate.h"
#include "host/report/describe.h"
#include "host/symbols/cache.h"

#define DEFAULT_LOG      "baremeter.log"
#define DEFAULT_TEXT_TOP 30

OPTION_TABLE(report_command_options, format, by, top, annotate, callers, callees, job, task, event,
             no_inline, full_names, executable);
const union report_command_options report_command_options = {
    .format = {"format", 'f', OPTION_TEXT, "FORMAT", "what to write (default: text)", 0, 0},
    .by = {"by", 0, OPTION_TEXT, "KEY", "add samples up by function (default), task, cpu or line",
           0, 0},
    .top = {"top", 0, OPTION_NUMBER, "N", "rows of a profile; 0 for all (default: 30 in text)", 0,
            UINT_MAX},
    .annotate = {"annotate", 0, OPTION_TEXT, "FUNCTION",
                 "show its source and instructions with their shares", 0, 0},
    .callers = {"callers", 0, OPTION_TEXT, "FUNCTION", "show what calls it, with their shares", 0,
                0},
    .callees = {"callees", 0, OPTION_TEXT, "FUNCTION", "show what it calls, with their shares", 0,
                0},
    .job = {"job", 0, OPTION_NUMBER, "N", "only this job, counting from 1", 1, UINT_MAX},
    .task = {"task", 0, OPTION_TEXT, "NAME", "only the samples of this task", 0, 0},
    .event = {"event", 0, OPTION_TEXT, "NAME", "only the samples of this event", 0, 0},
    .no_inline = {"no-inline", 0, OPTION_FLAG, NULL,
                  "charge inlined code to the function that holds it", 0, 0},
    .full_names = {"full-names", 0, OPTION_FLAG, NULL, "do not shorten names to fit the terminal",
                   0, 0},
    .executable = {"executable", 0, OPTION_TEXT, "PATH",
                   "also take symbols from this file; may be repeated", 0, 0},
};

static const struct command report_command = {
    .name = "report",
    .operands = "[LOG]",
    .summary = "present a saved log, or any capture of the serial port",
    .details = "LOG is " DEFAULT_LOG " by default, and - is standard input.\n"
               "Formats for people:  text, html, svg\n"
               "  for programs:      json, csv, junit, tap, gbench, output\n"
               "  for other viewers: perf-data, perf-script, callgrind, pprof, folded, kprof,\n"
               "                     barrelfish",
    .example = "report --format html > report.html",
    .max_operands = 1,
    .options = OPTION_TABLES(report_command_options.rows),
};
COMMAND(report_command);

static bool choose_grouping(const char *name, enum grouping *by, struct error *err)
{
    for (*by = 0; *by < GROUPINGS; ++*by)
        if (g_str_equal(grouping_names[*by], name))
            return true;
    return fail(err, "--by takes function, task, cpu or line, not '%s'", name);
}

static const struct report_format *choose_format(const struct job *job, struct error *err)
{
    const struct report_format *format =
        report_format_find(job_text(job, &report_command_options.format, "text"), err);
    if (!format)
        return NULL;
    const int focused = job_has(job, &report_command_options.callers) +
                        job_has(job, &report_command_options.callees);
    if (focused + job_has(job, &report_command_options.annotate) > 1)
        fail(err, "choose one of --annotate, --callers and --callees");
    else if (focused && !(format->flags & FORMAT_FOCUS))
        fail(err, "--callers and --callees go with text, svg or folded, not with %s", format->name);
    else if (job_has(job, &report_command_options.annotate) && !g_str_equal(format->name, "text"))
        fail(err, "--annotate writes text, so it cannot go with --format %s", format->name);
    else if (format->flags & FORMAT_BINARY && isatty(STDOUT_FILENO))
        fail(err, "the %s format is binary: send it to a file with >", format->name);
    else
        return format;
    return NULL;
}

static bool take_executables(const struct job *job, struct error *err)
{
    for (const struct setting *given = NULL;
         (given = job_next(job, &report_command_options.executable, given));)
        if (!symbols_remember(given->text, err))
            return false;
    return true;
}

/* What the format itself may not say: damage, cut stacks, missing symbols, and the source. */
static void warn(const struct report *report, const struct report_format *format)
{
    g_autoptr(GPtrArray) problems = g_ptr_array_new();
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < report->jobs->len; i++) {
        const struct report_job *job = report->jobs->pdata[i];
        for (guint j = 0; j < job->profiles->len; j++) {
            const struct profile *profile = job->profiles->pdata[j];
            if (format->flags & FORMAT_BARE && g_hash_table_add(said, (void *)profile->source))
                complain("source: %s", describe_source(profile->source));
            g_autofree char *cuts = describe_cuts(profile);
            if (profile->cut && !g_str_equal(format->name, "text"))
                complain("warning: %s", cuts);
            describe_problems(profile, problems);
        }
    }
    for (guint i = 0; i < problems->len; i++)
        complain("warning: %s", (const char *)problems->pdata[i]);
    for (guint i = 0; i < report->damage->len; i++)
        complain("%s", (const char *)report->damage->pdata[i]);
}

static enum status present(const struct job *job, const struct report *report,
                           const struct report_format *format, enum grouping by, struct error *err)
{
    const bool is_text = g_str_equal(format->name, "text");
    const char *callers = job_text(job, &report_command_options.callers, NULL);
    const struct report_options chosen = {
        .by = by,
        .top =
            (unsigned)job_number(job, &report_command_options.top, is_text ? DEFAULT_TEXT_TOP : 0),
        .width = job_has(job, &report_command_options.full_names) ? 0 : table_width_for(stdout),
        .focus = {job_text(job, &report_command_options.callees, callers), callers != NULL},
    };
    const bool filters = report->settings.task || report->settings.event;
    g_autoptr(GPtrArray) left = filters ? report_profiles(report, 0, err) : NULL;
    const char *function = job_text(job, &report_command_options.annotate, NULL);
    const bool written =
        (left || !filters) && (function ? annotate(report, function, stdout, err)
                                        : format->write(report, &chosen, stdout, err));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail(err, "cannot write the report: %s", g_strerror(errno));
        return STATUS_FAILED;
    }
    warn(report, format);
    if (!written)
        return report->damage->len ? STATUS_FAILED : STATUS_REFUSED;
    return report_status(report) ? STATUS_FAILED : STATUS_GOOD;
}

static enum status report_main(struct job *job, struct error *err)
{
    const struct report_format *format = choose_format(job, err);
    enum grouping by;
    if (!format ||
        !choose_grouping(job_text(job, &report_command_options.by, "function"), &by, err) ||
        !take_executables(job, err))
        return STATUS_REFUSED;

    struct report *report = report_new();
    report->settings = (struct report_settings){
        .keep_order = format->flags & FORMAT_ORDER,
        .keep_output = format->flags & FORMAT_OUTPUT,
        .fold_inlined = job_has(job, &report_command_options.no_inline),
        .job = (unsigned)job_number(job, &report_command_options.job, 0),
        .event = job_text(job, &report_command_options.event, NULL),
        .task = job_text(job, &report_command_options.task, NULL),
    };
    const char *path = job->operand_count ? job->operands[0] : DEFAULT_LOG;
    const enum status status =
        report_load(report, path, err) ? present(job, report, format, by, err) : STATUS_REFUSED;
    report_free(report);
    return status;
}

static const struct host_command report_host = {.name = "report", .main = report_main};
HOST_COMMAND(report_host);

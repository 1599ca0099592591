/* `baremeter report`: presents a saved log. */
#include <unistd.h>

#include "host/compare/machines.h"
#include "host/os/input.h"
#include "host/plan/command.h"
#include "host/report/annotate.h"
#include "host/report/describe.h"
#include "host/symbols/cache.h"
#include "host/symbols/names.h"
#include "host/targets/once/pending.h"

#define DEFAULT_LOG      "baremeter.log"
#define TEXT_TOP         30
#define HTML_TOP         500
#define SIDE_BY_SIDE_TOP 10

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
    .operands = "[LOG...]",
    .summary = "present a saved log, or any capture of the serial port",
    .details = "LOG is " DEFAULT_LOG " by default, and - is standard input. Several logs of the\n"
               "same jobs, as from several machines, stand side by side.\n"
               "Formats for people:  text, html, svg\n"
               "  for programs:      json, csv, junit, tap, gbench, output\n"
               "  for other viewers: perf-data, perf-script, callgrind, pprof, folded, kprof,\n"
               "                     barrelfish",
    .example = "report --format html > report.html",
    .max_operands = ANY_OPERANDS,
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
         (given = job_next(job, &report_command_options.executable, given));) {
        g_autoptr(GBytes) elf = input_read(given->text, err);
        if (!elf)
            return false;
        if (!symbols_remember_bytes(g_bytes_get_data(elf, NULL), g_bytes_get_size(elf), err))
            return fail_within(err, "%s", given->text);
    }
    return true;
}

/* What the format itself may not say: damage, cut stacks, missing symbols, and the source. */
static void warn(const struct report *report, const char *name, const struct report_format *format)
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
        complain("%s%s%s", name ? name : "", name ? ": " : "",
                 (const char *)report->damage->pdata[i]);
}

static unsigned default_top(const struct job *job, const struct report_format *format)
{
    if (job->operand_count > 1)
        return SIDE_BY_SIDE_TOP;
    if (g_str_equal(format->name, "html"))
        return HTML_TOP;
    return g_str_equal(format->name, "text") ? TEXT_TOP : 0;
}

static struct report_options choose_options(const struct job *job,
                                            const struct report_format *format, enum grouping by)
{
    const char *callers = job_text(job, &report_command_options.callers, NULL);
    return (struct report_options){
        .by = by,
        .top = (unsigned)job_number(job, &report_command_options.top, default_top(job, format)),
        .width = job_has(job, &report_command_options.full_names) ? 0 : table_width_for(stdout),
        .focus = {job_text(job, &report_command_options.callees, callers), callers != NULL},
    };
}

/* False if --task or --event leaves no sample in any of them. */
static bool filters_match(const GArray *logs, struct error *err)
{
    struct error why = {""};
    for (guint i = 0; i < logs->len; i++) {
        const struct report *report = g_array_index(logs, struct machine_log, i).report;
        if (!report_is_filtered(report))
            return true;
        g_autoptr(GPtrArray) left = report_profiles(report, 0, &why);
        if (left)
            return true;
    }
    return fail(err, "%s", why.text);
}

static bool write_report(const struct job *job, const GArray *logs,
                         const struct report_format *format, enum grouping by, struct error *err)
{
    const struct report_options options = choose_options(job, format, by);
    const char *function = job_text(job, &report_command_options.annotate, NULL);
    if (logs->len > 1 && (function || options.focus.function || by != BY_FUNCTION))
        return fail(err, "--annotate, --by, --callers and --callees take one log");
    if (!filters_match(logs, err))
        return false;
    if (logs->len > 1)
        return machines_write((const struct machine_log *)logs->data, logs->len, format->name,
                              &options, stdout, err);
    const struct report *report = g_array_index(logs, struct machine_log, 0).report;
    return function ? annotate(report, function, stdout, err)
                    : format->write(report, &options, stdout, err);
}

static enum status present(const struct job *job, const GArray *logs,
                           const struct report_format *format, enum grouping by, struct error *err)
{
    const bool written = write_report(job, logs, format, by, err);
    if (!output_flush(err))
        return STATUS_FAILED;
    bool damaged = false, failed = false;
    for (guint i = 0; i < logs->len; i++) {
        const struct machine_log *log = &g_array_index(logs, struct machine_log, i);
        warn(log->report, logs->len > 1 ? log->name : NULL, format);
        damaged |= log->report->damage->len > 0;
        failed |= report_status(log->report) != 0;
    }
    if (!written)
        return damaged ? STATUS_FAILED : STATUS_REFUSED;
    return failed ? STATUS_FAILED : STATUS_GOOD;
}

static void clear_log(void *log)
{
    report_free(((struct machine_log *)log)->report);
}

static enum status report_main(struct job *job, struct error *err)
{
    const struct report_format *format = choose_format(job, err);
    enum grouping by;
    if (!format ||
        !choose_grouping(job_text(job, &report_command_options.by, "function"), &by, err) ||
        !take_executables(job, err))
        return STATUS_REFUSED;

    g_autofree char *fetched = NULL; /* the log that a reboot of this machine left */
    if (job->operand_count <= 1 && !pending_collect(job->operands[0], &fetched, err))
        return STATUS_REFUSED;

    g_autoptr(GArray) logs = g_array_new(FALSE, FALSE, sizeof(struct machine_log));
    g_array_set_clear_func(logs, clear_log);
    for (size_t i = 0; i < MAX(job->operand_count, 1); i++) {
        const char *path = fetched ? fetched : job->operand_count ? job->operands[i] : DEFAULT_LOG;
        const struct machine_log log = {name_plain(path), report_new()};
        g_array_append_val(logs, log);
        log.report->settings = (struct report_settings){
            .keep_order = format->flags & FORMAT_ORDER,
            .keep_output = format->flags & FORMAT_OUTPUT,
            .fold_inlined = job_has(job, &report_command_options.no_inline),
            .job = (unsigned)job_number(job, &report_command_options.job, 0),
            .event = job_text(job, &report_command_options.event, NULL),
            .task = job_text(job, &report_command_options.task, NULL),
        };
        if (!report_load(log.report, path, err))
            return STATUS_REFUSED;
    }
    return present(job, logs, format, by, err);
}

static const struct host_command report_host = {.name = "report", .main = report_main};
HOST_COMMAND(report_host);

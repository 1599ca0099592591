/* `baremeter bench`: compiles the user's benchmarks, and prints the results. */
#include <string.h>
#include <unistd.h>

#include "host/bench/text.h"
#include "host/plan/command.h"
#include "host/plan/paths.h"
#include "host/report/report.h"
#include "lib/commands/bench.h"
#include "lib/log/log.h"

static bool is_source(const char *path)
{
    return language_of(path) != NO_SOURCE;
}

static bool is_object(const char *path)
{
    return g_str_has_suffix(path, ".o") || g_str_has_suffix(path, ".a");
}

/* One of the sources picks the compiler, so that must be C++ if any is. */
static const char *compile(struct plan *plan, GPtrArray *files, struct error *err)
{
    guint lead = 0;
    for (guint i = 0; i < files->len; i++)
        if (language_of(files->pdata[i]) == LANGUAGE_CXX || !is_source(files->pdata[lead]))
            lead = i;
    g_autofree char *harness = product_path("%s/libbaremeter-bench.a", plan_arch(plan));
    const char *source = g_ptr_array_remove_index(files, lead);
    if (!is_source(source)) {
        fail(err, "%s goes with a source file that declares the benchmarks", source);
        return NULL;
    }
    g_ptr_array_add(files, harness);
    g_ptr_array_add(files, NULL);
    return plan_compile(plan, source, (const char *const *)files->pdata, err);
}

static void set_operands(struct job *job, const char *program, GPtrArray *patterns)
{
    g_ptr_array_insert(patterns, 0, (void *)program);
    char **operands = g_new0(char *, patterns->len + 1);
    for (guint i = 0; i < patterns->len; i++)
        operands[i] = g_strdup(patterns->pdata[i]);
    g_strfreev(job->operands);
    job->operands = operands;
    job->operand_count = patterns->len;
}

/* The monitor gets the program first, then the patterns. */
static bool prepare(struct job *job, struct plan *plan, struct error *err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new(), patterns = g_ptr_array_new();
    for (char **operand = job->operands; *operand; operand++)
        g_ptr_array_add(is_source(*operand) || is_object(*operand) ? files : patterns, *operand);

    const char *program;
    if (files->len)
        program = compile(plan, files, err);
    else if (patterns->len && g_file_test(patterns->pdata[0], G_FILE_TEST_IS_REGULAR))
        program = plan_add_program(plan, g_ptr_array_remove_index(patterns, 0), err);
    else
        program = plan_add_program(plan, "builtin:suite", err);
    if (program)
        set_operands(job, program, patterns);
    return program != NULL;
}

/* Any other record may print, so progress shows only from a task's start to the next record. */
static void show_progress(struct view *view, const char *type, json_t *record)
{
    (void)view;
    if (!isatty(STDERR_FILENO))
        return;
    fputs(ERASE_LINE, stderr);
    if (g_str_equal(type, "task"))
        fprintf(stderr, "measuring %.60s\r", report_text(record, "name"));
}

static void print_list(const json_t *records)
{
    struct table *table = table_new();
    table_column(table, "benchmark", ALIGN_LEFT);
    table_column(table, "question", ALIGN_LEFT);
    table_may_sink(table);
    table_fit(table, table_screen_width(stdout));
    size_t i;
    const json_t *record;
    json_array_foreach (records, i, record) {
        if (!g_str_equal(report_text(record, "type"), "benchmark"))
            continue;
        table_cell(table, "%s", report_text(record, "name"));
        table_cell(table, "%s%s", report_text(record, "what"),
                   log_get_count(record, "ring") ? "" : " (ring 0)");
    }
    table_finish_text(table, stdout);
}

static void print_results(struct view *view)
{
    if (job_has(view->job, &bench_options.list))
        print_list(view->records);
    else
        bench_write_text(view->records, view->records, job_has(view->job, &bench_options.verbose),
                         stdout);
}

static const struct host_command bench = {
    .name = "bench",
    .prepare = prepare,
    .record = show_progress,
    .finish = print_results,
};

HOST_COMMAND(bench);

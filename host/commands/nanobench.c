/* `nanobench`: assembles a job's snippets, and prints its result as nanoBench would. */
#include "lib/nanobench/nanobench.h"

#include <string.h>

#include "host/plan/assemble.h"
#include "host/plan/command.h"
#include "lib/commands/nanobench.h"
#include "lib/job/options.h"
#include "lib/log/log.h"

/* Beyond the timeout, before the target counts as hung. */
#define GRACE_SECONDS 10

#define LINES_AHEAD 50

static const void *read_planned(void *context, const char *path, size_t *size)
{
    const struct plan *plan = context;
    const struct plan_file *file = g_hash_table_lookup(plan->by_path, path);
    const void *bytes = file ? g_bytes_get_data(file->data, size) : NULL;
    return file && !bytes ? "" : bytes;
}

/* The monitor reads them again; a mistake should not wait for a boot. */
static bool check_configs(const struct job *job, struct plan *plan,
                          const struct nanobench_arch *arch, struct error *err)
{
    struct config config = {0};
    struct event_files files = {.read = read_planned, .context = plan};
    bool ok = config_load(&config, job, arch, &files, err);
    config_free(&config);
    return ok;
}

/* Each text is assembled once. In plan->built, it has no path until that has worked. */
static char *key_of(const char *snippet)
{
    return g_strconcat("-asm ", snippet, NULL);
}

static const char *add_code(struct plan *plan, const char *snippet, GBytes *code)
{
    const char *path = code ? plan_add_bytes(plan, "code", code) : NULL;
    g_hash_table_insert(plan->built, key_of(snippet), (void *)path);
    return path;
}

static bool is_new_and_plain(const struct plan *plan, const char *snippet)
{
    g_autofree char *key = key_of(snippet);
    return snippet_is_plain(snippet) && !g_hash_table_contains(plan->built, key);
}

/* Starting the assembler costs far more than a snippet does, so the next lines share one run. */
static void assemble_ahead(struct plan *plan, const struct nanobench_arch *arch)
{
    g_autoptr(GPtrArray) snippets = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < MIN(plan->ahead.count, LINES_AHEAD); i++) {
        struct job *job = job_parse_line(plan->ahead.lines[i].text, &(struct error){""});
        for (enum part part = 0; job && part < PARTS; part++) {
            const char *snippet = job_text(job, part_names[part].source, NULL);
            if (snippet && is_new_and_plain(plan, snippet)) {
                add_code(plan, snippet, NULL);
                g_ptr_array_add(snippets, g_strdup(snippet));
            }
        }
        job_free(job);
    }
    g_autoptr(GPtrArray) codes = assemble_together(snippets, arch);
    for (guint i = 0; codes && i < codes->len; i++)
        add_code(plan, snippets->pdata[i], g_bytes_ref(codes->pdata[i]));
}

static bool assemble_part(struct job *job, const struct part_names *part, struct plan *plan,
                          const struct nanobench_arch *arch, struct error *err)
{
    const char *snippet = job_text(job, part->source, NULL);
    if (!snippet)
        return true;
    if (plan->ahead.count && is_new_and_plain(plan, snippet))
        assemble_ahead(plan, arch);
    g_autofree char *key = key_of(snippet);
    g_autofree char *label =
        g_strconcat(plan->place, *plan->place ? ": -" : "-", part->source->name, NULL);
    const char *path = g_hash_table_lookup(plan->built, key);
    if (!path)
        path = add_code(plan, snippet, assemble_snippet(snippet, label, arch, err));
    if (!path)
        return false;
    job_remove(job, part->source);
    return job_add(job, part->file, path, err);
}

/* One that does not assemble costs a job file one row. */
static bool keep_for_row(struct job *job, struct error *err)
{
    complain("%s", err->text);
    g_autofree char *sentence = g_strndup(err->text, strcspn(err->text, "\n"));
    *err = (struct error){""};
    return job_add(job, &snippet_options.unassembled, sentence, err);
}

static bool prepare(struct job *job, struct plan *plan, struct error *err)
{
    const struct nanobench_arch *arch = nanobench_arch(plan_arch(plan), err);
    g_autofree char *name = nanobench_name(job);
    bool in_file = job != plan->options;
    if (!arch || !check_configs(job, plan, arch, err) ||
        (!job_has(job, &snippet_options.name) && !job_add(job, &snippet_options.name, name, err)) ||
        (in_file && !job_add(job, &snippet_options.titled, NULL, err)))
        return false;
    g_array_index(plan->jobs, struct plan_job, plan->jobs->len - 1).silence_s =
        (double)job_number(job, &task_options.timeout, NANOBENCH_TIMEOUT_NS) / 1e9 + GRACE_SECONDS;

    for (enum part part = 0; part < PARTS; part++)
        if (!assemble_part(job, &part_names[part], plan, arch, err))
            return in_file && keep_for_row(job, err);
    return true;
}

/* Each once, however many snippets share it. */
static void remark(const json_t *result)
{
    static json_t *said;
    if (!said)
        said = json_object();
    json_t *remarks = nanobench_remarks(result), *unused;
    const char *sentence;
    json_object_foreach (remarks, sentence, unused)
        if (!json_object_get(said, sentence))
            complain("%s", sentence);
    json_object_update_new(said, remarks);
}

static void print_result(struct view *view)
{
    if (job_has(view->job, &snippet_options.titled))
        nanobench_print_title(view->job, stdout);
    size_t i;
    json_t *record;
    json_array_foreach (view->records, i, record) {
        if (g_str_equal(log_get_text(record, "type"), "result")) {
            nanobench_print(view->job, record, stdout);
            remark(record);
            return;
        }
    }
    if (job_has(view->job, &snippet_options.titled))
        puts("FAILED: the log has no result for it");
}

static json_t *wrecked(const struct job *job, const char *why)
{
    g_autofree char *sentence = g_strconcat("it hung or wrecked the machine: ", why, NULL);
    return nanobench_failure(job, sentence);
}

static const struct host_command host = {
    .name = "nanobench",
    .prepare = prepare,
    .finish = print_result,
    .wrecked = wrecked,
};

HOST_COMMAND(host);

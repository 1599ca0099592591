/* Gathers the jobs of a boot. */
#include "host/plan/plan.h"

#include <stdlib.h>
#include <string.h>

#include "host/os/input.h"
#include "host/plan/command.h"
#include "host/plan/event_files.h"
#include "host/plan/paths.h"
#include "host/plan/scripts.h"
#include "host/plan/surroundings.h"
#include "lib/job/options.h"

static void free_file(void *element)
{
    struct plan_file *file = element;
    g_free(file->path);
    g_bytes_unref(file->data);
    g_free(file);
}

static bool check_boot_keys(const struct job *options, struct error *err)
{
    for (const struct setting *key = NULL; (key = job_next(options, &boot_options.boot, key));)
        if (!g_regex_match_simple("^[a-z][a-z0-9_-]*=[^\\s;]*\\z", key->text, G_REGEX_RAW, 0))
            return fail(err, "--boot takes KEY=VALUE, such as pmu=off, not '%s'", key->text);
    return true;
}

bool plan_check_arch(const struct job *options, struct error *err)
{
    const char *arch = job_text(options, &boot_options.arch, "x86_64");
    return g_strv_contains((const char *[]){"x86_64", "aarch64", NULL}, arch) ||
           fail(err, "--arch is x86_64 or aarch64, not '%s'", arch);
}

struct plan *plan_new(const struct job *options, struct error *err)
{
    const char *arch = job_text(options, &boot_options.arch, NULL);
    if (!plan_check_arch(options, err) || !check_boot_keys(options, err) ||
        (arch && !products_require(arch, err)))
        return NULL;

    const char *root = job_text(options, &boot_options.root, "/");
    if (!g_file_test(root, G_FILE_TEST_IS_DIR)) {
        fail(err, "--root takes a directory, and %s is none", root);
        return NULL;
    }

    struct plan *plan = g_new(struct plan, 1);
    *plan = (struct plan){
        .options = options,
        .arch = g_intern_string(arch),
        .jobs = g_array_new(false, false, sizeof(struct plan_job)),
        .files = g_ptr_array_new_with_free_func(free_file),
        .by_path = g_hash_table_new(g_str_hash, g_str_equal),
        .named = g_string_new(NULL),
        .built = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->jobs->len; i++) {
        struct job *job = g_array_index(plan->jobs, struct plan_job, i).job;
        if (job != plan->options)
            job_free(job);
    }
    g_array_unref(plan->jobs);
    g_string_free(plan->named, true);
    g_hash_table_unref(plan->built);
    g_hash_table_unref(plan->by_path);
    g_ptr_array_unref(plan->files);
    g_free(plan);
}

const char *plan_arch(struct plan *plan)
{
    if (!plan->arch)
        plan->arch = "x86_64";
    return plan->arch;
}

/* A shell's <(...) names a pipe of ours, which only we can read. */
static bool add_piped_operands(struct job *job, struct error *err)
{
    for (size_t i = 1; i < job->operand_count; i++)
        if (g_regex_match_simple("^/dev/fd/[1-9][0-9]\\z", job->operands[i], G_REGEX_RAW, 0) &&
            g_file_test(job->operands[i], G_FILE_TEST_EXISTS) &&
            !job_add(job, &program_options.file, job->operands[i], err))
            return false;
    return true;
}

static bool add_named_file(struct plan *plan, const struct setting *setting, struct error *err)
{
    if (setting->option != &program_options.file || !g_file_test(setting->text, G_FILE_TEST_IS_DIR))
        return plan_add_file(plan, setting->text, err);
    surroundings_add_tree(plan, setting->text);
    return true;
}

bool plan_add_job(struct plan *plan, struct job *job, struct error *err)
{
    struct plan_job entry = {.job = job};
    g_strlcpy(entry.place, plan->place, sizeof entry.place);
    g_array_append_val(plan->jobs, entry);

    const bool runs_program = job->command->flags & COMMAND_PROGRAM && job->operand_count;
    if (runs_program && (!scripts_unwrap(job, err) || !add_piped_operands(job, err)))
        return false;
    for (size_t i = 0; i < job->setting_count; i++)
        if (job->settings[i].option->kind == OPTION_FILE &&
            !add_named_file(plan, &job->settings[i], err))
            return false;
    if (!plan_add_event_files(job, plan, err))
        return false;

    if (runs_program) {
        const char *path = plan_add_program(plan, job->operands[0], err);
        if (!path)
            return false;
        char *copy = g_strdup(path);
        free(job->operands[0]);
        job->operands[0] = copy;
    }
    const struct host_command *host = host_command_find(job->command->name);
    return !host->prepare || host->prepare(job, plan, err);
}

/* Files add up, and so do variables of different names. */
static bool overrides(const struct job *job, const struct setting *setting)
{
    const struct option_spec *option = setting->option;
    const size_t key = option->kind == OPTION_PAIR ? strcspn(setting->text, "=") + 1 : 0;
    for (const struct setting *own = NULL; (own = job_next(job, option, own));)
        if (!key || !strncmp(own->text, setting->text, key))
            return option != &program_options.file && option != &program_options.keep;
    return false;
}

/* Backwards, so that of a repeated default the last wins. */
static bool apply_defaults(struct job *job, const struct job *options, struct error *err)
{
    for (size_t i = options->setting_count; i--;) {
        const struct setting *setting = &options->settings[i];
        const char *name = setting->option->name;
        if (!setting->of_boot && command_option(job->command, name) == setting->option &&
            !overrides(job, setting) && !job_add(job, setting->option, setting->text, err))
            return false;
    }
    return true;
}

static bool add_line(struct plan *plan, const char *line, struct error *err)
{
    struct job *job = job_parse_line(line, err);
    if (job && apply_defaults(job, plan->options, err))
        return plan_add_job(plan, job, err);
    job_free(job);
    return false;
}

bool plan_add_job_file(struct plan *plan, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = plan_check_input(plan, path, err) ? input_read(path, err) : NULL;
    if (!bytes)
        return false;
    struct job_file file;
    if (!job_file_read(&file, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err))
        return fail_within(err, "%s", path);

    bool ok = file.count || fail(err, "%s holds no jobs", path);
    for (size_t i = 0; ok && i < file.count; i++) {
        g_snprintf(plan->place, sizeof plan->place, "%.230s:%zu", path, file.lines[i].number);
        plan->ahead = (struct job_file){file.lines + i, file.count - i};
        ok = add_line(plan, file.lines[i].text, err) ||
             fail_within(err, "%s:%zu", path, file.lines[i].number);
    }
    plan->ahead = (struct job_file){0};
    job_file_free(&file);
    return ok;
}

GBytes *plan_job_text(const struct plan *plan, size_t first)
{
    GString *text = g_string_new(NULL);
    for (size_t i = first; i < plan->jobs->len; i++) {
        g_autofree char *line = job_format(g_array_index(plan->jobs, struct plan_job, i).job);
        g_string_append_c(g_string_append(text, line), '\n');
    }
    return g_string_free_to_bytes(text);
}

char *plan_boot_keys(const struct plan *plan)
{
    GString *keys = g_string_new(NULL);
    for (const struct setting *key = NULL;
         (key = job_next(plan->options, &boot_options.boot, key));)
        g_string_append_printf(keys, "%s%s", keys->len ? " " : "", key->text);
    return g_string_free(keys, false);
}

#include "host/session/gather.h"

#include "host/files/recording.h"
#include "host/plan/command.h"
#include "host/plan/surroundings.h"
#include "host/session/target.h"
#include "lib/base/executable.h"
#include "lib/job/options.h"
#include "lib/log/log.h"

/* Of a task's own time, which is 10^9 instructions a second. Programs open most files early, and a
 * static one has no libraries to open. */
#define STATIC_SECONDS  "0.2"
#define DYNAMIC_SECONDS "10"

static bool is_dynamic(const struct plan_file *program)
{
    struct executable executable;
    return executable_inspect(g_bytes_get_data(program->data, NULL),
                              g_bytes_get_size(program->data), NULL, &executable,
                              &(struct error){""}) &&
           executable.interpreter;
}

/* The same program with the same files, and with none of the counters that the machine may have. */
static struct job *rehearsal_of(const struct job *job, const struct plan_file *program,
                                struct error *err)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "exec", "--timeout",
                            is_dynamic(program) ? DYNAMIC_SECONDS : STATIC_SECONDS, "--", NULL);
    g_strv_builder_addv(builder, (const char **)job->operands);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    struct job *rehearsal = job_parse(words, err);
    for (const struct option_spec *option = program_options.rows; rehearsal && option->name;
         option++)
        for (const struct setting *setting = NULL; (setting = job_next(job, option, setting));)
            if (option != &program_options.keep)
                job_add(rehearsal, option, setting->text, err);
    return rehearsal;
}

static void watch_end(const struct job *job, const char *type, json_t *record)
{
    const char *how = log_get_text(record, "how");
    if (job && g_str_equal(type, "exit") && !g_str_equal(how, "exited"))
        complain("%s %s in the trial run, so name with --file whatever it would have opened later",
                 job->operands[0], g_str_equal(how, "timeout") ? "did not finish" : "failed");
}

static bool rehearse(struct plan *plan, const struct plan *trial, struct error *err)
{
    struct boot boot = {
        .plan = trial, .options = trial->options, .arch = trial->arch, .keys = "text=off"};
    const struct target *target = target_choose(&boot, err);
    struct log_file nowhere;
    if (!target || !log_file_init(&nowhere, "/dev/null", err))
        return fail_within(err, "cannot learn which files the jobs open");
    struct capture *capture = capture_new(trial, target->name, 0, &nowhere);
    struct file_recording *recording = file_recording_new(capture_files(capture));
    capture_divert(capture, watch_end);
    const bool ran = target->run(&boot, capture, err);

    for (size_t i = 0; i < trial->jobs->len; i++)
        file_recording_add_named(recording, g_array_index(trial->jobs, struct plan_job, i).job);
    file_recording_finish(recording, plan);
    file_server_tell(capture_files(capture), "packing");
    capture_finish(capture, ran ? NULL : err->text);
    log_file_close(&nowhere, &(struct error){""});
    return ran || fail(err, "cannot learn which files the jobs open");
}

static struct job *trial_options(struct plan *plan, struct error *err)
{
    g_autofree char *root = surroundings_root(plan);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "exec", "--arch", plan_arch(plan), root ? "--root" : NULL,
                            root, NULL);
    g_strv_builder_add(builder, "program");
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return job_parse(words, err);
}

bool session_gather(struct plan *plan, struct error *err)
{
    struct job *options = trial_options(plan, err);
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(struct plan_job));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool ok = options;
    for (size_t i = 0; ok && i < plan->jobs->len; i++) {
        const struct job *job = g_array_index(plan->jobs, struct plan_job, i).job;
        const struct plan_file *program =
            job->command->flags & COMMAND_PROGRAM && job->operand_count
                ? g_hash_table_lookup(plan->by_path, job->operands[0])
                : NULL;
        struct plan_job entry = {.job = program ? rehearsal_of(job, program, err) : NULL};
        ok = !program || entry.job;
        if (entry.job && g_hash_table_add(seen, job_format(entry.job)))
            g_array_append_val(jobs, entry);
        else
            job_free(entry.job);
    }

    struct plan trial = *plan;
    trial.options = options;
    trial.jobs = jobs;
    trial.travels = true;
    ok = ok && (!jobs->len || rehearse(plan, &trial, err));
    for (size_t i = 0; i < jobs->len; i++)
        job_free(g_array_index(jobs, struct plan_job, i).job);
    job_free(options);
    return ok;
}

#include "host/session/session.h"

#include "host/os/signals.h"
#include "host/plan/command.h"
#include "host/plan/paths.h"
#include "host/session/gather.h"
#include "host/session/target.h"
#include "host/symbols/cache.h"
#include "lib/job/options.h"

/* Boots again after each job that wrecks the target. */
static enum status run_boots(const struct target *target, struct boot *boot, struct log_file *file)
{
    for (enum status status = STATUS_GOOD;;) {
        struct capture *capture = capture_new(boot->plan, target->name, boot->first_job, file);
        struct error why;
        const bool ran = target->run(boot, capture, &why);
        const struct capture_outcome outcome = capture_finish(capture, ran ? NULL : why.text);
        status = MAX(status, outcome.status);
        boot->first_job = outcome.next_job;
        if (!outcome.wrecked || file->failure || boot->first_job == boot->plan->jobs->len)
            return status;
        log_file_write(file, "\n", 1);
        complain("restarting the target for job %zu", boot->first_job + 1);
    }
}

enum status session_run(struct plan *plan, struct error *err)
{
    g_autofree char *user_keys = plan_boot_keys(plan);
    g_autofree char *keys = g_strconcat("text=off", *user_keys ? " " : "", user_keys, NULL);
    struct boot boot = {
        .plan = plan, .options = plan->options, .arch = plan_arch(plan), .keys = keys};
    const struct target *target = target_choose(&boot, err);
    struct log_file file;
    if (!target ||
        !log_file_init(&file, job_text(plan->options, &boot_options.output, "baremeter.log"), err))
        return STATUS_REFUSED;
    if (target->hostless && !session_gather(plan, err)) {
        log_file_close(&file, &(struct error){""});
        return STATUS_REFUSED;
    }

    /* Without this, reports show the kernel's addresses and say why. */
    g_autofree char *kernel = product_path("%s/kernel.elf", boot.arch);
    symbols_remember(kernel);

    signals_catch();
    const enum status status = run_boots(target, &boot, &file);
    if (!log_file_close(&file, err))
        return MAX(status, STATUS_FAILED);
    signals_follow_reader();
    return status;
}

enum status session_run_job(struct job *job, struct error *err)
{
    struct plan *plan = plan_new(job, err);
    enum status status =
        plan && plan_add_job(plan, job, err) ? session_run(plan, err) : STATUS_REFUSED;
    plan_free(plan);
    return status;
}

/* Runs the monitor as a process of this machine. */
#include <string.h>
#include <sys/utsname.h>

#include "host/os/memory_file.h"
#include "host/plan/paths.h"
#include "host/session/process.h"
#include "host/session/target.h"
#include "lib/commands/stat.h"
#include "lib/job/options.h"

static bool usable(const struct boot *boot, struct error *why)
{
    struct utsname system;
    uname(&system);
    if (strcmp(system.machine, boot->arch) != 0)
        return fail(why, "--target linux runs on this machine, which is %s and not %s",
                    system.machine, boot->arch);
    if (job_has(boot->options, &boot_options.cpus) || job_has(boot->options, &boot_options.memory))
        return fail(why, "--cpus and --memory size a virtual machine; --target linux uses this "
                         "one's, and taskset limits its CPUs");
    for (guint i = 0; boot->plan && i < boot->plan->jobs->len; i++) {
        const struct job *job = g_array_index(boot->plan->jobs, struct plan_job, i).job;
        if (!strcmp(job->command->name, "stat") && job_has(job, &stat_options.per_cpu))
            return fail(why, "--target linux counts over all CPUs: leave out --per-cpu");
    }
    return true;
}

static bool run(const struct boot *boot, struct capture *capture, struct error *err)
{
    g_autofree char *monitor = product_path("%s/monitor.elf", boot->arch);
    g_autoptr(GBytes) archive = plan_local_archive(boot->plan);
    g_autoptr(GBytes) jobs = plan_job_text(boot->plan, boot->first_job);
    struct process process = {
        .argv = (const char *[]){monitor, boot->keys, PROCESS_FILE(0), PROCESS_FILE(1), NULL},
        .files = {memory_file(g_bytes_get_data(archive, NULL), g_bytes_get_size(archive), err),
                  memory_file(g_bytes_get_data(jobs, NULL), g_bytes_get_size(jobs), err)},
    };
    return process_capture(&process, capture, err);
}

static const struct target target = {
    .name = "linux",
    .summary = "this machine's Linux: real timings, with the OS in the way; ring 3 only",
    .usable = usable,
    .run = run,
};

TARGET(target);

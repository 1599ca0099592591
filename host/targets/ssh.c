/* A Linux machine that ssh reaches, rebooted into baremeter once. */
#include <inttypes.h>
#include <string.h>

#include "host/plan/command.h"
#include "host/plan/packages.h"
#include "host/targets/once/launch.h"
#include "lib/job/options.h"

#define POLL_US    2000000
#define FIRMWARE_S 1800 /* for two starts of a large server, and of its Linux */

static GStrv ssh_command(const struct boot *boot, struct error *err)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "ssh");
    /* The user's come before ours, since the first of an option wins. */
    for (const struct setting *more = NULL;
         (more = job_next(boot->options, &once_options.ssh_args, more));) {
        g_auto(GStrv) words = words_split(more->text, err);
        if (!words) {
            fail_within(err, "--ssh-args");
            return NULL;
        }
        g_strv_builder_addv(builder, (const char **)words);
    }
    /* ssh://HOST:PORT is also ssh's own way to name a port. */
    g_autofree char *host =
        g_strconcat(g_str_has_prefix(boot->argument, "//") ? "ssh:" : "", boot->argument, NULL);
    g_strv_builder_add_many(builder, "-T", "-oConnectTimeout=10", "-oServerAliveInterval=10", "--",
                            host, NULL);
    return g_strv_builder_end(builder);
}

static bool usable(const struct boot *boot, struct error *why)
{
    g_autofree char *found = g_find_program_in_path("ssh");
    if (!found) {
        g_autofree char *advice = packages_advice("openssh-client");
        return fail(why, "there is no ssh: %s", advice);
    }
    g_auto(GStrv) command = ssh_command(boot, why);
    return command && launch_usable(boot, why);
}

static double patience_s(const struct boot *boot)
{
    if (job_has(boot->options, &boot_options.silence))
        return (double)job_number(boot->options, &boot_options.silence, 0) / 1e9;
    /* A watchdog may take twice the deadline. */
    const uint64_t deadlines = boot->plan->jobs->len - boot->first_job + 2;
    return (double)(FIRMWARE_S + deadlines * launch_deadline_s(boot));
}

static bool await_return(const struct machine *machine, const char *boot_id,
                         const struct boot *boot, struct capture *capture, struct error *err)
{
    const double limit_s = patience_s(boot);
    complain("%s is rebooting; waiting up to %.9g s for its Linux to come back", machine->name,
             limit_s);
    g_autoptr(GTimer) timer = g_timer_new();
    struct error last = {""};
    while (capture_may_wait(capture, 0, err)) {
        g_autofree char *now = machine_boot_id(machine, &last);
        if (now && !g_str_equal(now, boot_id))
            return true;
        if (now)
            fail(&last, "it has not rebooted");
        if (g_timer_elapsed(timer, NULL) > limit_s) {
            fail(err, "%s is not back after %.9g s (%s)", machine->name, limit_s, last.text);
            break;
        }
        g_usleep(POLL_US);
    }
    return fail(err, "%s. The next run on %s will fetch this log, and clean up", err->text,
                machine->name);
}

static bool collect(const struct machine *machine, const char *boot_id, const struct boot *boot,
                    struct capture *capture, struct error *err)
{
    g_autoptr(GBytes) log = machine_fetch(machine, boot_id, err);
    if (!log)
        return false;
    const size_t size = g_bytes_get_size(log);
    if (size)
        capture_feed(capture, g_bytes_get_data(log, NULL), size);
    machine_clean(machine, boot_id);
    if (!size)
        return launch_explain_no_log(machine, err);
    return capture_ended(capture) ||
           fail(err,
                "%s reset before the log's end: after a panic, a power cut, or the deadline of "
                "%" PRIu64 " s (--boot deadline=S)",
                machine->name, launch_deadline_s(boot));
}

static bool run(const struct boot *boot, struct capture *capture, struct error *err)
{
    g_auto(GStrv) ssh = ssh_command(boot, err);
    const struct machine machine = {boot->argument + strspn(boot->argument, "/"), ssh};
    g_autofree char *boot_id = ssh ? launch_prepare(&machine, boot, capture, err) : NULL;
    return boot_id && launch_reboot(&machine, boot_id, err) &&
           await_return(&machine, boot_id, boot, capture, err) &&
           collect(&machine, boot_id, boot, capture, err);
}

static const struct target target = {
    .name = "ssh",
    .argument = ":HOST",
    .summary = "a Linux machine with UEFI, rebooted into baremeter once",
    .hostless = true,
    .usable = usable,
    .run = run,
};

TARGET(target);

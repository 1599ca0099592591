/* QEMU on this host's own CPU, with the PMU that KVM makes of the host's. */
#include "host/plan/command.h"
#include "host/session/process.h"
#include "host/targets/kvm/checks.h"
#include "host/targets/kvm/pin.h"
#include "host/targets/qemu_run.h"
#include "lib/job/options.h"

static GArray *choose_cpus(const struct boot *boot, struct error *err)
{
    return pin_choose(job_number(boot->options, &boot_options.cpus, 1), err);
}

static bool can_run(const struct boot *boot, struct error *why)
{
    g_autoptr(GArray) cpus = kvm_can_boot(boot, why) ? choose_cpus(boot, why) : NULL;
    return cpus;
}

static bool usable(const struct boot *boot, struct error *why)
{
    return can_run(boot, why) && kvm_has_pmu(boot, why);
}

/* Asked for by name, it runs without a PMU too: the timings are still the real CPU's. */
static bool set_up(const struct boot *boot, struct error *err)
{
    if (!can_run(boot, err))
        return false;
    struct error why;
    if (!kvm_has_pmu(boot, &why))
        complain("warning: only the timer will work, since %s", why.text);
    return true;
}

static void warn(void)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    kvm_advise(sentences);
    for (size_t i = 0; i < sentences->len; i++)
        complain("warning: %s", (const char *)sentences->pdata[i]);
}

static bool start(int socket, void *cpus, struct error *err)
{
    return pin_and_start(socket, cpus, err);
}

static bool run(const struct boot *boot, struct capture *capture, struct error *err)
{
    g_autoptr(GArray) cpus = choose_cpus(boot, err);
    bool has_pmu = kvm_has_pmu(boot, &(struct error){""});
    if (has_pmu && !boot->first_job)
        warn();
    const char *qmp = "socket,id=qmp,fd=" G_STRINGIFY(PROCESS_SOCKET);
    /* On Arm, QEMU refuses pmu=on where KVM has none. Without the last two, an x86 guest sees
     * invented caches, and no invariant TSC. */
    g_autofree char *model = g_strconcat(
        "host", has_pmu ? ",pmu=on" : "",
        g_str_equal(boot->arch, "x86_64") ? ",host-cache-info=on,migratable=no" : "", NULL);
    struct qemu qemu = {
        .arguments = (const char *[]){"-accel", "kvm", "-cpu", model, "-S", "-chardev", qmp, "-mon",
                                      "qmp,mode=control", NULL},
        .started = start,
        .context = cpus,
    };
    return cpus && qemu_run(&qemu, boot, capture, err);
}

static const struct target target = {
    .name = "kvm",
    .summary = "QEMU on this host's CPU, with the virtual PMU that KVM offers",
    .preference = 30,
    .usable = usable,
    .set_up = set_up,
    .advise = kvm_advise,
    .run = run,
};

TARGET(target);

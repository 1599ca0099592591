#include "host/targets/kvm/checks.h"

#include <string.h>

#include "host/os/system.h"
#include "host/targets/qemu_run.h"

#define PMUS "/sys/bus/event_source/devices/"
/* Linux names an Arm PMU for its architecture or its core: armv8_pmuv3_0, armv9_neoverse_v2. */
#define ARM_PMUS PMUS "armv[89]_*"
#define ON_METAL "boot a machine from a stick (baremeter image)"

static size_t count_paths(const char *pattern)
{
    g_auto(GStrv) paths = system_glob(pattern);
    return g_strv_length(paths);
}

static bool reads(const char *path, const char *text)
{
    g_autofree char *actual = system_read("%s", path);
    return !strcmp(actual, text);
}

static bool has_flag(const char *flag)
{
    g_autofree char *info = system_read("/proc/cpuinfo");
    g_autofree char *pattern = g_strdup_printf("^flags\\s*:.* %s( |$)", flag);
    return g_regex_match_simple(pattern, info, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool is_x86(const struct boot *boot)
{
    return !strcmp(boot->arch, "x86_64");
}

/* /dev/kvm alone is no proof: some clouds back it with software, which has no PMU. */
static bool has_extensions(const struct boot *boot, struct error *why)
{
    if (!is_x86(boot) || has_flag("vmx") || has_flag("svm"))
        return true;
    if (has_flag("hypervisor"))
        return fail(why, "this host is a virtual machine without VMX or SVM: turn on nested "
                         "virtualization, or use a bare-metal host");
    return fail(why, "the CPU offers neither VMX nor SVM: turn on virtualization (VT-x or SVM) in "
                     "the firmware's setup");
}

static bool has_device(const struct boot *boot, struct error *why)
{
    g_autofree char *device = system_path("/dev/kvm");
    if (g_file_test(device, G_FILE_TEST_EXISTS))
        return system_may_use(device, why);
    if (count_paths("/sys/class/misc/kvm"))
        return fail(why, "KVM is loaded, but there is no /dev/kvm: start this container with "
                         "--device /dev/kvm");
    if (!is_x86(boot))
        return fail(why, "there is no /dev/kvm: Linux must have KVM built in, and start at EL2");
    return fail(why, "there is no /dev/kvm: run sudo modprobe %s, and see dmesg if that fails",
                has_flag("vmx") ? "kvm_intel" : "kvm_amd");
}

bool kvm_can_boot(const struct boot *boot, struct error *why)
{
    g_autofree char *arch = system_arch();
    if (strcmp(arch, boot->arch) != 0)
        return fail(why, "KVM runs only this host's %s code, and not %s: use --target qemu", arch,
                    boot->arch);
    return has_extensions(boot, why) && has_device(boot, why) && qemu_usable(boot, why);
}

/* Linux also clears enable_pmu for the first two causes, so they come first. */
bool kvm_has_pmu(const struct boot *boot, struct error *why)
{
    if (count_paths(PMUS "cpu_{core,atom}"))
        return fail(why,
                    "KVM gives guests no PMU on a hybrid CPU, with P-cores and E-cores: " ON_METAL);
    if (!count_paths(is_x86(boot) ? PMUS "cpu" : ARM_PMUS))
        return fail(why, "this host's Linux has no PMU: %s, or " ON_METAL,
                    has_flag("hypervisor") ? "have its hypervisor pass one through"
                                           : "see dmesg for the cause");
    if (reads("/sys/module/kvm/parameters/enable_pmu", "N"))
        return fail(why, "KVM's enable_pmu is off: put 'options kvm enable_pmu=Y' in "
                         "/etc/modprobe.d/kvm.conf, and reboot");
    return true;
}

void kvm_advise(GPtrArray *sentences)
{
    if (reads("/proc/sys/kernel/nmi_watchdog", "1"))
        g_ptr_array_add(
            sentences, g_strdup("the NMI watchdog holds a counter, so a job that uses them all may "
                                "count too little: run sudo sysctl kernel.nmi_watchdog=0"));
    if (count_paths(ARM_PMUS) > 1)
        g_ptr_array_add(sentences,
                        g_strdup("this host has several kinds of core, and a guest counts on only "
                                 "one: choose CPUs of one kind with taskset"));
}

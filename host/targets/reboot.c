/* This machine itself, rebooted into baremeter once. A later `report` fetches the log. */
#include <stdlib.h>

#include "host/os/system.h"
#include "host/plan/command.h"
#include "host/targets/once/launch.h"
#include "host/targets/once/pending.h"
#include "lib/job/options.h"

static bool usable(const struct boot *boot, struct error *why)
{
    g_autofree char *firmware = system_path("/sys/firmware/efi");
    if (!g_file_test(firmware, G_FILE_TEST_IS_DIR))
        return fail(why, "this machine was not booted by UEFI: use a stick from baremeter image");
    return launch_usable(boot, why);
}

static bool run(const struct boot *boot, struct capture *capture, struct error *err)
{
    g_autofree char *boot_id = launch_prepare(&this_machine, boot, capture, err);
    if (!boot_id)
        return false;
    if (!pending_write(boot_id, job_text(boot->options, &boot_options.output, "baremeter.log"),
                       err)) {
        machine_clean(&this_machine, boot_id);
        return false;
    }
    complain("rebooting. When Linux is back, run: baremeter report");
    if (launch_reboot(&this_machine, boot_id, err))
        exit(STATUS_GOOD); /* no log will come to this process */
    pending_forget();
    return false;
}

static const struct target target = {
    .name = "reboot",
    .summary = "this machine, rebooted into baremeter once; report then fetches the log",
    .hostless = true,
    .usable = usable,
    .run = run,
};

TARGET(target);

/* The first half of a run on a Linux machine: all up to its reboot. */
#pragma once

#include "host/session/target.h"
#include "host/targets/once/machine.h"

OPTION_TABLE(once_options, yes, sign, ssh_args);

/* Whether the options and the jobs suit such a run. It asks the machine nothing. */
bool launch_usable(const struct boot *boot, struct error *why);

/* How long each job may take before the machine resets. */
uint64_t launch_deadline_s(const struct boot *boot);

/* Checks the machine, asks the user, and sets up its next boot. Returns the ID of its present one,
 * or NULL. The caller frees it. */
char *launch_prepare(const struct machine *machine, const struct boot *boot,
                     struct capture *capture, struct error *err);

/* If it fails, the machine is as it was. */
bool launch_reboot(const struct machine *machine, const char *boot_id, struct error *err);

/* Says why a run may have left no log, and returns false. */
bool launch_explain_no_log(const struct machine *machine, struct error *err);

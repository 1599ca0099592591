/* The note by which a run with --target reboot is found again after the reboot. */
#pragma once

#include "lib/base/error.h"

bool pending_write(const char *boot_id, const char *log, struct error *err);
void pending_forget(void);

/* If this machine has since run such jobs, for the log `named` or with NULL for any, saves their
 * log and cleans up. Sets *path, which the caller frees, to that log's; else it leaves it alone. */
bool pending_collect(const char *named, char **path, struct error *err);

/* With save=, the log also goes to a file on the volume that the machine booted from. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/base/error.h"

bool saving_is_wanted(void);

/* Takes the log as it is written. */
void saving_write(const char *bytes, size_t size);

/* No task exists now, so the firmware may have a turn. */
void saving_between_jobs(void);

/* Saves the rest, and is the last. Either way, it leaves a sentence. */
bool saving_finish(struct error *result);

/* The boot option deadline=, if given: the machine resets when a job takes longer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

uint64_t deadline_seconds(void); /* 0 if there is none */
void deadline_restart(void);
void deadline_cancel(void); /* for good */

/* For a job that would sooner end its own task: the reset comes a little after the deadline, and
 * the job asks several times a second. */
void deadline_restart_with_grace(void);
bool deadline_has_passed(void);

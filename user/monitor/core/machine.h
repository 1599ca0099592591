/* What the monitor knows of the machine, and how a log says it. */
#pragma once

#include <jansson.h>

/* Finds the backend, and fills the monitor's `machine`, `cpus` and `arch`; or exits. */
void machine_init(char **argv);

/* One of the kernel's facts, or NULL. */
const char *machine_fact(const char *key);

/* The fields of the `log` record. */
json_t *machine_describe(void);

/* The same for people, and a note for each counter that the firmware holds. */
void machine_say(void);

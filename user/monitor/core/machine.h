/* What the monitor knows of the machine, and how a log says it. */
#pragma once

#include <jansson.h>

/* Finds the backend, and fills the monitor's `machine`, `cpus` and `arch`; or exits. */
void machine_init(char **argv);

/* For a backend's prepare(). abi_machine says what facts are. */
__attribute__((format(printf, 2, 3))) void machine_add_fact(const char *key, const char *format,
                                                            ...);

/* Or NULL. */
const char *machine_fact(const char *key);

/* The fields of the `log` record. */
json_t *machine_describe(void);

/* The same for people, and a note for each counter that the firmware holds. */
void machine_say(void);

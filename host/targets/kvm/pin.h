/* Gives each of a guest's CPUs a host CPU of its own. */
#pragma once

#include <glib.h>

#include "lib/base/error.h"

/* `count` of the CPUs that we may run on, as ints, the best first. NULL if there are fewer. */
GArray *pin_choose(size_t count, struct error *err);

/* Pins the CPUs of a QEMU started with -S, then lets them run. `socket` leads to its QMP. */
bool pin_and_start(int socket, const GArray *cpus, struct error *err);

/* Runs jobs on a machine that is already booted, for the targets that reach one. */
#pragma once

#include "host/session/target.h"

/* A target's usable(): refuses the options that only a boot can honour. */
bool remote_usable(const struct boot *boot, struct error *why);

/* --baud, or the default. */
uint64_t remote_baud(const struct boot *boot);

/* `fd` is the line, and does not block. Messages call it `name`. */
bool remote_run(int fd, const char *name, const struct boot *boot, struct capture *capture,
                struct error *err);

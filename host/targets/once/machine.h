/* A Linux machine that reboots into baremeter once: this one, or one that ssh reaches. */
#pragma once

#include <glib.h>

#include "lib/base/error.h"

struct machine {
    const char *name; /* for messages */
    GStrv ssh;        /* the command that reaches it, or NULL for this machine */
};

extern const struct machine this_machine;

enum reply {
    REPLY_DONE,
    REPLY_FAILED,
    REPLY_NONE, /* ssh could not connect, or lost the connection */
};

/* Runs a step of steps.sh there as root. `words` are the step and its arguments, then NULL. `input`
 * and `output` may be NULL. */
enum reply machine_step(const struct machine *machine, const char *const *words, GBytes *input,
                        GBytes **output, struct error *err);

/* What changes with each boot of its Linux; NULL if it does not answer. It needs no rights. */
char *machine_boot_id(const struct machine *machine, struct error *err);

/* The log of the run that began in that boot, which may be empty; or NULL. */
GBytes *machine_fetch(const struct machine *machine, const char *boot_id, struct error *err);

/* Removes what that run added; with NULL, what any run did. It warns if it cannot. */
void machine_clean(const struct machine *machine, const char *boot_id);

/* Where jobs run. Each target is a file of host/targets/ that registers itself. */
#pragma once

#include "host/session/capture.h"

struct boot {
    const struct plan *plan;   /* NULL for doctor */
    const struct job *options; /* the command line: --cpus, --memory, any BOOT_OPTIONS */
    const char *arch;
    const char *argument; /* what follows "NAME:" in --target, or NULL */
    const char *keys;     /* the monitor's boot command line */
    size_t first_job;     /* for plan_job_text(); above 0 after a restart */
};

struct target {
    const char *name;
    const char *argument; /* for help: "[:PART]" or ":DEVICE"; NULL if it takes none */
    const char *summary;
    unsigned preference; /* `auto` takes the usable target with the highest; 0 for never */
    bool hostless;       /* no host is there while it runs, so the plan must hold every file */

    /* Quick, and without side effects. `why` gets the cause and the remedy. May be NULL. */
    bool (*usable)(const struct boot *boot, struct error *why);
    /* Makes it usable, if it was asked for by name and is not. May be NULL. */
    bool (*set_up)(const struct boot *boot, struct error *err);
    /* Adds sentences on what else a user of it should know, for doctor. May be NULL. */
    void (*advise)(GPtrArray *sentences);
    /* Feeds the capture until capture_ended(). Leaves nothing running. If it fails in a job, it
     * is called again for the jobs after that. */
    bool (*run)(const struct boot *boot, struct capture *capture, struct error *err);
};

#define TARGET(object) REGISTER(targets, object)

/* Each target in turn, by falling preference; NULL past the last. */
const struct target *target_at(size_t index);

/* Whether it is written NAME:ARGUMENT, and never NAME alone. */
bool target_needs_argument(const struct target *target);

/* Whether --target leaves the choice to us. */
bool target_is_auto(const struct boot *boot);

/* The one that --target names, usable or not. Sets boot->argument. */
const struct target *target_named(struct boot *boot, struct error *err);

/* Resolves --target, `auto` too, and makes it ready. */
const struct target *target_choose(struct boot *boot, struct error *err);

/* What `baremeter image` writes: one set of files, as a stick or as a directory for PXE. */
#pragma once

#include "host/plan/plan.h"

#define IMAGE_HOME "baremeter" /* the directory of those files */

struct image {
    const char *work; /* a scratch directory */
    GBytes *kernel, *archive, *jobs;
    const char *options, *entry; /* the boot options, and the menu's default */
    uint64_t wait_s;
};

bool image_write_stick(const struct image *image, const char *path, struct error *err);
bool image_write_netboot(const struct image *image, const char *directory, struct error *err);
bool image_write_board(const struct plan *plan, const char *directory, struct error *err);

/* The plan's jobs, as a file for a person to edit. */
GBytes *image_job_text(const struct plan *plan);

/* The rest is for the writers. */

/* Fails, with the remedy, if something other than a regular file has that name. */
bool image_check_output(const char *path, struct error *err);
bool image_put(const char *directory, const char *name, GBytes *data, struct error *err);

/* Writes the menu and all that it loads. `volume` is the stick's FAT serial number, or "". */
bool image_put_files(const struct image *image, const char *directory, const char *volume,
                     struct error *err);

/* Builds GRUB as one file. `drivers` are modules, split by spaces; `script` runs first. */
bool image_put_grub(const struct image *image, const char *directory, const char *name,
                    const char *format, const char *drivers, const char *prefix, const char *script,
                    struct error *err);

/* Runs a tool in the scratch directory, and keeps its chatter unless it fails. */
bool image_run(const struct image *image, const char *const *argv, struct error *err);

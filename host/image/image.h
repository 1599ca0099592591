/* What `baremeter image` writes: one set of files, as a stick or as a directory for PXE; or one
 * UEFI application. */
#pragma once

#include "host/image/signer.h"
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
/* `tree` is a device tree's file to name in the menu, or NULL. */
bool image_write_board(const struct plan *plan, const char *keys, const char *tree,
                       const char *directory, struct error *err);

/* The jobs from `first_job` on, with those boot options. With a signer, it takes no other jobs. */
GBytes *image_application(const struct plan *plan, size_t first_job, const char *keys,
                          const struct signer *signer, struct error *err);

/* As in "shimx64.efi". */
const char *image_efi_suffix(const char *arch);

struct uefi_stick {
    const char *work, *arch;
    GBytes *application;
    const struct signer *signer; /* NULL if it is unsigned, and needs no shim */
    const char *shim;            /* NULL for this host's */
};

bool image_write_uefi_stick(const struct uefi_stick *stick, const char *path, struct error *err);

/* These refuse now what a machine would refuse only after its boot: boot options, and jobs. */
bool image_check_keys(const struct job *options, const struct option_spec *boot, struct error *err);
bool image_check_jobs(const struct plan *plan, struct error *err);
bool image_has_job(const struct plan *plan, const char *command);

/* The plan's jobs, as a file for a person to edit. */
GBytes *image_job_text(const struct plan *plan);

/* Fails, with the remedy, if something other than a regular file has that name. */
bool image_check_output(const char *path, struct error *err);
/* Writes a file, and the directories that lead to it. */
bool image_put(const char *directory, const char *name, GBytes *data, struct error *err);

#define IMAGE_GRUB_PACKAGES "grub-common grub-pc-bin grub-efi-amd64-bin"

/* The path of grub-mkimage, by whatever name it has here; or NULL. The caller frees it. */
char *image_grub_tool(void);

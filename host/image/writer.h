/* What the writers of the several kinds of image share. */
#pragma once

#include "host/image/image.h"

#define MBR_TABLE  446 /* where a disk's first sector lists its partitions */
#define MBR_ACTIVE 0x80

/* As image_put(), with the bytes of the file at `path`. */
bool image_put_copy(const char *directory, const char *name, const char *path, struct error *err);

/* Has `write` fill a new file. An earlier one stays in place until that is whole. */
bool image_replace(const char *path,
                   bool (*write)(const void *context, int fd, const char *draft, struct error *err),
                   const void *context, struct error *err);

/* Runs a tool of that package in the scratch directory, and keeps its chatter unless it fails. */
bool image_run(const char *work, const char *package, const char *const *argv, struct error *err);

/* Writes the menu and all that it loads. `volume` is the stick's FAT serial number, or "". */
bool image_put_files(const struct image *image, const char *directory, const char *volume,
                     struct error *err);

/* Builds GRUB as one file. `drivers` are modules, split by spaces; `script` runs first. */
bool image_put_grub(const struct image *image, const char *directory, const char *name,
                    const char *format, const char *drivers, const char *prefix, const char *script,
                    struct error *err);

/* The directory of GRUB's files for a platform, such as "i386-pc"; or NULL. The caller frees it. */
char *image_grub_directory(const char *platform, struct error *err);

/* Where the tool's own files are. */
#pragma once

#include "lib/base/error.h"

/* A path as it is under build/: "baremeter-x86_64.bin", "x86_64/kernel.elf", "include". The caller
 * frees it. */
__attribute__((format(printf, 1, 2))) char *product_path(const char *format, ...);

/* The boot image of an architecture, or NULL if it is missing. The caller frees it. */
char *product_image(const char *arch, struct error *err);

/* Builds the image and libraries of an architecture that plain `make` leaves out, if they are
 * missing or older than the tool. */
bool products_require(const char *arch, struct error *err);

/* The files that jobs can name: those of the boot's archives, and programs built in. */
#pragma once

#include <stddef.h>

#include "abi.h"
#include "lib/base/error.h"

/* The bytes stay the caller's, and in place. A path added again replaces the earlier file. */
void files_add(const char *path, const void *bytes, size_t size);
void files_remove(const char *path);

/* A newc cpio archive. */
bool files_is_archive(const void *bytes, size_t size);
/* Leaves in `module` what follows the archive and its padding. */
bool files_add_archive(struct abi_bytes *module, struct error *err);

/* A path of this and a name is a program that mk/monitor.mk has embedded. */
#define FILES_BUILTIN "builtin:"

bool files_find(const char *path, struct abi_bytes *data, struct error *err);

/* Each file directly in `directory`, in order of their paths. */
void files_walk(const char *directory, void (*found)(void *state, const char *path), void *state);

/* What the tasks of a plan inherit from the tool's own process. */
#pragma once

#include "host/plan/plan.h"
#include "lib/files/surroundings.h"

/* --root, or Debian's place for the libraries of another architecture; or NULL. Free it. */
char *surroundings_root(const struct plan *plan);

/* Notes a program and where it really is, or a directory that --file names. */
void surroundings_add_program(struct plan *plan, const char *name, const char *place);
void surroundings_add_tree(struct plan *plan, const char *path);

/* The real path of a program that a job names, as its task sees it; or NULL. */
const char *surroundings_real_path(const struct plan *plan, const char *name);

/* The contents of SURROUNDINGS_FILE, or NULL if no program of the user's runs. */
GBytes *surroundings_of(const struct plan *plan, enum reach reach);

/* The files that a task of Linux starts with: its executable, its input, and a shell's <(...). */
#pragma once

#include <stdbool.h>

#include "abi.h"

#define LINUX_MEMORY_FILE "baremeter-task" /* the name of a program that has no path */

#define LINUX_GIVEN_FDS 100 /* the tool takes no higher one for a <(...) */

/* Our descriptors, each above those; 0 for none. */
struct linux_files {
    int program;
    int given[LINUX_GIVEN_FDS]; /* by the number that the task knows it by */
};

/* False leaves errno. Close them either way. */
bool linux_files_open(struct linux_files *files, const struct abi_spawn *spawn);
void linux_files_close(const struct linux_files *files);

/* In the child: gives them their numbers. */
bool linux_files_place(const struct linux_files *files);

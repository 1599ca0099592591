/* What becomes of the files that a task has changed. */
#pragma once

#include "lib/base/error.h"
#include "user/monitor/tree/tree.h"

/* Sends the tool what has changed in the file or directory that --keep named. */
bool changes_keep(struct inode *start, const char *named, struct error *err);

/* A sentence on the changed files that are left, or false if there are none. */
bool changes_describe(const struct inode *start, const char *who, struct error *sentence);

/* Which of this host's files a job may see. Paths are the task's, and hold no links on the way. */
#pragma once

#include <sys/stat.h>

#include "host/plan/plan.h"

struct file_view;

struct file_view *file_view_new(const struct plan *plan, const struct job *job);
void file_view_free(struct file_view *view);

/* Where the path is on the host, with its lstat; or NULL and errno. The caller frees it. */
char *file_view_find(struct file_view *view, const char *path, struct stat *status);

/* Whether a listing shows what file_view_find() has found. */
bool file_view_lists(const struct file_view *view, const char *path);

/* The task has read this file, so it may need the libraries that the file names. */
void file_view_add_needs(struct file_view *view, GBytes *file);

/* Under --root, a report would not find a library at the path that the log has. */
void file_view_keep_symbols(const struct file_view *view, GBytes *file);

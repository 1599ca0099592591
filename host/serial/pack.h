/* Makes files small: strips executables, and compresses them as differences. */
#pragma once

#include "host/plan/plan.h"

/* The file as it travels. */
GBytes *pack_strip(const struct plan_file *file);

/* What gives `data` back to one who has `base`, which may be NULL. See lib/serial/service.h. */
GBytes *pack_difference(GBytes *data, GBytes *base);

char *pack_digest(GBytes *data);

/* A cache of what was sent to any machine. Whatever it lacks only makes an upload longer. */
void pack_remember(const char *digest, GBytes *data);
GBytes *pack_recall(const char *digest);

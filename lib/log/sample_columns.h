/* The columns of a `samples` record, which the monitor writes and reports read. */
#pragma once

/* A site is an address in a context. A context is a thread, or a call within another context. */
enum sample_column {
    COLUMN_IP_STEP, /* these three are for each site */
    COLUMN_CONTEXT,
    COLUMN_SAMPLES,
    COLUMN_PARENT, /* these two for each context */
    COLUMN_FRAME,
    COLUMNS,
};

static const char *const sample_column_names[COLUMNS] = {"ip_step", "context", "samples", "parent",
                                                         "frame"};

/* A frame that is no return address: the ABI_KERNEL_HINTS contexts above it hold hints. */
#define FRAME_AFTER_HINTS 1

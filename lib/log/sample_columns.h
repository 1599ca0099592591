/* The columns of a `samples` record, which the monitor writes and reports read. */
#pragma once

/* A site is an address in a context. A context is all else that samples have. */
enum sample_column {
    COLUMN_IP_STEP, /* these three are for each site */
    COLUMN_CONTEXT,
    COLUMN_SAMPLES,
    COLUMN_NAME,
    COLUMN_CPU,
    COLUMN_DEPTH, /* this and the rest come only with call graphs */
    COLUMN_CALLERS,
    COLUMN_TOPS,
    COLUMN_TOP_SLOT,
    COLUMN_TOP_VALUE,
    COLUMNS,
};

static const char *const sample_column_names[COLUMNS] = {
    "ip_step", "context", "samples", "name",     "cpu",
    "depth",   "callers", "tops",    "top_slot", "top_value",
};

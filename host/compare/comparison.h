/* Two logs compared: each figure's change, each function's, and whether the new log passes. */
#pragma once

#include "host/compare/delta.h"
#include "lib/job/job.h"

struct comparison_rules {
    const char *const *metrics; /* ends with NULL; none chooses by itself */
    double noise_percent;
    const char *limit; /* as the user wrote it; NULL if there is no gate */
    double limit_percent;
    bool allow_missing;
};

/* One figure of one pair. */
struct finding {
    const struct pair *pair;
    const json_t *value[SIDES]; /* one may be NULL */
    struct delta delta;         /* if neither is */
    bool over_limit;
    bool missing;  /* it is gone, or of a job that the old log lacks */
    bool unjudged; /* no figure of its pair has a verdict */
};

struct comparison {
    const struct report *log[SIDES];
    const char *name[SIDES]; /* from names.h */
    struct comparison_rules rules;

    GPtrArray *measures[SIDES], *pairs;
    GArray *findings;
    unsigned compared, changes[CHANGES];
    GPtrArray *left_out; /* the names of counts that were not chosen, for want of --metric */
    GPtrArray *shifts;   /* struct shifts, for each pair of profiles */
    GPtrArray *warnings; /* sentences */
    enum status status;
    struct error failure; /* unless the status is good */
};

/* Fills in all that follows `rules`. */
void comparison_make(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

const json_t *finding_value(const struct finding *finding); /* the old one, if it has that */
bool finding_is_compared(const struct finding *finding);
bool finding_fails(const struct comparison *comparison, const struct finding *finding);

/* "equal", "worse", "better", "unknown", "new", "gone" or "no longer measured". */
const char *finding_verdict(const struct finding *finding);

/* The samples of one event in one job, as distinct stacks with counts. */
#pragma once

#include "abi.h"
#include "host/report/calls.h"
#include "host/report/report.h"
#include "host/report/scopes.h"
#include "host/report/sequence.h"

struct stack {
    /* Its thread, which profile_stack() takes. */
    uint64_t task_id;
    uint32_t thread_id; /* or 0 */
    uint32_t cpu;
    const char *task;         /* its name, from names.h; NULL has `tag` or the task name it */
    char tag[ABI_NAME_BYTES]; /* in formats 1 and 2, the start of that name */

    uint32_t index;         /* in its profile; or one of the two below */
    const struct call *top; /* the innermost */
    struct stack *next;     /* of those with that `top` */
    uint64_t samples;
};

#define STACK_FILTERED UINT32_MAX       /* it is another task's */
#define STACK_SET_UP   (UINT32_MAX - 1) /* it lies outside a BENCH()'s loop */

struct task_image {
    uint64_t task_id;
    struct image image;
};

struct profile {
    const struct report_job *job;
    json_t *facts; /* the `sampling` record, joined by `sampled`; or the `kprof` record */
    const char *event, *source, *unit;
    uint64_t period;
    bool has_callers;
    bool is_histogram; /* kprof's: it has no CPUs and no order */
    bool superseded;   /* a later histogram holds its samples too */
    uint64_t samples;
    uint64_t cut;       /* of those, how many lack callers */
    uint64_t set_up;    /* beside those: left out, since they lie outside a BENCH()'s loop */
    GPtrArray *stacks;  /* struct stack */
    GPtrArray *modules; /* those that hold a sample; borrowed */
    GArray *images;     /* struct task_image: where those lay */
    struct profile_details *details;          /* its branches and data accesses, or NULL */
    struct profile *first_event, *next_event; /* a list of those sampled in the same run */

    const char *only_task;
    struct calls *calls;
    struct sequence *sequence; /* or NULL */
    uint32_t number;           /* in the capture */
};

struct profile *profile_new(const struct report_job *job, json_t *facts);
void profile_free(struct profile *profile);

/* Take a `samples` or a `kprof` record. False, with nothing added, if it is malformed. */
bool profile_add_samples(struct profile *profile, const struct sample_scope *scope,
                         const json_t *record);
bool profile_add_histogram(struct profile *profile, const struct sample_scope *scope,
                           const json_t *record);

struct sample {
    const struct profile *profile;
    const struct stack *stack;
    const void *detail; /* from profile_count_detailed(), or NULL */
};

/* Visits each sample in the order taken. The report needs keep_order. */
bool profile_replay(const struct profile *profile,
                    void (*visit)(const struct sample *, void *context), void *context,
                    struct error *err);

/* For those that add samples. The outermost call has no `outer`, and UNWIND_GAP marks a cut. */
struct call *profile_call(struct profile *profile, const struct sample_scope *scope,
                          struct call *outer, uint64_t address);
struct stack *profile_stack(struct profile *profile, const struct sample_scope *scope,
                            const struct stack *thread, struct call *top);
void profile_count(struct profile *profile, struct stack *stack, uint64_t samples);
/* Counts one sample, and keeps these bytes for its replay. False if the profile leaves it out. */
bool profile_count_detailed(struct profile *profile, struct stack *stack, const void *detail,
                            size_t bytes);
const struct location *profile_locate(struct profile *profile, const struct sample_scope *scope,
                                      uint64_t address);

/* The address and the name of a histogram's samples outside its text. */
#define PROFILE_OUTSIDE      UINT64_MAX
#define PROFILE_OUTSIDE_NAME "[outside]"

/* Ties the tasks and the kernel of a log to their executables and libraries, opening each once. */
#pragma once

#include <jansson.h>

#include "host/symbols/module.h"

/* An executable where it was loaded. */
struct image {
    struct module *module;
    uint64_t base; /* added to the module's addresses */
};

/* What gives a sample's addresses their meaning. */
struct sample_scope {
    uint64_t task_id;
    const char *task_name; /* in full */
    struct image task, kernel;
    struct span kernel_text; /* as loaded */
    struct scopes *scopes;
    GArray *libraries; /* the task's so far, in the order of their mapping */
};

struct scopes *scopes_new(bool fold_inlined);
void scopes_free(struct scopes *scopes);

/* `header` is the `log` record, and `task` the `task` record with its `module` records under
 * "modules". Either may be NULL. Both must last as long as `scopes`. */
struct sample_scope scopes_find(struct scopes *scopes, const json_t *header, const json_t *task);

/* What holds an address. Where nothing does, a module with no file, named MODULE_UNKNOWN. */
struct image scope_image(const struct sample_scope *scope, uint64_t address);

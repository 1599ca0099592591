/* An executable that a log names, and what each of its addresses means. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "host/symbols/functions.h"
#include "host/symbols/spans.h"
#include "host/symbols/unwind.h"

#define MODULE_UNKNOWN "[unknown]"

/* Strings here are from names.h, and addresses are the file's own. */
struct module {
    const char *name, *build_id;
    const char *path; /* where it lay when it ran, or NULL */
    const char *file; /* where it was found, or NULL */
    const char *arch; /* with a file: "x86_64" or "aarch64" */
    bool kernel;
    struct span text;
    struct unwinder *unwinder; /* NULL without a file */
    struct module_tables *tables;
};

struct frame {
    const struct function *function;
    const char *file; /* NULL without debug information */
    int line;
};

struct location {
    uint64_t address;
    struct span symbol;    /* the function that holds the code; empty if unknown */
    unsigned depth;        /* 1, and 1 more for each inlined call */
    struct frame frames[]; /* innermost first */
};

/* The function whose code it is, around any inlined calls. */
static inline const struct function *location_holder(const struct location *location)
{
    return location->frames[location->depth - 1].function;
}

static inline struct module *location_module(const struct location *location)
{
    return location->frames[0].function->module;
}

struct module_request {
    const char *name, *build_id; /* either may be NULL */
    const char *path;            /* where it lay when it ran, or NULL */
    bool kernel;
    bool fold_inlined; /* charge inlined code to the function that holds it */
};

/* Uses a file only if its build ID is right. Without one, the module gives addresses. */
struct module *module_open(const struct module_request *request);
void module_free(struct module *module);

/* What it lacks, as a sentence that ends in what to do; or NULL. Ask after locating. */
const char *module_problem(struct module *module);

/* Its file, or NULL. */
Elf *module_elf(const struct module *module);

/* The result lasts as long as the module, and is the same for the same address. */
const struct location *module_locate(struct module *module, uint64_t address);

/* Stands for samples that have no address, under a name in brackets. */
const struct location *module_placeholder(struct module *module, const char *name);

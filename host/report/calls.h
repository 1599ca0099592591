/* The calls of a profile's stacks. Stacks share their outer calls, so deep ones cost little. */
#pragma once

#include "host/symbols/module.h"

struct call {
    const struct call *caller; /* NULL in the outermost one that is shown */
    const struct location *location;
    uint64_t address; /* as loaded. A caller's is 1 less than its return address, within the call */
    const struct call *outer;    /* with the address, its key. It goes on beyond main */
    struct call *callees, *next; /* a list of those whose `caller` it is */
    struct stack *stacks;        /* a list of those that end in it, for the profile */
    bool rooted;                 /* it is main, or main called it */
    bool cut;                    /* callers are missing, here or further out */
};

struct calls;

struct calls *calls_new(void);
void calls_free(struct calls *calls);

/* Gives an address its meaning, where a call is new. */
typedef const struct location *calls_locator(uint64_t address, void *context);

/* The innermost call of `addresses`, which has that first. One `space` has one meaning for them. */
struct call *calls_find(struct calls *calls, uint64_t space, const uint64_t *addresses,
                        uint32_t depth, calls_locator *locate, void *context);

/* The list of those with no `caller`. */
const struct call *calls_outermost(const struct calls *calls);

/* A copy of a struct of pointers, which lasts as long as `calls`. Millions of them take long to
 * free one by one. */
void *calls_keep(struct calls *calls, const void *small, size_t size);

/* Fills `functions` with those of the call and its callers, inlined ones too, innermost first. */
void calls_list_functions(const struct call *call, GPtrArray *functions);

/* The calls of a profile's stacks. Stacks share their outer calls, so deep ones cost little. */
#pragma once

#include "host/symbols/module.h"

struct call {
    uint64_t address; /* as loaded. A caller's is 1 less than its return address, within the call */
    /* `inner` and all that `beside` leads to from there are the calls that it makes. They form a
     * search tree, which branches by the bits of a hash of `address`. */
    struct call *inner, *beside[2];
    const struct call *caller; /* NULL in the outermost one that is shown, such as main */
    const struct location *location;
    struct stack *stacks; /* a list of those that end in it, for the profile */
    bool rooted;          /* it is main, or main called it */
    bool cut;             /* callers are missing, here or further out */
};

struct calls;

struct calls *calls_new(void);
void calls_free(struct calls *calls);

/* What makes the outermost calls of an address space. It is never shown. */
struct call *calls_space(struct calls *calls, uint64_t space);

/* The call that `outer` makes at an address. A new one has no location until calls_complete(). */
struct call *calls_enter(struct calls *calls, struct call *outer, uint64_t address);
void calls_complete(struct calls *calls, struct call *call, const struct call *outer,
                    const struct location *location);

/* Those with no `caller`. */
const GPtrArray *calls_outermost(const struct calls *calls);

/* A copy of a struct of pointers, which lasts as long as `calls`. Millions of them take long to
 * free one by one. */
void *calls_keep(struct calls *calls, const void *small, size_t size);

/* Fills `functions` with those of the call and its callers, inlined ones too, innermost first. */
void calls_list_functions(const struct call *call, GPtrArray *functions);

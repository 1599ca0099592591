/* The runner's seam: each architecture's directory implements this. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/channel/snippet.h"

/* The generated code's own data. It lies before that code. */
struct frame {
    uint64_t first[ABI_SLOTS], last[ABI_SLOTS]; /* each reader's; with -no_mem, `first` stays 0 */
    uint64_t saved[32];                         /* the architecture's */
    uint64_t dumped[40];                        /* likewise */
    const uint8_t *entry;
};

struct reader {
    enum probe_kind kind;
    uint64_t number; /* of the counter as the CPU reads it, or of the register */
};

/* Code under construction. Whoever writes to it moves `at` on. */
struct code {
    uint8_t *at;
    struct frame *frame;
    const struct reader *readers;
    size_t reader_count;
    bool no_mem;
};

enum reading {
    READ_FIRST, /* keeps the flags; without -no_mem, every register too */
    READ_PAUSE, /* this and the next come only with -no_mem, and keep the flags */
    READ_RESUME,
    READ_LAST,
};

/* The start of a C function: points registers at the areas, and zeroes the others. */
void emit_enter(struct code *code, uint8_t *const areas[SNIPPET_AREAS]);
/* Its end, whatever the registers hold by then. */
void emit_leave(struct code *code);

/* How long these are does not depend on where they stand. */
void emit_reading(struct code *code, enum reading which);
void emit_loop_count(struct code *code, uint64_t turns);
void emit_loop_end(struct code *code, const uint8_t *start);

/* NOPs. `size` is rounded down to what instructions can fill. */
void emit_padding(struct code *code, size_t size);
/* Empties the front end, always with as many instructions. Only `align` may change its length. */
void emit_drain(struct code *code, bool align);

/* Keeps the registers for tell_registers(), which gives each to tell_register(). */
void emit_dump(struct code *code);
void tell_registers(const struct frame *frame);

/*
 * Around the runs of one program. The first makes the code runnable, and brings back the vector
 * registers of the last run. The second keeps those, and repairs what libc needs. Between the two
 * nothing may use libc.
 */
void enter_snippets(const uint8_t *start, const uint8_t *end);
void leave_snippets(void);

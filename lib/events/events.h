/*
 * Turns event names into counter settings for one CPU, and shares out its counters.
 *
 * Nothing here touches the CPU or the file system, so it runs in the monitor and on the host alike.
 * A mistake in what the user wrote is an error. An event that is well formed, but that this CPU
 * cannot count, is kept with its reason in `unsupported`.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "abi.h"
#include "lib/base/error.h"

#define EVENT_EFFICIENT_CORE   0x20 /* a core_type */
#define EVENT_PERFORMANCE_CORE 0x40

#define EVENT_COST      "cost"      /* the emulator's estimate of cycles */
#define EVENT_SIMULATED "simulated" /* the log's source for what the emulator's models count */

#define EVENTS_MAX 1024 /* in one list */

#define EVENT_SLOT(n)       (UINT64_C(1) << (n))
#define EVENT_GENERAL_SLOTS UINT64_C(0xffffffff)

struct event {
    char *name;        /* to show: as written, or what `name=` said */
    char *canonical;   /* its full name in the table that it came from */
    char *unsupported; /* why this CPU cannot count it, or NULL */

    uint64_t select; /* as perf's raw config */
    uint32_t flags;  /* ABI_COUNT_*; user and kernel unless a modifier chose */
    uint64_t extra_register, extra_value;
    uint64_t other_select, other_register; /* a second way to count it, if other_register is set */
    uint64_t period;                       /* from `period=`, or 0 */

    uint64_t slots; /* bit n: slot n can count it. Just ABI_SLOT_TIMER for nanoseconds */
    uint32_t group; /* events of one nonzero group share a round */
    bool alone;     /* no other general counter may run beside it */
    bool wide;      /* it also takes the slot after its own */
    bool weak;      /* :W. Its group is split, if it does not fit */

    /* Scheduling refuses the first and the third, unless a sampler has set `recorded`. */
    uint8_t precise;    /* how many :p */
    bool most_precise;  /* :P, as precise as the CPU can */
    bool needs_records; /* the CPU counts it only while it writes precise samples */
    bool recorded;

    const char *idle_term; /* one of perf's ways to sample that it names, and that has no effect */
    bool in_guests, in_host; /* :G and :H */

    bool rings_given;   /* a modifier chose the rings */
    bool node_wide;     /* it counts for every core of the node */
    bool one_core_type; /* it was written cpu_core/.../ or cpu_atom/.../ */
    bool any_core;      /* on a hybrid part: every type of core counts it alike */
    bool elapsed;       /* duration_time: one thread's clock, and never a sum over threads */
    bool software;      /* the kernel counts it, with no counter: scheduling refuses it */
    bool simulated;     /* the emulator's models make it up, where others are exact counts */
    bool user_only;     /* the system would not count its kernel, as Linux may not */
    bool foreign;       /* perf's alone: it is unsupported with any PMU */
    bool implied;       /* from the default set: the user did not name it */
};

/* The slots that it takes up when it is started in `slot`. */
static inline uint64_t event_slots_at(const struct event *event, uint32_t slot)
{
    return (event->wide ? UINT64_C(3) : 1) << slot;
}

/* Starts zeroed. */
struct event_list {
    struct event *events;
    size_t count;
};

/* The names that one CPU knows. */
struct event_catalog;

/* Cheap: tables are opened when a name first needs them. Copies `cpu`. */
struct event_catalog *event_catalog_new(const struct abi_cpu *cpu);

/* For a CPU that is not here: `pmu` is a libpfm4 name, or NULL to go by event files alone. */
struct event_catalog *event_catalog_for_pmu(const char *pmu, struct error *err);

/* For a check that comes before the CPU is known. With `any_name`, no name is a mistake. */
struct event_catalog *event_catalog_for_arch(const char *arch, bool any_name);

/* libpfm4 holds the tables of one architecture. For a PMU of another, its name; else NULL. */
const char *event_pmu_elsewhere(const char *pmu);

void event_catalog_free(struct event_catalog *catalog);

/* Returns a file's bytes, which stay the callback's own, or NULL if `path` is no file. */
struct event_files {
    const void *(*read)(void *context, const char *path, size_t *size);
    /* Calls `found` with the path of each file directly in `directory`. */
    void (*walk)(void *context, const char *directory, void (*found)(void *state, const char *path),
                 void *state);
    void *context;
};

/* Adds what `--events PATH` names: a JSON file, a directory of them, or a tree with mapfile.csv. */
bool event_catalog_load(struct event_catalog *catalog, const char *path,
                        const struct event_files *files, struct error *err);

/* Appends the events of one `-e` argument. */
bool events_parse(struct event_catalog *catalog, const char *text, struct event_list *list,
                  struct error *err);

/* Appends events that the user did not name, less those that the list has already. */
void events_imply(struct event_catalog *catalog, const char *text, struct event_list *list);

bool events_have_cost(const struct event_catalog *catalog);

/* An event given by its bits. */
struct event_bits {
    const char *name;
    uint64_t select; /* as perf's raw config */
    uint64_t extra_register, extra_value;
    uint64_t slots; /* EVENT_SLOT(n) pins it; 0 leaves it to the CPU's known constraints */
    uint32_t flags; /* ABI_COUNT_*; 0 for user and kernel */
    bool alone;
};

/* Appends it. Bits that this CPU lacks make it unsupported; only a full list is an error. */
bool events_add_bits(struct event_catalog *catalog, const struct event_bits *bits,
                     struct event_list *list, struct error *err);

/* Makes it unsupported. The first reason stands. */
__attribute__((format(printf, 2, 3))) void event_refuse(struct event *event, const char *format,
                                                        ...);

void event_clear(struct event *event);
void event_list_free(struct event_list *list);

/* Counters that run together. counters[i] is ready for ABI_COUNTER_START, and counts events[i]. */
struct event_round {
    size_t count;
    struct abi_counter counters[ABI_SLOTS];
    size_t events[ABI_SLOTS]; /* indices into the list, rising */
};

struct event_schedule {
    struct event_round *rounds;
    size_t count; /* 0 if nothing can be counted */
};

/*
 * Puts each supported event in exactly one round, on `free_slots` and the timer's. An event that
 * fits none of them becomes unsupported. It is an error if a group cannot share a round.
 */
bool events_schedule(struct event_list *list, uint64_t free_slots, struct event_schedule *schedule,
                     struct error *err);

void event_schedule_free(struct event_schedule *schedule);

/* The reason to give when ABI_COUNTER_START leaves `counts` 0. */
#define EVENT_NOT_MODELLED "the emulated PMU does not count this event"

/* What `list` shows. Strings last until the callback returns. */
struct event_detail {
    const char *name, *description;
    uint64_t code;
};

struct event_entry {
    const char *table; /* "generic", a libpfm4 PMU's name, or a file's */
    const char *name, *description;
    const char *unsupported; /* or NULL */
    uint64_t select;
    bool node_wide, needs_records;
    const struct event_detail *masks, *modifiers;
    size_t mask_count, modifier_count;
};

/* Visits every event: the generic ones, those of files, libpfm4's, then the common ones. */
void event_catalog_each(struct event_catalog *catalog,
                        void (*visit)(void *context, const struct event_entry *entry),
                        void *context);

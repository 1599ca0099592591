/* What the files of lib/events share, and the seam to each architecture's tables. */
#pragma once

#include <jansson.h>

#include "lib/events/events.h"

#define EVENT_BOTH_RINGS (ABI_COUNT_USER | ABI_COUNT_KERNEL)
#define EVENT_NO_METRICS "this CPU has no top-down metrics register"
#define EVENT_METRICS    8
#define EVENT_LETTERS    "ukhpPGHSDIWebRX" /* perf's modifiers */

/* These are plain tables, so every build holds those of every architecture. */
struct event_arch {
    const char *name;
    const char *some_pmu; /* libpfm4 has this one if it has the architecture's tables */
    bool (*knows)(const struct abi_cpu *cpu);

    /* libpfm4's name for the CPU's PMU, or NULL; and a CPU that has the PMU of that name. */
    const char *(*pmu_name)(const struct abi_cpu *cpu);
    bool (*example_cpu)(const char *pmu, struct abi_cpu *cpu);

    /* What the first column of a mapfile.csv is matched with; the caller frees it. */
    char *(*map_key)(const struct abi_cpu *cpu, bool with_stepping);

    /* Each of these sets an event's bits. `generic` returns false if the CPU has no such event. */
    bool (*generic)(const struct abi_cpu *cpu, const char *name, struct event *event);
    bool (*raw)(const struct abi_cpu *cpu, uint64_t config, struct event *event, struct error *err);
    bool (*term)(const struct abi_cpu *cpu, const char *key, uint64_t value, struct event *event,
                 struct error *err);
    void (*from_pfm)(const struct abi_cpu *cpu, const char *written, const uint64_t *codes,
                     size_t count, struct event *event);
    bool (*from_json)(const struct abi_cpu *cpu, const json_t *entry, struct event *event,
                      struct error *err);

    /* Last: fills in `slots` unless they are set, and refuses what the CPU cannot count. */
    void (*place)(const struct abi_cpu *cpu, struct event *event);

    /* The terms that may also follow a name, as in `cycles:c=1`. Ends with a NULL name. */
    const struct event_detail *modifiers;

    /* Each of these may be left out. */
    const struct event_detail *common; /* the events of every core. Ends with a NULL name */
    const char *linux_pmus;            /* a pattern for Linux's names for it, beside "cpu" */
    bool has_hypervisor;               /* as a ring to count in */
};

extern const struct event_arch events_x86_64, events_aarch64;

struct event_catalog {
    struct abi_cpu cpu; /* its vendor is empty when only event files are known */
    const struct event_arch *arch;
    const char *pmu; /* libpfm4's name, or NULL */
    json_t *entries; /* from files, by event_key(); NULL before the first */
    uint32_t groups; /* handed out so far */
    bool any_name;
};

typedef void event_visitor(void *context, const struct event_entry *entry);

/* event.c */
void event_finish(const struct event_catalog *catalog, struct event *event);
bool event_list_add(struct event_list *list, struct event *event, struct error *err);
const char *event_unit(const struct abi_cpu *cpu); /* Linux's name for this type of core */
char *event_key(const char *name);                 /* in lower case, with dots for colons */

/* catalog.c: visits `entry`, completed from `event`, which it clears. */
void event_show(const struct event_catalog *catalog, struct event_entry *entry, struct event *event,
                event_visitor *visit, void *context);

/* parse.c: the first `wanted` outside quotes, and outside braces and slashes unless it is one. */
char *event_find_outside(char *text, char wanted);
char *event_next_item(char **rest); /* like strsep, for the commas of a list */

/* name.c: a name with its unit masks and modifiers. */
bool event_resolve(struct event_catalog *catalog, const char *text, struct event *event,
                   struct error *err);
bool event_is_perfs(const struct event_catalog *catalog, const char *key); /* generic or raw */
bool event_is_modifier(const struct event_catalog *catalog, const char *word);

/* modifiers.c. The second applies the words that are no part of the name, and removes them. */
bool event_apply_letters(const char *letters, struct event *event, struct error *err);
bool event_take_modifiers(const struct event_catalog *catalog, char *name, struct event *event,
                          struct error *err);
bool event_only(const char *word, const char *letters);

/* terms.c. The second cuts up `text`, and leaves `canonical` NULL unless a name says it all. */
bool event_apply_term(const struct event_catalog *catalog, const char *term, struct event *event,
                      struct error *err);
bool event_parse_terms(struct event_catalog *catalog, char *text, struct event *event,
                       struct error *err);

/* perf_names.c: each is NULL if `key` is no such name. The caller frees the first. */
char *perf_cache_name(const char *key);
const char *perf_foreign_reason(const char *key);

/* The four sources of names. */
bool generic_find(const struct event_catalog *catalog, const char *key, struct event *event);
void generic_each(const struct event_catalog *catalog, event_visitor *visit, void *context);

bool event_files_find(const struct event_catalog *catalog, const char *key, struct event *event);
void files_each(const struct event_catalog *catalog, event_visitor *visit, void *context);

bool common_find(const struct event_catalog *catalog, const char *key, struct event *event);
void common_each(const struct event_catalog *catalog, event_visitor *visit, void *context);

enum lookup {
    LOOKUP_FOUND,
    LOOKUP_UNKNOWN,
    LOOKUP_FAILED, /* a known name, wrongly used: `err` says how */
};

enum lookup libpfm_find(const struct event_catalog *catalog, const char *name, struct event *event,
                        struct error *err);
bool libpfm_has(const struct event_catalog *catalog, const char *name);
bool libpfm_takes(const struct event_catalog *catalog, const char *name); /* as it stands */
bool libpfm_has_mask(const struct event_catalog *catalog, const char *name, const char *mask);
const char *libpfm_pmu_with(const char *name); /* the last core's that has it, or NULL */
void libpfm_each(const struct event_catalog *catalog, event_visitor *visit, void *context);
bool libpfm_has_pmu(const char *pmu);
char *libpfm_pmu_names(bool (*usable)(const char *name));

/* mapfile.c: the file or directory that the map gives this CPU. Cuts up `text`. */
char *mapfile_select(const struct event_catalog *catalog, char *text, struct error *err);

/* suggest.c: fails with the names nearest to `name`. */
bool event_unknown(struct event_catalog *catalog, const char *name, struct error *err);

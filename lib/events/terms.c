/* perf's forms PMU/TERMS/LETTERS and EVENT/TERMS/LETTERS. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/base/number.h"
#include "lib/base/text.h"
#include "lib/events/internal.h"

#define ANY_CORE_PMU "@(cpu|cpu_core|cpu_atom|cpu_lowpower|armv[89]_*)"

/* perf takes these on any event. They change no count, and say how `perf record` is to sample. */
static const char *const idle_terms[] = {
    "freq",      "time",         "call-graph", "stack-size",      "max-stack",  "nr",
    "overwrite", "no-overwrite", "aux-output", "aux-sample-size", "aux-action", "branch_type",
};

/* And these ask for what is so anyway. */
#define GIVEN_TERMS "@(inherit|percore|metric-id|pc|rdpmc)"

/* perf's config of software/config=N/. */
static const char *const software_names[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};

static bool apply_number(const struct event_catalog *catalog, const char *key, uint64_t value,
                         struct event *event, struct error *err)
{
    if (strcasecmp(key, "period") == 0) {
        event->period = value;
    } else if (strcmp(key, "no-inherit") == 0 || (strcmp(key, "inherit") == 0 && !value)) {
        event_refuse(event, "every thread is counted, and not the first alone");
    } else if (fnmatch("config[2-4]", key, 0) == 0) {
        if (value)
            event_refuse(event, "no event of a core has a use for %s", key);
    } else {
        return catalog->arch->term(&catalog->cpu, key, value, event, err);
    }
    return true;
}

static const char *find_idle(const char *key)
{
    for (size_t i = 0; i < COUNT(idle_terms); i++)
        if (strcmp(key, idle_terms[i]) == 0)
            return idle_terms[i];
    return NULL;
}

/* `key`, which means key=1, or `key=value`. */
bool event_apply_term(const struct event_catalog *catalog, const char *term, struct event *event,
                      struct error *err)
{
    const char *equals = strchrnul(term, '=');
    char *key = xstrndup(term, (size_t)(equals - term));
    uint64_t value = 1;
    const bool numeric = !*equals || number_parse(equals + 1, &value);
    bool done = true;
    if (find_idle(key))
        event->idle_term = find_idle(key);
    else if (fnmatch(GIVEN_TERMS, key, FNM_EXTMATCH) != 0 || strcmp(term, "inherit=0") == 0)
        done = numeric ? apply_number(catalog, key, value, event, err)
                       : fail(err, "'%s' needs a number, in decimal or with 0x", term);
    free(key);
    return done;
}

static bool set_name(const char *name, struct event *event, struct error *err)
{
    size_t length = strlen(name);
    if (length >= 2 && name[0] == '\'' && name[length - 1] == '\'') {
        name++;
        length -= 2;
    }
    if (!length)
        return fail(err, "name= is empty");
    free(event->name);
    event->name = xstrndup(name, length);
    return true;
}

struct terms {
    char **items;
    size_t count;
};

/* Applies name=, which any PMU takes, and lists the others. */
static bool split(char *text, struct terms *terms, struct event *event, struct error *err)
{
    for (char *rest = *text_trim(text) ? text : NULL; rest;) {
        char *term = event_next_item(&rest);
        if (!*term)
            return fail(err, "a term is empty");
        if (strncasecmp(term, "name=", 5) != 0)
            APPEND(terms->items, terms->count) = term;
        else if (!set_name(term + 5, event, err))
            return false;
    }
    return true;
}

static bool is_event(struct event_catalog *catalog, const char *name)
{
    struct event trial = {0};
    const bool known = event_resolve(catalog, name, &trial, &(struct error){""});
    event_clear(&trial);
    return known;
}

/* The event that a term names, as in cpu/cycles,cmask=1/ and cpu/event=cycles/; or NULL. */
static const char *named_event(struct event_catalog *catalog, const char *term)
{
    const char *value = strncasecmp(term, "event=", 6) == 0 ? term + 6 : NULL;
    if (value)
        return !number_parse(value, &(uint64_t){0}) && is_event(catalog, value) ? value : NULL;
    struct event trial = {0};
    const bool is_term =
        strchr(term, '=') || event_apply_term(catalog, term, &trial, &(struct error){""});
    event_clear(&trial);
    return is_term ? NULL : term;
}

/* Their order does not matter: a name sets the bits that others change, and config1 comes last. */
static bool apply_all(struct event_catalog *catalog, const char *name, struct terms *terms,
                      struct event *event, struct error *err)
{
    for (size_t i = 0; i < terms->count && !name; i++)
        if (terms->items[i] && (name = named_event(catalog, terms->items[i])))
            terms->items[i] = NULL;
    if (name && !event_resolve(catalog, name, event, err))
        return false;
    for (int last = 0; last <= 1; last++) {
        for (size_t i = 0; i < terms->count; i++) {
            const char *term = terms->items[i];
            if (term && (strncasecmp(term, "config1", 7) == 0) == last &&
                !event_apply_term(catalog, term, event, err))
                return false;
        }
    }
    return true;
}

static void check_core(const struct event_catalog *catalog, const char *pmu, struct event *event)
{
    const char *own = catalog->arch->linux_pmus;
    if (strcasecmp(pmu, "cpu") == 0 || (own && fnmatch(own, pmu, FNM_CASEFOLD) == 0))
        return;
    event->one_core_type = true;
    if (catalog->cpu.vendor[0] && (own || strcasecmp(pmu, event_unit(&catalog->cpu)) != 0))
        event_refuse(event, "this CPU is no %s core%s", pmu,
                     catalog->cpu.core_type ? ": choose one with --cpu" : "");
}

static bool apply_software(struct event_catalog *catalog, struct terms *terms, struct event *event,
                           struct error *err)
{
    const char *name = NULL;
    for (size_t i = 0; i < terms->count; i++) {
        uint64_t number;
        if (!text_begins(terms->items[i], "config="))
            continue;
        if (!number_parse(terms->items[i] + 7, &number) || number >= COUNT(software_names))
            return fail(err, "software events are numbered 0 to %zu", COUNT(software_names) - 1);
        name = software_names[number];
        terms->items[i] = NULL;
    }
    return apply_all(catalog, name, terms, event, err);
}

static void refuse_unit(const char *pmu, const struct terms *terms, struct event *event)
{
    struct text name;
    fprintf(text_open(&name), "%s/", pmu);
    for (size_t i = 0; i < terms->count; i++)
        fprintf(name.out, "%s%s", i ? "," : "", terms->items[i]);
    fputc('/', name.out);
    event->canonical = text_close(&name);
    event->foreign = true;
    event_refuse(event, "'%.100s' is neither an event nor a PMU that is counted here", pmu);
}

static bool apply_to(struct event_catalog *catalog, const char *head, struct terms *terms,
                     struct event *event, struct error *err)
{
    if (!*head)
        return fail(err, "a PMU or an event must come before '/'");
    if (fnmatch(ANY_CORE_PMU, head, FNM_EXTMATCH | FNM_CASEFOLD) == 0) {
        check_core(catalog, head, event);
        return terms->count ? apply_all(catalog, NULL, terms, event, err)
                            : fail(err, "its terms name no event");
    }
    if (strcmp(head, "software") == 0)
        return apply_software(catalog, terms, event, err);
    if (is_event(catalog, head))
        return apply_all(catalog, head, terms, event, err);
    refuse_unit(head, terms, event);
    return true;
}

bool event_parse_terms(struct event_catalog *catalog, char *text, struct event *event,
                       struct error *err)
{
    char *inside = strchr(text, '/');
    *inside++ = '\0';
    char *letters = event_find_outside(inside, '/');
    if (!letters)
        return fail(err, "the closing '/' is missing");
    *letters++ = '\0';
    struct terms terms = {0};
    const bool parsed = event_apply_letters(letters + (*letters == ':'), event, err) &&
                        split(inside, &terms, event, err) &&
                        apply_to(catalog, text, &terms, event, err);
    /* A term that changes the bits makes it another event than the one that it names. */
    if (parsed && !event->foreign && !event->software && !event->elapsed &&
        (terms.count || !event->canonical)) {
        free(event->canonical);
        event->canonical = NULL;
    }
    free(terms.items);
    return parsed;
}

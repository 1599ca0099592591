/* perf's event lists: commas, {groups} and pmu/terms/. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/events/internal.h"

/* The first `wanted` outside quotes, and outside braces and slashes unless it is one; or NULL. */
static char *find_outside(char *text, char wanted)
{
    bool quoted = false, in_terms = false;
    int depth = 0;
    for (char *at = text; *at; at++) {
        if (*at == '\'')
            quoted = !quoted;
        else if (quoted)
            continue;
        else if (*at == wanted && !in_terms && depth == 0)
            return at;
        else if (*at == '/')
            in_terms = !in_terms;
        else if (!in_terms)
            depth += (*at == '{') - (*at == '}');
    }
    return NULL;
}

/* Like strsep, for the commas of a list. */
static char *next_item(char **rest)
{
    char *item = *rest;
    char *comma = find_outside(item, ',');
    if (comma)
        *comma = '\0';
    *rest = comma ? comma + 1 : NULL;
    return text_trim(item);
}

static bool check_pmu(const struct event_catalog *catalog, const char *pmu, struct event *event,
                      struct error *err)
{
    const char *others = catalog->arch->linux_pmus;
    if (others)
        return strcasecmp(pmu, "cpu") == 0 || fnmatch(others, pmu, FNM_CASEFOLD) == 0 ||
               fail(err, "unknown PMU '%s': only cpu and %s are counted", pmu, others);
    if (strcasecmp(pmu, "cpu") == 0)
        return true;
    if (strcasecmp(pmu, "cpu_core") != 0 && strcasecmp(pmu, "cpu_atom") != 0 &&
        strcasecmp(pmu, "cpu_lowpower") != 0)
        return fail(err,
                    "unknown PMU '%s': only cpu, cpu_core, cpu_atom and cpu_lowpower are counted",
                    pmu);
    event->one_core_type = true;
    if (catalog->cpu.vendor[0] && strcasecmp(pmu, event_unit(&catalog->cpu)) != 0)
        event_refuse(event, "this CPU is no %s core: choose one with --cpu", pmu);
    return true;
}

static bool set_name(char *name, struct event *event, struct error *err)
{
    size_t length = strlen(name);
    if (length >= 2 && name[0] == '\'' && name[length - 1] == '\'') {
        name[length - 1] = '\0';
        name++;
    }
    if (!*name)
        return fail(err, "name= is empty");
    free(event->name);
    event->name = xstrdup(name);
    return true;
}

/* The first term may be an event's name, as in cpu/cycles,cmask=1/. */
static bool parse_terms(struct event_catalog *catalog, char *terms, struct event *event,
                        struct error *err)
{
    for (bool first = true; terms; first = false) {
        char *term = next_item(&terms);
        struct error not_a_term;
        bool done;
        if (!*term)
            done = fail(err, "a term is empty");
        else if (strncasecmp(term, "name=", 5) == 0)
            done = set_name(term + 5, event, err);
        else if (!first || strchr(term, '='))
            done = event_apply_term(catalog, term, event, err);
        else
            done = event_apply_term(catalog, term, event, &not_a_term) ||
                   event_resolve(catalog, term, event, err);
        if (!done)
            return false;
    }
    return true;
}

static bool parse_pmu_form(struct event_catalog *catalog, char *text, struct event *event,
                           struct error *err)
{
    char *terms = strchr(text, '/');
    *terms++ = '\0';
    char *letters = find_outside(terms, '/');
    if (!letters)
        return fail(err, "the closing '/' is missing");
    *letters++ = '\0';
    return check_pmu(catalog, text, event, err) && parse_terms(catalog, terms, event, err) &&
           event_apply_letters(letters + (*letters == ':'), event, err);
}

struct group {
    uint32_t number;
    const char *letters; /* modifiers for all its events */
};

/* As the user would have written it outside a group. */
static char *name_in_group(const char *text, const char *letters)
{
    const char *colon = strrchr(text, ':');
    bool has_letters = strchr(text, '/') || (colon && !colon[strspn(colon, ":ukh")]);
    return xasprintf("%s%s%s", text, !*letters || has_letters ? "" : ":", letters);
}

static bool parse_event(struct event_catalog *catalog, const char *text, const struct group *group,
                        struct event_list *list, struct error *err)
{
    bool has_terms = strchr(text, '/') != NULL;
    struct event event = {.name = name_in_group(text, group->letters), .group = group->number};
    char *copy = xstrdup(text);
    bool parsed = event_apply_letters(group->letters, &event, err) &&
                  (has_terms ? parse_pmu_form(catalog, copy, &event, err)
                             : event_resolve(catalog, copy, &event, err));
    free(copy);
    if (!parsed) {
        event_clear(&event);
        return fail_within(err, "event '%.200s'", text);
    }
    if (has_terms) {
        free(event.canonical);
        event.canonical = name_in_group(text, group->letters);
    }
    event_finish(catalog, &event);
    return event_list_add(list, &event, err);
}

static bool parse_items(struct event_catalog *catalog, char *text, const struct group *group,
                        struct event_list *list, struct error *err);

static bool parse_group(struct event_catalog *catalog, char *text, struct event_list *list,
                        struct error *err)
{
    char *end = find_outside(text + 1, '}');
    if (!end)
        return fail(err, "group '%.200s': the closing '}' is missing", text);
    if (end[1] && end[1] != ':')
        return fail(err, "group '%.200s': only ':' and modifiers may follow '}'", text);
    struct group group = {++catalog->groups, end[1] ? end + 2 : ""};
    *end = '\0';
    return parse_items(catalog, text + 1, &group, list, err);
}

static bool parse_items(struct event_catalog *catalog, char *text, const struct group *group,
                        struct event_list *list, struct error *err)
{
    while (text) {
        char *item = next_item(&text);
        if (!*item)
            return fail(err, "an event's name is empty");
        if (*item == '{' && group->number)
            return fail(err, "group '%.200s' is inside another group", item);
        if (*item == '{' ? !parse_group(catalog, item, list, err)
                         : !parse_event(catalog, item, group, list, err))
            return false;
    }
    return true;
}

bool events_parse(struct event_catalog *catalog, const char *text, struct event_list *list,
                  struct error *err)
{
    char *copy = xstrdup(text);
    bool parsed = parse_items(catalog, copy, &(struct group){0, ""}, list, err);
    free(copy);
    return parsed;
}

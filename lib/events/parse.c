/* perf's event lists: commas and {groups}. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/events/internal.h"

/* A slash before a digit is that of a breakpoint's length, as in mem:0x1000/8. */
static bool opens_terms(const char *at)
{
    return at && *at == '/' && !isdigit((unsigned char)at[1]);
}

char *event_find_outside(char *text, char wanted)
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
        else if (in_terms ? *at == '/' : opens_terms(at))
            in_terms = !in_terms;
        else if (!in_terms)
            depth += (*at == '{') - (*at == '}');
    }
    return NULL;
}

char *event_next_item(char **rest)
{
    char *item = *rest;
    char *comma = event_find_outside(item, ',');
    if (comma)
        *comma = '\0';
    *rest = comma ? comma + 1 : NULL;
    return text_trim(item);
}

struct group {
    uint32_t number;
    const char *letters; /* modifiers for all its events */
};

/* As the user would have written it outside a group. */
static char *name_in_group(const char *text, const char *letters)
{
    const char *colon = strrchr(text, ':');
    bool has_letters = strchr(text, '/') || (colon && !colon[strspn(colon, ":" EVENT_LETTERS)]);
    return xasprintf("%s%s%s", text, !*letters || has_letters ? "" : ":", letters);
}

/* Metrics, reports and comparisons find a count by its name. */
static bool check_name(const struct event_list *list, const struct event *event, struct error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct event *other = &list->events[i];
        if (strcmp(other->name, event->name) == 0 &&
            (other->select != event->select || other->flags != event->flags ||
             other->extra_value != event->extra_value || other->elapsed != event->elapsed ||
             ((other->software || event->software) &&
              strcmp(other->canonical, event->canonical) != 0)))
            return fail(
                err, "another event is named '%.200s' too: give each its own name=", event->name);
    }
    return true;
}

static bool parse_event(struct event_catalog *catalog, const char *text, const struct group *group,
                        struct event_list *list, struct error *err)
{
    struct event event = {.name = name_in_group(text, group->letters), .group = group->number};
    char *copy = xstrdup(text);
    const bool parsed =
        event_apply_letters(group->letters, &event, err) &&
        (opens_terms(strchr(text, '/')) ? event_parse_terms(catalog, copy, &event, err)
                                        : event_resolve(catalog, copy, &event, err));
    free(copy);
    if (parsed) {
        event.canonical = event.canonical ?: name_in_group(text, group->letters);
        event_finish(catalog, &event);
    }
    if (parsed && check_name(list, &event, err))
        return event_list_add(list, &event, err);
    event_clear(&event);
    return fail_within(err, "event '%.200s'", text);
}

static bool parse_items(struct event_catalog *catalog, char *text, const struct group *group,
                        struct event_list *list, struct error *err);

static bool parse_group(struct event_catalog *catalog, char *text, struct event_list *list,
                        struct error *err)
{
    char *end = event_find_outside(text + 1, '}');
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
        char *item = event_next_item(&text);
        if (!*item)
            return fail(err, "an event's name is empty");
        /* perf lets a name stand before a group, and shows it nowhere. */
        char *brace = event_find_outside(item, '{');
        if (brace && group->number)
            return fail(err, "group '%.200s' is inside another group", item);
        if (brace ? !parse_group(catalog, brace, list, err)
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

static bool has_name(const struct event_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcasecmp(list->events[i].name, name) == 0)
            return true;
    return false;
}

void events_imply(struct event_catalog *catalog, const char *text, struct event_list *list)
{
    char *copy = xstrdup(text);
    for (char *rest = copy; rest;) {
        const char *name = event_next_item(&rest);
        if (!has_name(list, name) && events_parse(catalog, name, list, &(struct error){""}))
            list->events[list->count - 1].implied = true;
    }
    free(copy);
}

#include "user/runtime/summary.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>

#include "user/runtime/channel.h"

struct bmrt_summary {
    char *name;
    struct bmrt_entries entries; /* of its finished groups */
    struct baremeter_group *unfinished;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bmrt_summary **summaries; /* sorted by name */
static size_t summary_count;

static struct bmrt_entry *add_entry(struct bmrt_entries *entries, const char *name,
                                    const char *unit)
{
    entries->at = bmrt_resize(entries->at, entries->count + 1, sizeof *entries->at);
    entries->at[entries->count] = (struct bmrt_entry){.name = bmrt_copy(name), .unit = unit};
    return &entries->at[entries->count++];
}

static struct bmrt_entry *find_entry(const struct bmrt_entries *entries, const char *name)
{
    for (size_t i = 0; name && i < entries->count; i++)
        if (strcmp(entries->at[i].name, name) == 0)
            return &entries->at[i];
    return NULL;
}

static void free_entries(struct bmrt_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->at[i].name);
        free(entries->at[i].problem);
    }
    free(entries->at);
}

static struct bmrt_summary *new_summary(const char *name, const struct bmrt_plan *plan)
{
    struct bmrt_summary *summary = bmrt_resize(NULL, 1, sizeof *summary);
    *summary = (struct bmrt_summary){.name = bmrt_copy(name), .entries.ticks = plan->count};
    for (const struct bmrt_event *event = plan->events; event < plan->events + plan->count; event++)
        add_entry(&summary->entries, event->name,
                  event->counter.setting.slot == ABI_SLOT_TIMER ? "ns" : "events")
            ->simulated = event->simulated;
    add_entry(&summary->entries, BMRT_TICKS, "ticks");
    return summary;
}

static struct bmrt_summary *find_or_add(const char *name, const struct bmrt_plan *plan)
{
    size_t low = 0;
    for (size_t high = summary_count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(name, summaries[middle]->name);
        if (order == 0)
            return summaries[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    summaries = bmrt_resize(summaries, summary_count + 1, sizeof(struct bmrt_summary *));
    memmove(summaries + low + 1, summaries + low,
            (summary_count++ - low) * sizeof(struct bmrt_summary *));
    return summaries[low] = new_summary(name, plan);
}

static bool has_events(const struct bmrt_entries *entries, const struct bmrt_plan *plan)
{
    bool same = entries->ticks == plan->count;
    for (size_t i = 0; same && i < plan->count; i++)
        same = strcmp(entries->at[i].name, plan->events[i].name) == 0;
    return same;
}

/* Only the log: a destructor that runs later may still print. */
static void log_at_exit(void);

bool bmrt_summary_join(struct baremeter_group *group, const char *name)
{
    static bool registered;
    pthread_mutex_lock(&lock);
    if (!registered)
        registered = atexit(log_at_exit) == 0;
    struct bmrt_summary *summary = find_or_add(name, &group->plan);
    bool fits = has_events(&summary->entries, &group->plan);
    if (fits) {
        group->summary = summary;
        group->next_of_name = summary->unfinished;
        summary->unfinished = group;
    }
    pthread_mutex_unlock(&lock);
    return fits || bmrt_fail("there is already a group '%s', with other events", name);
}

/* A sum that lacks one group's part is no sum, so any problem spoils the entry. */
static void add_group(struct bmrt_entries *entries, const struct baremeter_group *group)
{
    for (size_t i = 0; i <= entries->ticks; i++) {
        struct bmrt_entry *entry = &entries->at[i];
        const char *problem = bmrt_group_problem(group, i);
        if (problem && !entry->problem)
            entry->problem = bmrt_copy(problem);
        entry->total += group->tallies[i].total;
        entry->subtracted += group->tallies[i].cost * (int64_t)group->tallies[i].periods;
        entry->periods += group->tallies[i].periods;
        entry->user_only |= group->tallies[i].user_only;
    }
}

void bmrt_summary_leave(struct baremeter_group *group)
{
    pthread_mutex_lock(&lock);
    if (group->summary) {
        add_group(&group->summary->entries, group);
        struct baremeter_group **link = &group->summary->unfinished;
        while (*link != group)
            link = &(*link)->next_of_name;
        *link = group->next_of_name;
    }
    pthread_mutex_unlock(&lock);
}

/* Locks on success. */
static struct bmrt_entries *lock_entries(const struct baremeter_group *group)
{
    pthread_mutex_lock(&lock);
    if (group && group->summary)
        return &group->summary->entries;
    pthread_mutex_unlock(&lock);
    bmrt_fail(group ? "the group's totals were freed" : "the group is NULL");
    return NULL;
}

int baremeter_group_derive(struct baremeter_group *group, const char *name,
                           double (*derive)(const double *totals))
{
    struct bmrt_entries *entries = lock_entries(group);
    if (!entries)
        return -1;
    struct bmrt_entry *entry = find_entry(entries, name);
    bool good = name && *name && derive && (!entry || entry->derive);
    if (good)
        (entry ? entry : add_entry(entries, name, NULL))->derive = derive;
    else
        bmrt_fail("a derived entry needs a function, and a name that no event has");
    pthread_mutex_unlock(&lock);
    return good ? 0 : -1;
}

int baremeter_group_percent(struct baremeter_group *group, const char *part, const char *whole)
{
    struct bmrt_entries *entries = lock_entries(group);
    if (!entries)
        return -1;
    struct bmrt_entry *above = find_entry(entries, part), *below = find_entry(entries, whole);
    if (above && below)
        above->whole = (size_t)(below - entries->at) + 1;
    else
        bmrt_fail("the group has no entry '%s'", (above ? whole : part) ?: "");
    pthread_mutex_unlock(&lock);
    return above && below ? 0 : -1;
}

static void work_out_values(struct bmrt_entries *entries)
{
    double *totals = bmrt_resize(NULL, entries->ticks + 1, sizeof *totals);
    bool simulated = false;
    for (size_t i = 0; i < entries->count; i++) {
        struct bmrt_entry *entry = &entries->at[i];
        simulated |= entry->simulated;
        if (entry->derive) {
            entry->simulated = simulated;
            entry->value = entry->derive(totals);
            if (!isfinite(entry->value))
                entry->problem = bmrt_copy("it divides by zero, or needs what was not counted");
            continue;
        }
        if (!entry->problem && !entry->periods)
            entry->problem = bmrt_copy(bmrt_never_counted(entries->at[entries->ticks].periods));
        totals[i] = entry->value = entry->problem ? NAN : (double)entry->total;
    }
    free(totals);
}

/* A copy that also holds what unfinished groups have counted so far. */
static struct bmrt_entries snapshot(const struct bmrt_summary *summary)
{
    struct bmrt_entries copy = summary->entries;
    copy.at = bmrt_resize(NULL, copy.count, sizeof *copy.at);
    for (size_t i = 0; i < copy.count; i++) {
        copy.at[i] = summary->entries.at[i];
        copy.at[i].name = bmrt_copy(copy.at[i].name);
        copy.at[i].problem = copy.at[i].problem ? bmrt_copy(copy.at[i].problem) : NULL;
    }
    for (struct baremeter_group *group = summary->unfinished; group; group = group->next_of_name)
        add_group(&copy, group);
    work_out_values(&copy);
    return copy;
}

/* To `out`, or with NULL to the log. The caller holds the lock. */
static void show_all(FILE *out)
{
    bmrt_groups_notice_losses();
    for (size_t i = 0; i < summary_count; i++) {
        struct bmrt_entries entries = snapshot(summaries[i]);
        if (out)
            bmrt_print_entries(summaries[i]->name, &entries, out);
        else if (bmrt_has_monitor())
            bmrt_log_entries(summaries[i]->name, &entries);
        free_entries(&entries);
    }
}

int baremeter_print_all(FILE *out)
{
    if (out) {
        pthread_mutex_lock(&lock);
        show_all(out);
        pthread_mutex_unlock(&lock);
    }
    if (out && fflush(out) == 0 && !ferror(out))
        return 0;
    bmrt_fail("cannot print the groups: %s", out ? strerror(errno) : "the FILE is NULL");
    return -1;
}

static bool logged_at_exit;

static void log_at_exit(void)
{
    pthread_mutex_lock(&lock);
    show_all(NULL);
    logged_at_exit = true;
    pthread_mutex_unlock(&lock);
}

/* Other threads' unfinished groups stay theirs to finish, but add to nothing. */
void bmrt_summaries_close(void)
{
    pthread_mutex_lock(&lock);
    if (!logged_at_exit)
        show_all(NULL);
    for (size_t i = 0; i < summary_count; i++) {
        struct bmrt_summary *summary = summaries[i];
        for (struct baremeter_group *group = summary->unfinished; group;
             group = group->next_of_name)
            group->summary = NULL;
        free_entries(&summary->entries);
        free(summary->name);
        free(summary);
    }
    free(summaries);
    summaries = NULL;
    summary_count = 0;
    pthread_mutex_unlock(&lock);
}

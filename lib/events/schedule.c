/* Shares out counters. Each event or group goes into the first round that can take it. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"

#define NOBODY SIZE_MAX

/* One attempt to seat the events of a round. */
struct seating {
    const struct event *events;
    struct event_round *round;
    uint64_t allowed[ABI_SLOTS]; /* for each of the round's events */
    size_t holder[ABI_SLOTS];    /* of each slot, as an index into the round */
};

static const struct event *member(const struct seating *seating, size_t i)
{
    return &seating->events[seating->round->events[i]];
}

/* Fixed counters first, which leaves the general ones to events that need them. */
static uint32_t best_slot(uint64_t slots)
{
    uint64_t fixed = slots & ~EVENT_GENERAL_SLOTS;
    return (uint32_t)__builtin_ctzll(fixed ? fixed : slots);
}

/* Takes a free slot, or else one whose holder can move: an augmenting path. */
static bool seat(struct seating *seating, size_t i, uint64_t *tried)
{
    for (int may_move = 0; may_move < 2; may_move++) {
        for (uint64_t left = seating->allowed[i]; left & ~*tried;) {
            uint32_t slot = best_slot(left & ~*tried);
            left &= ~EVENT_SLOT(slot);
            size_t holder = seating->holder[slot];
            if (holder != NOBODY && !may_move)
                continue;
            *tried |= EVENT_SLOT(slot);
            if (holder == NOBODY || seat(seating, holder, tried)) {
                seating->holder[slot] = i;
                seating->round->counters[i].slot = slot;
                return true;
            }
        }
    }
    return false;
}

static bool seat_narrow(struct seating *seating, uint64_t taken)
{
    for (size_t slot = 0; slot < ABI_SLOTS; slot++)
        seating->holder[slot] = NOBODY;
    for (size_t i = 0; i < seating->round->count; i++) {
        uint64_t tried = taken;
        if (!member(seating, i)->wide && !seat(seating, i, &tried))
            return false;
    }
    return true;
}

/* Tries every pair of slots for each wide event from `i` on, then seats the others. */
static bool seat_wide(struct seating *seating, size_t i, uint64_t taken)
{
    while (i < seating->round->count && !member(seating, i)->wide)
        i++;
    if (i == seating->round->count)
        return seat_narrow(seating, taken);
    for (uint64_t left = seating->allowed[i] & ~(taken | taken >> 1); left; left &= left - 1) {
        uint32_t slot = (uint32_t)__builtin_ctzll(left);
        seating->round->counters[i].slot = slot;
        if (seat_wide(seating, i + 1, taken | UINT64_C(3) << slot))
            return true;
    }
    return false;
}

/* Events may share an extra register only if they want the same value in it. */
static bool register_is_free(const struct event_round *round, size_t i)
{
    const struct abi_counter *own = &round->counters[i];
    for (size_t j = 0; j < i && own->extra_register; j++)
        if (round->counters[j].extra_register == own->extra_register &&
            round->counters[j].extra_value != own->extra_value)
            return false;
    return true;
}

static bool share_registers(struct seating *seating, size_t i)
{
    if (i == seating->round->count)
        return true;
    const struct event *event = member(seating, i);
    struct abi_counter *counter = &seating->round->counters[i];
    *counter = (struct abi_counter){
        .flags = event->flags | (event->any_core ? ABI_COUNT_ANY_CORE : 0),
        .select = event->select,
        .extra_register = event->extra_register,
        .extra_value = event->extra_value,
    };
    if (register_is_free(seating->round, i) && share_registers(seating, i + 1))
        return true;
    counter->select = event->other_select;
    counter->extra_register = event->other_register;
    return event->other_register && register_is_free(seating->round, i) &&
           share_registers(seating, i + 1);
}

static uint64_t usable_slots(const struct event *event, uint64_t free_slots)
{
    return event->slots & free_slots & (event->wide ? free_slots >> 1 : UINT64_MAX);
}

/* Fills in the round's counters, if its events can run together. */
static bool arrange(const struct event_list *list, uint64_t free_slots, struct event_round *round)
{
    struct seating seating = {.events = list->events, .round = round};
    size_t alone = 0;
    uint64_t wanted = 0;
    for (size_t i = 0; i < round->count; i++)
        alone += member(&seating, i)->alone;
    for (size_t i = 0; i < round->count; i++) {
        const struct event *event = member(&seating, i);
        seating.allowed[i] = usable_slots(event, free_slots);
        if (alone > event->alone)
            seating.allowed[i] &= ~EVENT_GENERAL_SLOTS;
        wanted |= seating.allowed[i];
    }
    return round->count <= (size_t)__builtin_popcountll(wanted) && share_registers(&seating, 0) &&
           seat_wide(&seating, 0, 0);
}

/* Adds the supported events from `first` to `end`, or leaves the round as it was. */
static bool join(const struct event_list *list, size_t first, size_t end, uint64_t free_slots,
                 struct event_round *round)
{
    struct event_round trial;
    trial.count = round->count;
    memcpy(trial.events, round->events, round->count * sizeof *round->events);
    for (size_t i = first; i < end; i++) {
        if (list->events[i].unsupported)
            continue;
        if (trial.count == ABI_SLOTS)
            return false;
        trial.events[trial.count++] = i;
    }
    if (!arrange(list, free_slots, &trial))
        return false;
    round->count = trial.count;
    memcpy(round->events, trial.events, trial.count * sizeof *trial.events);
    memcpy(round->counters, trial.counters, trial.count * sizeof *trial.counters);
    return true;
}

static void refuse_homeless(struct event *event, uint64_t free_slots)
{
    uint64_t general = event->slots & EVENT_GENERAL_SLOTS;
    if (event->software)
        event_refuse(event, "it has no counter: stat counts it, over a whole program");
    else if (event->wide)
        event_refuse(event, "it needs an even counter and the next, and no such pair is free");
    else if (event->slots >> ABI_SLOT_METRIC)
        event_refuse(event, EVENT_NO_METRICS);
    else if (event->slots && !general)
        event_refuse(event, "it needs fixed counter %u, which is absent or in use",
                     best_slot(event->slots) - ABI_SLOT_FIXED);
    else if (__builtin_popcountll(general) == 1)
        event_refuse(event, "it needs counter %u, which is absent or in use", best_slot(general));
    else if (free_slots & EVENT_GENERAL_SLOTS)
        event_refuse(event, "the counters that can count it are absent or in use");
    else
        event_refuse(event, "no general counter is free");
}

static bool refuse_group(const struct event_list *list, size_t first, size_t end,
                         uint64_t free_slots, struct error *err)
{
    uint64_t fixed = free_slots & ~EVENT_GENERAL_SLOTS & (EVENT_SLOT(ABI_SLOT_METRIC) - 1);
    return fail(err,
                "the group of %zu events that begins with '%s' cannot be counted at once: "
                "%d general and %d fixed counters are free, and some events fit only certain "
                "ones. Split the group, or drop its braces to count over several runs",
                end - first, list->events[first].name,
                __builtin_popcountll(free_slots & EVENT_GENERAL_SLOTS),
                __builtin_popcountll(fixed));
}

static void check_alone(struct event *event, uint64_t free_slots)
{
    if (!event->recorded && event->needs_records)
        event_refuse(event, "the CPU counts it only while it writes precise samples (PEBS)");
    if (!event->recorded && event->precise)
        event_refuse(event, "':p' asks for precise samples, which are not taken here");
    if (!usable_slots(event, free_slots))
        refuse_homeless(event, free_slots);
}

/* Lets the events of a weak group go their own ways. False if it is not weak. */
static bool dissolve(struct event_list *list, size_t first, size_t end)
{
    bool weak = false;
    for (size_t i = first; i < end; i++)
        weak |= list->events[i].weak && list->events[i].group;
    for (size_t i = first; weak && i < end; i++)
        list->events[i].group = 0;
    return weak;
}

bool events_schedule(struct event_list *list, uint64_t free_slots, struct event_schedule *schedule,
                     struct error *err)
{
    *schedule = (struct event_schedule){0};
    free_slots |= EVENT_SLOT(ABI_SLOT_TIMER);
    for (size_t i = 0; i < list->count; i++)
        check_alone(&list->events[i], free_slots);

    for (size_t first = 0, end; first < list->count; first = end) {
        uint32_t group = list->events[first].group;
        for (end = first + 1; group && end < list->count && list->events[end].group == group;)
            end++;
        size_t n = 0;
        while (n < schedule->count && !join(list, first, end, free_slots, &schedule->rounds[n]))
            n++;
        if (n < schedule->count)
            continue;
        struct event_round fresh = {0};
        if (join(list, first, end, free_slots, &fresh)) {
            if (fresh.count)
                APPEND(schedule->rounds, schedule->count) = fresh;
        } else if (dissolve(list, first, end)) {
            end = first;
        } else {
            event_schedule_free(schedule);
            return refuse_group(list, first, end, free_slots, err);
        }
    }
    return true;
}

void event_schedule_free(struct event_schedule *schedule)
{
    free(schedule->rounds);
    *schedule = (struct event_schedule){0};
}

#include "user/monitor/record/details.h"

#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/commands/details.h"
#include "lib/commands/record.h"
#include "lib/events/precise.h"

#define BRANCH_FLAGS    (ABI_COUNT_USER_BRANCHES | ABI_COUNT_KERNEL_BRANCHES)
#define RECORD_BRANCHES 65536 /* keeps a record's line about as long as a plain one's can be */

struct details {
    struct abi_counter counter;
    const struct abi_cpu *cpu;
    struct detail_columns columns;
};

const char *details_default_event(const struct job *job, const struct abi_cpu *cpu)
{
    return job_wants_data(job) ? event_for_data(cpu) : "cycles";
}

static bool choose_precision(const struct job *job, const struct abi_cpu *cpu, struct event *event,
                             struct error *err)
{
    const bool needed = event->needs_records || job_wants_data(job);
    const unsigned least = event->precise ? event->precise : needed;
    for (unsigned level = event->most_precise ? MOST_PRECISE : least; level >= least; level--) {
        if (!level)
            return true;
        if (event_make_precise(cpu, event, level, err))
            return true;
    }
    return false;
}

static bool choose(const struct job *job, const struct abi_cpu *cpu, struct event *event,
                   struct error *err)
{
    uint32_t branches;
    if (!job_branch_flags(job, event->flags, &branches, err))
        return false;
    const bool data = job_wants_data(job);
    if (!branches && !data && !event->precise && !event->most_precise && !event->needs_records)
        return true;
    if (event->unsupported)
        return fail(err, "%s", event->unsupported);
    if (event->slots == EVENT_SLOT(ABI_SLOT_TIMER))
        return !(branches || data || event->precise) ||
               fail(err, "a timer's samples are not precise, and have no branches or addresses");
    if (!choose_precision(job, cpu, event, err))
        return false;
    if (data && !event_has_addresses(cpu, event))
        return fail(err, "it has no data addresses: with -d, sample mem-loads, mem-stores or "
                         "another event of retired loads");

    /* Callers, branches and the end of the run are all known only in the interrupt, and only there
     * can each period be drawn afresh. */
    const bool prompt = branches || event->precise == MOST_PRECISE || event->most_precise ||
                        job_has(job, &record_options.call_graph) ||
                        job_has(job, &record_options.samples);
    event->flags |= branches | (data ? ABI_COUNT_ADDRESSES : 0) |
                    (event->flags & ABI_COUNT_PRECISE && !prompt ? ABI_COUNT_BUFFERED : 0);
    return true;
}

bool details_choose(const struct job *job, const struct abi_cpu *cpu, struct event *event,
                    struct error *err)
{
    return choose(job, cpu, event, err) || fail_within(err, "cannot sample %s", event->name);
}

void details_describe(const struct abi_counter *counter, json_t *sampling)
{
    const uint32_t rings = counter->flags & BRANCH_FLAGS;
    if (counter->flags & ABI_COUNT_PRECISE)
        json_object_set_new(sampling, "precise", json_true());
    if (counter->flags & ABI_COUNT_ADDRESSES)
        json_object_set_new(sampling, "data", json_true());
    if (rings)
        json_object_set_new(sampling, "branches",
                            json_string(rings == BRANCH_FLAGS              ? "uk"
                                        : rings == ABI_COUNT_USER_BRANCHES ? "u"
                                                                           : "k"));
}

struct details *details_new(const struct abi_counter *counter, const struct abi_cpu *cpu)
{
    if (!(counter->flags & (BRANCH_FLAGS | ABI_COUNT_ADDRESSES)))
        return NULL;
    struct details *details = xcalloc(1, sizeof *details);
    details->counter = *counter;
    details->cpu = cpu;
    details->columns.has_data = counter->flags & ABI_COUNT_ADDRESSES;
    details->columns.has_branches = counter->flags & BRANCH_FLAGS;
    return details;
}

void details_free(struct details *details)
{
    if (details)
        detail_columns_clear(&details->columns);
    free(details);
}

bool details_add(struct details *details, const void *detail)
{
    struct sample_detail decoded;
    detail_decode(details->cpu, &details->counter, detail, &decoded);
    detail_columns_add(&details->columns, &decoded);
    return details->columns.column[DETAIL_FROM].count >= RECORD_BRANCHES;
}

void details_flush(struct details *details, json_t *columns)
{
    detail_columns_write(&details->columns, columns);
}

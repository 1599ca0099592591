/* Counters that the program sets up by number. */
#include <sys/ioctl.h>

#include "lib/events/events.h"
#include "user/runtime/endpoint.h"
#include "user/runtime/error.h"
#include "user/runtime/slots.h"

_Static_assert(BAREMETER_USER == ABI_COUNT_USER && BAREMETER_KERNEL == ABI_COUNT_KERNEL &&
                   BAREMETER_FIXED(0) == ABI_SLOT_FIXED && BAREMETER_COUNTERS == ABI_SLOT_TIMER,
               "the API's numbers are the kernel's");

static __thread struct single {
    bool has_value;
    uint64_t offset; /* added to Linux's count, which cannot be written; once stopped, the value */
    struct baremeter_endpoint *endpoint;
} singles[BAREMETER_COUNTERS];

static struct bmrt_counter *running(unsigned number)
{
    if (number < BAREMETER_COUNTERS && bmrt_slots[number].users && bmrt_slots[number].single)
        return &bmrt_slots[number].counter;
    bmrt_fail("counter %u is not set up on this thread", number);
    return NULL;
}

/* Linux has no way to name a fixed counter, but gives these events to them. */
static bool choose_for_linux(struct bmrt_counter *counter)
{
    static const uint64_t fixed[] = {BMRT_FIXED_EVENTS};
    uint32_t slot = counter->setting.slot;
    if (!bmrt_perf_counters())
        return false;
    if (slot < ABI_SLOT_FIXED)
        return true;
    if (slot - ABI_SLOT_FIXED >= sizeof fixed / sizeof *fixed)
        return bmrt_fail("on Linux no fixed counter above %zu can be set up",
                         sizeof fixed / sizeof *fixed - 1);
    counter->generic = true;
    counter->setting.select = fixed[slot - ABI_SLOT_FIXED];
    return true;
}

static bool start(struct bmrt_counter counter, unsigned event, unsigned umask,
                  struct baremeter_endpoint *endpoint)
{
    uint32_t number = counter.setting.slot, rings = counter.setting.flags;
    if (number >= BAREMETER_COUNTERS)
        return bmrt_fail("there is no counter %u", number);
    if (!rings || (rings & ~(BAREMETER_USER | BAREMETER_KERNEL)))
        return bmrt_fail("rings must be BAREMETER_USER, BAREMETER_KERNEL or both");
    if (!bmrt_select(event, umask, &counter.setting.select))
        return bmrt_fail("this CPU has no event %#x with unit mask %#x", event, umask);
    if (!bmrt_on_kernel(NULL, NULL) && !choose_for_linux(&counter))
        return false;
    if (bmrt_slots[number].users && bmrt_slots[number].single)
        baremeter_counter_stop(number);
    if (bmrt_slots_claimed(false) & EVENT_SLOT(number))
        return bmrt_fail("counter %u is in use by a group: set it up before the group", number);

    singles[number] = (struct single){0};
    if (!bmrt_counter_open(&counter))
        return bmrt_fail("counter %u: %s", number, baremeter_error());
    /* A group says so in the event's name, but a reading is a bare number. */
    if (counter.user_only) {
        bmrt_counter_close(&counter);
        return bmrt_fail("counter %u: " BMRT_PERF_USER_ONLY, number);
    }
    bmrt_slots[number] = (struct bmrt_slot){
        .counter = counter, .users = 1, .claims = EVENT_SLOT(number), .single = true};
    singles[number] = (struct single){.has_value = true, .endpoint = endpoint};
    if (counter.access == BMRT_DIRECT)
        baremeter_this_thread.readers[number] = UINT64_C(1) << 32 | counter.setting.reader;
    return true;
}

int baremeter_counter_setup(unsigned counter, unsigned event, unsigned umask, unsigned rings)
{
    struct bmrt_counter wanted = {.setting = {.slot = counter, .flags = rings}};
    return start(wanted, event, umask, NULL) ? 0 : -1;
}

int baremeter_counter_sample(unsigned counter, unsigned event, unsigned umask, unsigned rings,
                             uint64_t period, struct baremeter_endpoint *endpoint)
{
    if (!endpoint || !period) {
        bmrt_fail("sampling needs an endpoint and a period");
        return -1;
    }
    struct bmrt_counter wanted = {.setting = {.slot = counter, .flags = rings, .period = period}};
    bmrt_endpoint_attach(endpoint, &wanted);
    return start(wanted, event, umask, endpoint) ? 0 : -1;
}

int baremeter_counter_write(unsigned counter, uint64_t value)
{
    struct bmrt_counter *open = running(counter);
    if (!open)
        return -1;
    if (singles[counter].endpoint) {
        bmrt_fail("counter %u is sampling, so it cannot be written", counter);
        return -1;
    }
    if (open->access == BMRT_DIRECT)
        return bmrt_call(ABI_COUNTER_WRITE, counter, (long)value, 0) < 0 ? -1 : 0;
    singles[counter].offset = value - bmrt_counter_read(open);
    return 0;
}

uint64_t baremeter_counter_fetch(unsigned counter)
{
    if (counter >= BAREMETER_COUNTERS || !singles[counter].has_value) {
        running(counter);
        return BAREMETER_NO_COUNT;
    }
    struct bmrt_slot *slot = &bmrt_slots[counter];
    if (!slot->users || !slot->single)
        return singles[counter].offset;
    uint64_t value = singles[counter].offset + bmrt_counter_read(&slot->counter);
    if (!slot->counter.lost)
        return value;
    bmrt_fail("counter %u: %s", counter, slot->counter.lost);
    return BAREMETER_NO_COUNT;
}

int baremeter_counter_stop(unsigned counter)
{
    struct bmrt_counter *open = running(counter);
    if (!open)
        return -1;
    struct single *single = &singles[counter];
    single->offset += bmrt_counter_total(open);
    single->has_value = !open->lost;
    if (open->ring)
        ioctl(open->sampler, PERF_EVENT_IOC_DISABLE, 0);
    if (open->access == BMRT_PERF)
        ioctl(open->descriptor, PERF_EVENT_IOC_DISABLE, 0);
    if (single->endpoint)
        bmrt_endpoint_fill(single->endpoint, open);
    single->endpoint = NULL;
    baremeter_this_thread.readers[counter] = 0;
    bmrt_slot_release(&bmrt_slots[counter]);
    return 0;
}

void bmrt_singles_flush(struct baremeter_endpoint *endpoint, bool stop)
{
    for (unsigned number = 0; number < BAREMETER_COUNTERS; number++) {
        if (singles[number].endpoint != endpoint)
            continue;
        if (stop)
            baremeter_counter_stop(number);
        else
            bmrt_endpoint_fill(endpoint, &bmrt_slots[number].counter);
    }
}

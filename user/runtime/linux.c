/* Counters on Linux, through perf_event_open. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "user/runtime/counters.h"
#include "user/runtime/error.h"

struct perf_event_attr bmrt_perf_attr(const struct abi_counter *setting, bool generic, int cpu)
{
    const uint32_t pmu = bmrt_perf_pmu(cpu);
    const bool reference = setting->slot == BMRT_REFERENCE_SLOT;
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = generic || reference ? PERF_TYPE_HARDWARE : pmu ?: PERF_TYPE_RAW,
        .config = reference ? PERF_COUNT_HW_REF_CPU_CYCLES : setting->select,
        .config1 = setting->period ? setting->extra_value : setting->extra_value | BMRT_PERF_DIRECT,
        .sample_period = setting->period,
        .sample_type = setting->period ? PERF_SAMPLE_IP : 0,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .pinned = 1,
        .exclude_user = !(setting->flags & ABI_COUNT_USER),
        .exclude_kernel = !(setting->flags & ABI_COUNT_KERNEL),
        .exclude_hv = 1,
    };
    if (pmu && (generic || reference))
        bmrt_perf_aim(&attr, pmu);
    return attr;
}

static int open_event(const struct bmrt_counter *counter, uint64_t period)
{
    struct abi_counter setting = counter->setting;
    setting.period = period;
    setting.flags &= counter->user_only ? ~ABI_COUNT_KERNEL : ~0u;
    struct perf_event_attr attr = bmrt_perf_attr(&setting, counter->generic, sched_getcpu());
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool bmrt_perf_explain(int error)
{
    if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
        return bmrt_fail("Linux has no PMU here, or none with this event");
    if (error == EACCES || error == EPERM)
        return bmrt_fail("Linux does not allow perf_event_open: see kernel.perf_event_paranoid");
    return bmrt_fail("perf_event_open: %s", strerror(error));
}

static size_t mapped_bytes(uint32_t ring_pages)
{
    return (1 + (size_t)ring_pages) * (size_t)getpagesize();
}

/* Closes the descriptor if it fails. */
static struct perf_event_mmap_page *map_event(int descriptor, uint32_t ring_pages)
{
    if (descriptor < 0) {
        bmrt_perf_explain(errno);
        return NULL;
    }
    void *page =
        mmap(NULL, mapped_bytes(ring_pages), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (page != MAP_FAILED)
        return page;
    bmrt_fail("cannot map a perf event: %s; see kernel.perf_event_mlock_kb", strerror(errno));
    close(descriptor);
    return NULL;
}

/* A pinned event that found no counter reads as empty. */
static bool open_sampler(struct bmrt_counter *counter)
{
    counter->sampler = open_event(counter, counter->setting.period);
    counter->ring = map_event(counter->sampler, counter->ring_pages);
    uint64_t reading[3];
    return counter->ring && (read(counter->sampler, reading, sizeof reading) > 0 ||
                             bmrt_fail("on Linux sampling takes two counters, and one is free"));
}

bool bmrt_perf_open(struct bmrt_counter *counter)
{
    counter->descriptor = open_event(counter, 0);
    if (counter->descriptor < 0 && errno == EACCES && (counter->setting.flags & ABI_COUNT_USER)) {
        counter->user_only = true;
        counter->descriptor = open_event(counter, 0);
    }
    if (!(counter->page = map_event(counter->descriptor, 0)))
        return false;
    counter->access = BMRT_PERF;
    bmrt_perf_read(counter);
    if (counter->lost ? bmrt_fail("%s", counter->lost)
                      : !counter->setting.period || open_sampler(counter))
        return true;
    bmrt_counter_close(counter);
    return false;
}

void bmrt_perf_close(struct bmrt_counter *counter)
{
    munmap(counter->page, mapped_bytes(0));
    close(counter->descriptor);
    if (counter->ring) {
        munmap(counter->ring, mapped_bytes(counter->ring_pages));
        close(counter->sampler);
    }
}

void bmrt_perf_disown(struct bmrt_counter *counter)
{
    close(counter->descriptor);
    if (counter->ring)
        close(counter->sampler);
    counter->descriptor = -1;
    counter->ring = NULL;
    counter->lost = "it was started in the parent of this process";
    /* Zeroes say that it has no register. */
    counter->page =
        mmap(NULL, mapped_bytes(0), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* What one of Linux's PMUs turned out to have. */
struct survey {
    bool done, has_reference;
    uint32_t pmu;
    unsigned counters;
    char why_none[128];
};

static struct bmrt_counter generic_counter(uint64_t event)
{
    return (struct bmrt_counter){.setting = {.flags = ABI_COUNT_USER, .select = event},
                                 .generic = true};
}

/* Linux does not say how many are free, so take all once. */
static void make_survey(struct survey *survey)
{
    struct bmrt_counter trial[ABI_SLOT_FIXED];
    unsigned count = 0;
    for (; count < ABI_SLOT_FIXED; count++) {
        trial[count] = generic_counter(BMRT_PLAIN_EVENT);
        if (!bmrt_perf_open(&trial[count]))
            break;
    }
    survey->counters = count;
    /* A hypervisor may offer a PMU that stands still. This loop has had such events. */
    if (count && !bmrt_perf_ask(&trial[0])) {
        bmrt_fail("Linux has a PMU here that does not count");
        survey->counters = 0;
    }
    snprintf(survey->why_none, sizeof survey->why_none, "%s", baremeter_error());

    /* The general counters are all taken now. */
    struct bmrt_counter reference = generic_counter(PERF_COUNT_HW_REF_CPU_CYCLES);
    survey->has_reference = survey->counters && bmrt_perf_open(&reference);
    bmrt_counter_close(&reference);
    for (unsigned i = 0; i < count; i++)
        bmrt_perf_close(&trial[i]);
}

static const struct survey *own_survey(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct survey surveys[BMRT_MOST_PMUS + 1];
    const uint32_t pmu = bmrt_perf_pmu(sched_getcpu());
    pthread_mutex_lock(&lock);
    struct survey *survey = surveys;
    while (survey->done && survey->pmu != pmu)
        survey++;
    if (!survey->done) {
        *survey = (struct survey){.done = true, .pmu = pmu};
        make_survey(survey);
    }
    pthread_mutex_unlock(&lock);
    return survey;
}

unsigned bmrt_perf_counters(void)
{
    const struct survey *survey = own_survey();
    if (!survey->counters)
        bmrt_fail("%s", survey->why_none);
    return survey->counters;
}

bool bmrt_perf_has_reference(void)
{
    return own_survey()->has_reference;
}

/* The threads of one point: a CPU each, and a common start to every run. */
#include <errno.h>
#include <sched.h>

#include "user/harness/harness.h"

#define STACK_BYTES (1 << 20) /* our kernel backs all of a stack at once */

/* It spins, since waking a thread takes longer than some runs do. */
void bench_barrier(struct bench *bench)
{
    struct bmh_team *team = ((struct bmh_worker *)bench)->team;
    if (team->count == 1)
        return;
    const unsigned generation = __atomic_load_n(&team->generation, __ATOMIC_ACQUIRE);
    if (__atomic_add_fetch(&team->arrived, 1, __ATOMIC_ACQ_REL) == team->count) {
        __atomic_store_n(&team->arrived, 0, __ATOMIC_RELAXED);
        __atomic_store_n(&team->generation, generation + 1, __ATOMIC_RELEASE);
    }
    while (__atomic_load_n(&team->generation, __ATOMIC_ACQUIRE) == generation)
        bmh_arch_pause();
}

static void check_not_running(const struct bmh_worker *worker)
{
    if (worker->state == BMH_RUNNING)
        bench_fail("it left BENCH_LOOP early, by break, return or goto");
}

/* Nothing comes between a baseline and its run. A team's threads may well be siblings. */
static void settle(struct bmh_worker *worker)
{
    const struct bmh_schedule *schedule = &worker->team->schedule;
    const bool may_share = bmh_settings.flags & BENCH_MAY_SHARE && worker->team->count == 1;
    bmh_meter_settle(&worker->meter, schedule->phase == BMH_FULL && schedule->round == 0,
                     may_share && schedule->phase != BMH_BASELINE);
}

int bench_next_run_(struct bench *bench, int single)
{
    struct bmh_worker *worker = (struct bmh_worker *)bench;
    const struct bmh_schedule *schedule = &worker->team->schedule;
    check_not_running(worker);
    if (worker->state == BMH_FINISHED)
        bench_fail("it has a second BENCH_LOOP: make that a benchmark of its own");
    if (!bmh_profiled && worker->state == BMH_SETTING_UP)
        bmh_meter_open(&worker->meter, worker->cpu);
    else if (!bmh_profiled)
        settle(worker);

    bench_barrier(bench);
    if (bench->thread == 0 && bmh_profiled)
        bmh_profile_advance(&worker->team->schedule, single);
    else if (bench->thread == 0)
        bmh_schedule_advance(worker->team, single);
    bench_barrier(bench);

    if (schedule->phase == BMH_DONE) {
        bmh_meter_close(&worker->meter);
        worker->state = BMH_FINISHED;
        return 0;
    }
    bmh_meter_prepare(&worker->meter, schedule->round);
    worker->state = BMH_BETWEEN_RUNS;
    return 1;
}

/* From the first reading here to the last in bench_stop_(), every run takes the same path, so the
 * baseline cancels it. The clock is innermost. */
uint64_t bench_start_(struct bench *bench)
{
    struct bmh_worker *worker = (struct bmh_worker *)bench;
    struct bmh_meter *meter = &worker->meter;
    const uint64_t turns = worker->team->schedule.turns;
    worker->state = BMH_RUNNING;
    if (bmh_profiled)
        bmh_profile_mark(true);
    bench_barrier(bench);
    for (size_t i = meter->probe_count; i--;)
        meter->probes[i].start = bmrt_counter_read(&meter->probes[i].slot->counter);
    meter->start_ticks = baremeter_ticks();
    return turns;
}

void bench_stop_(struct bench *bench)
{
    struct bmh_worker *worker = (struct bmh_worker *)bench;
    struct bmh_meter *meter = &worker->meter;
    meter->stop_ticks = baremeter_ticks();
    for (size_t i = 0; i < meter->probe_count; i++)
        meter->probes[i].stop = bmrt_counter_read(&meter->probes[i].slot->counter);
    if (bmh_profiled)
        bmh_profile_mark(false);
    worker->state = BMH_BETWEEN_RUNS;
}

static void *work(void *argument)
{
    struct bmh_worker *worker = argument;
    bench_barrier(&worker->bench); /* by now each thread is on its own CPU */
    bmh_tune();
    worker->team->body(&worker->bench);
    check_not_running(worker);
    if (worker->state != BMH_FINISHED && !bmh_sent_values())
        bench_fail("it returned without running a BENCH_LOOP");
    return NULL;
}

static int start(struct bmh_worker *worker)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(worker->cpu, &only);
    if (worker->bench.thread == 0)
        return sched_setaffinity(0, sizeof only, &only) ? errno : 0;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setaffinity_np(&attributes, sizeof only, &only);
    const int error = pthread_create(&worker->thread, &attributes, work, worker);
    pthread_attr_destroy(&attributes);
    return error;
}

void bmh_team_run(struct bmh_team *team, int64_t parameter, const unsigned *cpus)
{
    team->workers = aligned_alloc(_Alignof(struct bmh_worker), team->count * sizeof *team->workers);
    if (!team->workers)
        bench_fail("out of memory");
    for (unsigned i = 0; i < team->count; i++) {
        team->workers[i] = (struct bmh_worker){
            .bench = {.parameter = parameter, .thread = i, .threads = team->count, .ops = 1},
            .team = team,
            .cpu = cpus[i],
        };
        const int error = start(&team->workers[i]);
        if (error)
            bench_fail("no thread could start on CPU %u: %s", cpus[i], strerror(error));
    }
    work(&team->workers[0]);
    for (unsigned i = 1; i < team->count; i++)
        pthread_join(team->workers[i].thread, NULL);
}

void bmh_team_free(struct bmh_team *team)
{
    for (unsigned i = 0; i < team->count; i++)
        bmh_free_buffers(&team->workers[i]);
    bmh_schedule_free(&team->schedule);
    free(team->workers);
}

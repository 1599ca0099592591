/* A task is a child process. It opens the user's files where they are. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "baremeter.h"
#include "lib/base/alloc.h"
#include "user/monitor/backends/linux.h"
#include "user/monitor/backends/linux_files.h"
#include "user/monitor/core/monitor.h"
#include "user/runtime/perf_counters.h"

#define STREAMS    3 /* in the order of enum abi_stream */
#define CHANNEL    (ABI_CHANNEL - ABI_STDOUT)
#define PIPE_BYTES (256 << 10) /* so that a task seldom waits for its output to be logged */
#define NO_EXEC    126
#define NS_PER_MS  1000000
#define SAMPLES_NS (10 * NS_PER_MS) /* between looks at perf's rings */

/* What the child waits for. */
struct go {
    bool spreads;
    char path[PATH_MAX]; /* or empty */
};

static struct {
    struct go go;
    struct abi_spawn spawn;
    pid_t pid;                      /* 0 once it has been waited for */
    pid_t id;                       /* stays */
    struct pollfd fds[STREAMS + 1]; /* the streams, then SIGCHLD's */
    bool started, timed_out;
    char name[ABI_THREAD_NAME_BYTES];
    int status;
    uint64_t ran_ns, timeout_ip;
    uint64_t start_ns, start_ticks, last_ns, last_ticks; /* it runs on while the monitor works */
    struct abi_run fault;                                /* of the latest signal */
} child;

static char **split_strings(struct abi_bytes strings)
{
    char **list = NULL, *at = (char *)strings.address;
    size_t count = 0;
    for (const char *end = at + strings.size; at < end; at += strlen(at) + 1)
        APPEND(list, count) = at;
    APPEND(list, count) = NULL;
    return list;
}

void linux_name_program(const char *name, const char *path)
{
    snprintf(child.name, sizeof child.name, "%s", name);
    snprintf(child.go.path, sizeof child.go.path, "%s", path ?: "");
}

int linux_task_id(void)
{
    return child.id;
}

int linux_task_cpu(void)
{
    return (int)monitor.cpus[child.spawn.cpu].hardware_id;
}

const char *linux_task_name(void)
{
    return child.name;
}

void linux_let_spread(void)
{
    child.go.spreads = true;
}

bool linux_may_spread_to(uint32_t cpu)
{
    return bmrt_perf_pmu((int)monitor.cpus[cpu].hardware_id) == bmrt_perf_pmu(linux_task_cpu());
}

static bool spread(void)
{
    cpu_set_t alike;
    CPU_ZERO(&alike);
    for (uint32_t cpu = 0; cpu < monitor.machine.cpu_count; cpu++)
        if (linux_may_spread_to(cpu))
            CPU_SET(monitor.cpus[cpu].hardware_id, &alike);
    return sched_setaffinity(0, sizeof alike, &alike) == 0;
}

/* In the child. It stays parked until the monitor lets it go. */
static _Noreturn void become_task(const struct abi_spawn *spawn, const int *ends,
                                  const struct linux_files *files)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The same addresses each time, as on our kernel; alignment changes timings. */
    personality(ADDR_NO_RANDOMIZE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGXFSZ, SIG_DFL); /* the tool ignores it */
    close_range(STDERR_FILENO + 1, UINT_MAX, CLOSE_RANGE_CLOEXEC);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)linux_task_cpu(), &only);

    struct go go;
    if (dup2(ends[0], STDOUT_FILENO) >= 0 && dup2(ends[1], STDERR_FILENO) >= 0 &&
        dup2(ends[CHANNEL], ABI_CHANNEL_FD) >= 0 && linux_files_place(files) &&
        recv(ABI_CHANNEL_FD, &go, sizeof go, MSG_WAITALL) == sizeof go &&
        sched_setaffinity(0, sizeof only, &only) == 0 && (!go.spreads || spread()))
        execveat(files->program, go.path, split_strings(spawn->arguments),
                 split_strings(spawn->environment), AT_EMPTY_PATH);
    dprintf(STDERR_FILENO, "Linux cannot start the task: %s\n", strerror(errno));
    _exit(NO_EXEC);
}

/* A pipe, since a socket cannot be opened again as /dev/stdout. */
static bool open_output(int pair[2])
{
    if (pipe2(pair, O_CLOEXEC) != 0)
        return false;
    fcntl(pair[0], F_SETPIPE_SZ, PIPE_BYTES);
    return fcntl(pair[0], F_SETFL, O_NONBLOCK) == 0;
}

static bool open_streams(int *ends)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
    bool good = true;
    for (size_t i = 0; i < STREAMS; i++) {
        int pair[2] = {-1, -1};
        good &= i == CHANNEL ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0
                             : open_output(pair);
        child.fds[i] = (struct pollfd){.fd = pair[0], .events = POLLIN};
        ends[i] = pair[1];
    }
    child.fds[STREAMS] =
        (struct pollfd){.fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), .events = POLLIN};
    return good && child.fds[STREAMS].fd >= 0;
}

bool linux_spawn(struct abi_spawn *spawn, struct error *err)
{
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = spawn->stack_bytes ?: stack.rlim_cur;
    if (spawn->flags & ABI_SPAWN_RING0)
        return fail(err, "Linux runs no task in ring 0: leave out --ring 0, or use another target");
    if (stack.rlim_cur > stack.rlim_max)
        return fail(err, "--stack is over the limit that Linux sets here: see ulimit -Hs");
    spawn->slots = monitor.cpus[spawn->cpu].pmu.slots;
    memset(&child, 0, sizeof child);
    child.spawn = *spawn;

    int ends[STREAMS];
    struct linux_files files = {0};
    pid_t pid = open_streams(ends) && linux_files_open(&files, spawn) ? fork() : -1;
    if (pid == 0) {
        setrlimit(RLIMIT_STACK, &stack);
        become_task(spawn, ends, &files);
    }
    if (pid < 0)
        fail(err, "Linux cannot start a process: %s", strerror(errno));
    linux_files_close(&files);
    for (size_t i = 0; i < STREAMS; i++)
        close(ends[i]);
    if (pid < 0) {
        linux_reap();
        return false;
    }
    child.pid = child.id = pid;
    /* Only to learn where a fault was. Where tracing is forbidden, its signal alone is known. */
    ptrace(PTRACE_SEIZE, pid, NULL, NULL);
    return true;
}

static void follow_child(void)
{
    struct signalfd_siginfo unused;
    while (read(child.fds[STREAMS].fd, &unused, sizeof unused) > 0)
        continue;
    if (child.pid) {
        child.last_ns = linux_now_ns();
        child.last_ticks = baremeter_ticks();
    }
    while (child.pid && waitpid(child.pid, &child.status, WNOHANG) == child.pid) {
        if (!WIFSTOPPED(child.status)) {
            child.pid = 0;
            return;
        }
        linux_note_signal(child.pid, &child.fault);
        ptrace(PTRACE_CONT, child.pid, NULL, (void *)(long)WSTOPSIG(child.status));
    }
}

/* Moves what one stream has into the output, as a chunk. False if it had nothing. */
static bool take_chunk(size_t stream, struct abi_run *run)
{
    char *chunk = (char *)child.spawn.output.address + run->output_bytes;
    char *bytes = chunk + sizeof(struct abi_chunk);
    size_t room = child.spawn.output.size - sizeof(struct abi_chunk);
    const int fd = child.fds[stream].fd;
    ssize_t got = stream == CHANNEL ? recv(fd, bytes, room, MSG_DONTWAIT) : read(fd, bytes, room);
    if (got == 0 || (got < 0 && errno == ECONNRESET)) {
        close(fd);
        child.fds[stream].fd = -1;
    }
    if (got <= 0)
        return false;
    struct abi_chunk header = {(uint32_t)(ABI_STDOUT + stream), (uint32_t)got};
    memcpy(chunk, &header, sizeof header);
    run->output_bytes = sizeof header + header.size;
    run->state = stream == CHANNEL && bytes[got - 1] == '\n' ? ABI_ASKING : ABI_PARKED;
    return true;
}

static void tell_end(struct abi_run *run)
{
    if (child.timed_out) {
        run->state = ABI_TIMED_OUT;
        run->ip = child.timeout_ip;
    } else if (WIFEXITED(child.status)) {
        run->state = ABI_EXITED;
        run->code = (uint32_t)WEXITSTATUS(child.status);
    } else {
        if (child.fault.code == (uint32_t)WTERMSIG(child.status))
            *run = child.fault;
        run->state = run->cause[0] ? ABI_FAULTED : ABI_SIGNALLED;
        run->code = (uint32_t)WTERMSIG(child.status);
    }
}

static uint64_t next_look(uint64_t now, uint64_t deadline_ns, uint64_t park_ns)
{
    const uint64_t until = MIN(child.timed_out ? UINT64_MAX : deadline_ns, park_ns);
    return linux_samples_active() ? MIN(until, now + SAMPLES_NS) : until;
}

/* Returns once there is something to drain, or the task has ended and left nothing. */
static void wait_for_news(struct abi_run *run, uint64_t deadline_ns)
{
    const uint64_t park_ns = run->park_after_ns ? child.start_ns + run->park_after_ns : UINT64_MAX;
    for (;;) {
        follow_child();
        uint64_t now = linux_now_ns();
        if (child.pid && !child.timed_out && now >= deadline_ns) {
            child.timeout_ip = linux_interrupt(child.pid);
            child.timed_out = kill(child.pid, SIGKILL) == 0;
        }
        if (linux_samples_move())
            return;
        for (size_t stream = 0; stream < STREAMS; stream++)
            if (take_chunk(stream, run))
                return;
        if (!child.pid) {
            tell_end(run);
            return;
        }
        if (child.last_ns >= park_ns)
            return;
        const uint64_t until = MAX(now, next_look(now, deadline_ns, park_ns));
        const uint64_t wait_ms = (until - now) / NS_PER_MS + 1;
        poll(child.fds, COUNT(child.fds), wait_ms > INT32_MAX ? -1 : (int)wait_ms);
    }
}

bool linux_run(struct abi_run *run, struct error *err)
{
    (void)err;
    const uint64_t start_ns = linux_now_ns();
    /* A send fails only if the task is gone, which the wait then finds. */
    if (!child.started) {
        child.start_ns = start_ns;
        child.start_ticks = baremeter_ticks();
        child.started = send(child.fds[CHANNEL].fd, &child.go, sizeof child.go, MSG_NOSIGNAL) > 0;
    }
    if (run->reply.size)
        send(child.fds[CHANNEL].fd, (void *)run->reply.address, run->reply.size, MSG_NOSIGNAL);

    *run = (struct abi_run){.park_after_ns = run->park_after_ns};
    uint64_t limit_ns = child.spawn.timeout_ns;
    wait_for_news(run, limit_ns ? start_ns - child.ran_ns + limit_ns : UINT64_MAX);
    child.ran_ns += linux_now_ns() - start_ns;
    run->now_ns = child.last_ns - child.start_ns;
    run->activity.ticks = child.last_ticks - child.start_ticks;
    run->cpu = child.spawn.cpu;
    run->cpus_used[run->cpu / 64] = UINT64_C(1) << run->cpu % 64;
    return true;
}

void linux_reap(void)
{
    linux_counters_close();
    if (child.pid) {
        kill(child.pid, SIGKILL);
        while (waitpid(child.pid, &child.status, 0) == child.pid && WIFSTOPPED(child.status))
            continue;
        child.pid = 0;
    }
    for (size_t i = 0; i < COUNT(child.fds); i++) {
        close(child.fds[i].fd);
        child.fds[i].fd = -1;
    }
}

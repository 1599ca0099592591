#include "host/targets/kvm/pin.h"

#include <errno.h>
#include <jansson.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "host/os/system.h"

#define ANSWER_S 30

/* CPU 0 takes most interrupts, and a core's second thread competes with its first. */
static int rank_of(int cpu)
{
    g_autofree char *siblings =
        system_read("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    int first = *siblings ? (int)strtol(siblings, NULL, 10) : cpu;
    return 2 * (first != cpu) + (first == 0);
}

GArray *pin_choose(size_t count, struct error *err)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed)) {
        fail(err, "cannot tell which CPUs we may use: %s", strerror(errno));
        return NULL;
    }
    if ((size_t)CPU_COUNT(&allowed) < count) {
        fail(err, "--cpus %zu needs as many host CPUs to pin them to, and we may use %d", count,
             CPU_COUNT(&allowed));
        return NULL;
    }
    GArray *cpus = g_array_new(false, false, sizeof(int));
    for (int rank = 0; cpus->len < count; rank++)
        for (int cpu = 0; cpu < CPU_SETSIZE && cpus->len < count; cpu++)
            if (CPU_ISSET((size_t)cpu, &allowed) && rank_of(cpu) == rank)
                g_array_append_val(cpus, cpu);
    return cpus;
}

/* Returns what the command returned. The greeting and events are passed over. */
static json_t *execute(int socket, const char *command, struct error *err)
{
    g_autofree char *text = g_strdup_printf("{\"execute\":\"%s\"}", command);
    json_t *result = NULL;
    for (bool more = send(socket, text, strlen(text), MSG_NOSIGNAL) > 0; more && !result;) {
        json_t *reply = json_loadfd(socket, JSON_DISABLE_EOF_CHECK, NULL);
        result = json_incref(json_object_get(reply, "return"));
        more = reply && !json_object_get(reply, "error");
        json_decref(reply);
    }
    if (!result)
        fail(err, "QEMU did not start the guest: its monitor failed at %s", command);
    return result;
}

static bool succeeds(int socket, const char *command, struct error *err)
{
    json_t *result = execute(socket, command, err);
    bool ok = result;
    json_decref(result);
    return ok;
}

static bool pin_thread(const json_t *vcpu, int cpu, struct error *err)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET((size_t)cpu, &set);
    pid_t thread = (pid_t)json_integer_value(json_object_get(vcpu, "thread-id"));
    return (thread && !sched_setaffinity(thread, sizeof set, &set)) ||
           fail(err, "cannot pin a guest's CPU to CPU %d: %s", cpu,
                thread ? strerror(errno) : "QEMU names no thread for it");
}

bool pin_and_start(int socket, const GArray *cpus, struct error *err)
{
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = ANSWER_S},
               sizeof(struct timeval));
    json_t *vcpus =
        succeeds(socket, "qmp_capabilities", err) ? execute(socket, "query-cpus-fast", err) : NULL;
    bool ok = vcpus && (json_array_size(vcpus) == cpus->len ||
                        fail(err, "give a guest's CPUs with --cpus, so that each can be pinned"));
    for (size_t i = 0; ok && i < cpus->len; i++)
        ok = pin_thread(json_array_get(vcpus, i), g_array_index(cpus, int, i), err);
    json_decref(vcpus);
    return ok && succeeds(socket, "cont", err);
}

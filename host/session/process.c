#include "host/session/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/os/tool.h"

#define FIRST_FILE_FD 100 /* as in PROCESS_FILE */

/* A group of its own keeps Ctrl-C for us, and lets one signal end all that it started. */
static void detach(void *parent)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(pid_t *)parent)
        _exit(1);
}

static bool start(const struct process *process, GPid *pid, int *input, int *output, int *socket,
                  struct error *err)
{
    int ours[] = {process->files[0], process->files[1], -1, -1};
    int theirs[] = {FIRST_FILE_FD, FIRST_FILE_FD + 1, FIRST_FILE_FD + 2, -1};
    size_t count = G_N_ELEMENTS(process->files);
    bool ok = ours[0] >= 0 && ours[1] >= 0;
    if (process->window)
        ours[count++] = dup(process->window->fd);
    if (ok && process->started) {
        int pair[2] = {-1, -1};
        ok = !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) ||
             fail(err, "cannot make a socket: %s", strerror(errno));
        *socket = pair[0];
        theirs[count] = PROCESS_SOCKET;
        ours[count++] = pair[1];
    }

    g_autoptr(GError) error = NULL;
    pid_t self = getpid();
    if (ok && !g_spawn_async_with_pipes_and_fds(
                  NULL, process->argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                  detach, &self, -1, -1, -1, ours, theirs, count, pid, input, output, NULL, &error))
        ok = fail(err, "%s", error->message);
    while (count--)
        close(ours[count]);
    return ok;
}

/* As a read would: positive to go on, 0 if the child has gone, and -1 for another failure. */
static ssize_t converse(const struct process *process, int socket, struct error *err)
{
    bool ok = process->started(socket, process->context, err);
    bool hung_up = poll(&(struct pollfd){socket, POLLRDHUP, 0}, 1, 0) > 0;
    close(socket);
    return ok ? 1 : hung_up ? 0 : -1;
}

bool process_capture(const struct process *process, struct capture *capture, struct error *err)
{
    GPid pid = 0;
    int input = -1, output = -1, socket = -1;
    if (!start(process, &pid, &input, &output, &socket, err)) {
        close(socket);
        return false;
    }

    capture_set_input(capture, input);
    char bytes[1 << 16];
    ssize_t size = process->started ? converse(process, socket, err) : 1;
    bool printed = false;
    while (size > 0 && !capture_ended(capture) &&
           (size = capture_read(capture, output, bytes, sizeof bytes, err)) > 0) {
        const size_t text = process->window ? file_window_strip(bytes, (size_t)size) : (size_t)size;
        capture_feed(capture, bytes, text);
        printed = true;
        if (text < (size_t)size)
            file_window_serve(process->window, capture_files(capture), capture_job(capture));
        /* A serial port gives a byte at a time, and waking for each would slow its writer. */
        else if (size < 1024 && !capture_ended(capture))
            g_usleep(1000);
    }

    /* A child that has closed its output is exiting, and its own status should be kept. */
    int status = 0;
    bool gone = false;
    for (int tries = 0; size == 0 && !gone && tries < 1000; tries++) {
        g_usleep(1000);
        gone = waitpid(pid, &status, WNOHANG) == pid;
    }
    kill(-pid, SIGKILL);
    while (!gone && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(input);
    close(output);

    if (size == 0) {
        g_autofree char *name = g_path_get_basename(process->argv[0]);
        fail_with_status(name, status, err);
        if (printed || !WIFEXITED(status) || !WEXITSTATUS(status))
            return fail(err, "%s before the log was complete", err->text);
        capture_refuse(capture);
        return fail(err, "%s, and started nothing", err->text);
    }
    return size > 0;
}

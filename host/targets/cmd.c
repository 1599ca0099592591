/* A booted machine behind a command that acts as its terminal, such as ipmitool or ssh. */
#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/os/write_all.h"
#include "host/serial/remote.h"

#define GRACE_MS 2000

static char **command_of(const struct boot *boot, struct error *err)
{
    g_auto(GStrv) words = words_split(boot->argument, err);
    if (!words) {
        fail_within(err, "--target cmd");
        return NULL;
    }
    g_autofree char *found = words[0] ? g_find_program_in_path(words[0]) : NULL;
    if (found)
        return g_steal_pointer(&words);
    fail(err, "--target cmd: there is no program '%s'", words[0] ? words[0] : "");
    return NULL;
}

static bool usable(const struct boot *boot, struct error *why)
{
    g_auto(GStrv) words = command_of(boot, why);
    return words && remote_usable(boot, why);
}

/* Ctrl-C is ours: the line must last until a recording has ended. The mask outlives exec. */
static void block_interrupts(void *unused)
{
    (void)unused;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

/* The command gets a raw terminal, which such tools insist on. Its controlling terminal stays
 * ours, so it can ask for a password there. */
static bool start(char **words, GPid *pid, int *ours, struct error *err)
{
    struct termios settings = {.c_cflag = CREAD};
    cfmakeraw(&settings);
    cfsetspeed(&settings, B115200);
    int theirs;
    if (openpty(ours, &theirs, NULL, &settings, NULL))
        return fail(err, "cannot make a terminal: %s", strerror(errno));
    fcntl(*ours, F_SETFL, O_NONBLOCK);

    g_autoptr(GError) error = NULL;
    g_spawn_async_with_fds(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                           block_interrupts, NULL, pid, theirs, theirs, -1, &error);
    close(theirs);
    if (error)
        close(*ours);
    return !error || fail(err, "%s", error->message);
}

static bool ends_soon(GPid pid)
{
    for (int ms = 0; ms < GRACE_MS; ms++) {
        if (waitpid(pid, NULL, WNOHANG))
            return true;
        g_usleep(1000);
    }
    return false;
}

/* A raw terminal has no end-of-file character. */
static void end_input(int terminal)
{
    struct termios settings;
    if (tcgetattr(terminal, &settings))
        return;
    settings.c_lflag |= ICANON;
    settings.c_cc[VEOF] = CEOF;
    if (!tcsetattr(terminal, TCSAFLUSH, &settings))
        write_all(terminal, &settings.c_cc[VEOF], 1);
}

/* At the end of its input ipmitool hands the console back. Killed, it leaves it taken. */
static void stop(GPid pid, int terminal)
{
    end_input(terminal);
    bool ended = ends_soon(pid);
    close(terminal);
    if (ended)
        return;
    kill(pid, SIGTERM);
    if (ends_soon(pid))
        return;
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

static bool run(const struct boot *boot, struct capture *capture, struct error *err)
{
    g_auto(GStrv) words = command_of(boot, err);
    GPid pid = 0;
    int terminal = -1;
    if (!words || !start(words, &pid, &terminal, err))
        return false;
    capture_set_input(capture, terminal);
    /* Its arguments may hold a password, so messages give only its name. */
    bool ok = remote_run(terminal, words[0], boot, capture, err);
    stop(pid, terminal);
    return ok;
}

static const struct target target = {
    .name = "cmd",
    .argument = ":COMMAND",
    .summary = "a real machine, booted into the serial service, behind ipmitool or the like",
    .usable = usable,
    .run = run,
};

TARGET(target);

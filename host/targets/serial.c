/* A booted machine at the other end of a serial port. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

#include "host/os/system.h"
#include "host/serial/remote.h"

static bool usable(const struct boot *boot, struct error *why)
{
    struct termios settings = {0};
    if (cfsetspeed(&settings, (speed_t)remote_baud(boot)))
        return fail(why, "--baud %" PRIu64 " is no standard rate, such as 9600, 115200 or 921600",
                    remote_baud(boot));
    return remote_usable(boot, why) && system_may_use(boot->argument, why);
}

static void advise(GPtrArray *sentences)
{
    g_auto(GStrv) ports = system_glob("/dev/tty{USB,ACM}*");
    struct error why;
    for (char **port = ports; *port; port++)
        g_ptr_array_add(sentences, system_may_use(*port, &why)
                                       ? g_strdup_printf("you can use the adapter %s", *port)
                                       : g_strdup(why.text));
    if (!*ports)
        g_ptr_array_add(sentences, g_strdup("no USB serial adapter is plugged in"));
}

/* Eight bits, no parity and no flow control, with the modem lines ignored and left up. */
static bool configure(int fd, const struct boot *boot, struct error *err)
{
    struct termios settings;
    if (tcgetattr(fd, &settings))
        return fail(err, "%s is no serial port; to read a saved capture, use baremeter report",
                    boot->argument);
    if (flock(fd, LOCK_EX | LOCK_NB))
        return fail(err, "%s is in use by another program", boot->argument);
    cfmakeraw(&settings);
    settings.c_iflag &= ~(tcflag_t)(IXOFF | IXANY | INPCK);
    settings.c_cflag &= ~(tcflag_t)(CRTSCTS | CSTOPB | HUPCL);
    settings.c_cflag |= CLOCAL | CREAD;
    cfsetspeed(&settings, (speed_t)remote_baud(boot));
    return (!tcsetattr(fd, TCSANOW, &settings) && !tcflush(fd, TCIOFLUSH)) ||
           fail(err, "cannot set up %s: %s", boot->argument, strerror(errno));
}

static bool run(const struct boot *boot, struct capture *capture, struct error *err)
{
    int fd = open(boot->argument, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return fail(err, "cannot open %s: %s", boot->argument, strerror(errno));
    capture_set_input(capture, fd);
    bool ok = configure(fd, boot, err) && remote_run(fd, boot->argument, boot, capture, err);
    close(fd);
    return ok;
}

static const struct target target = {
    .name = "serial",
    .argument = ":DEVICE",
    .summary = "a real machine, booted into the serial service, on a serial port",
    .usable = usable,
    .advise = advise,
    .run = run,
};

TARGET(target);

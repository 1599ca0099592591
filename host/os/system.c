#include "host/os/system.h"

#include <errno.h>
#include <glob.h>
#include <grp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

char *system_path(const char *path)
{
    const char *root = g_getenv("BAREMETER_SYSROOT");
    return g_strconcat(root ? root : "", path, NULL);
}

char *system_read(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *name = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *path = system_path(name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

/* Linux has had the file only since 6.1. */
char *system_arch(void)
{
    struct utsname names;
    uname(&names);
    g_autofree char *arch = system_read("/proc/sys/kernel/arch");
    return g_strdup(*arch ? arch : names.machine);
}

GStrv system_glob(const char *pattern)
{
    g_autofree char *rooted = system_path(pattern);
    glob_t found = {0};
    GStrv paths =
        glob(rooted, GLOB_BRACE, NULL, &found) ? g_new0(char *, 1) : g_strdupv(found.gl_pathv);
    globfree(&found);
    return paths;
}

bool system_may_use(const char *device, struct error *why)
{
    struct stat status;
    if (stat(device, &status))
        return fail(why, "%s: %s", device, strerror(errno));
    if (!access(device, R_OK | W_OK))
        return true;
    const struct group *group = getgrgid(status.st_gid);
    if (group && status.st_gid && status.st_mode & S_IWGRP)
        return fail(why, "you may not use %s: run sudo usermod -aG %s $USER, and log in again",
                    device, group->gr_name);
    return fail(why, "you may not use %s: run sudo setfacl -m u:$USER:rw %s", device, device);
}

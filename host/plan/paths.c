#include "host/plan/paths.h"

#include <glib.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "host/os/tool.h"
#include "host/plan/command.h"

char *product_path(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *name = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = g_path_get_dirname(self ? self : ".");
    return g_build_filename(directory, name, NULL);
}

char *product_image(const char *arch, struct error *err)
{
    g_autofree char *image = product_path("baremeter-%s.bin", arch);
    if (g_file_test(image, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&image);
    fail(err, "%s is missing: run make ARCH=%s", image, arch);
    return NULL;
}

static time_t modified(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtime : 0;
}

bool products_require(const char *arch, struct error *err)
{
    g_autofree char *stamp = product_path("%s/built", arch);
    /* In a checkout, and only there, this is a link into the sources. */
    g_autofree char *link = product_path("include"), *build = g_path_get_dirname(link);
    if (!g_file_test(link, G_FILE_TEST_IS_SYMLINK))
        return g_file_test(stamp, G_FILE_TEST_EXISTS) ||
               fail(err,
                    "baremeter was installed without %s: install it again, with ARCHES='x86_64 "
                    "aarch64' given to make",
                    arch);
    if (g_str_equal(arch, "x86_64") || modified(stamp) >= modified("/proc/self/exe"))
        return true;

    g_autofree char *headers = realpath(link, NULL);
    if (!headers)
        return fail(err, "cannot build for %s: the tool is no longer beside its sources", arch);
    g_autofree char *sources = g_path_get_dirname(headers);
    /* Spelled as a user would, or make would not know its own files. */
    size_t inside =
        g_str_has_prefix(build, sources) && build[strlen(sources)] == '/' ? strlen(sources) + 1 : 0;
    g_autofree char *for_arch = g_strconcat("ARCH=", arch, NULL);
    g_autofree char *in_build = g_strconcat("BUILD=", build + inside, NULL);

    complain("building for %s, as make %s would", arch, for_arch);
    /* CC is for the user's program, and the others are from a make that may have started us. */
    const char *const argv[] = {"flock",       build,    "env", "-uCC", "-uMAKEFLAGS",
                                "-uMAKELEVEL", "make",   "-s",  "-C",   sources,
                                for_arch,      in_build, NULL};
    return tool_run(&(struct tool){.argv = argv}, err) ||
           fail(err, "cannot build for %s: make failed", arch);
}

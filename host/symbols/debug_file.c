#include "host/symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

#include "host/os/directories.h"
#include "host/os/tool.h"
#include "host/symbols/cache.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"
#define CLIENT          "debuginfod-find"

/* The last line that a program prints, or NULL if it is missing or fails. */
static char *ask(const char *const *argv)
{
    g_autofree char *output = NULL, *messages = NULL;
    const struct tool tool = {.argv = argv, .output = &output, .messages = &messages};
    if (!tool_run(&tool, &(struct error){""}))
        return NULL;
    const char *newline = strrchr(g_strchomp(output), '\n');
    return g_strdup(newline ? newline + 1 : output);
}

static struct elf_file *by_build_id(const char *id)
{
    g_autofree char *cached = symbols_cache_path(id, true);
    g_autofree char *installed =
        g_strdup_printf(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2);
    struct elf_file *file = elf_file_open_same(cached, id);
    return file ? file : elf_file_open_same(installed, id);
}

static struct elf_file *by_link(const struct elf_file *code, const char *path)
{
    GElf_Word checksum;
    const char *name = dwelf_elf_gnu_debuglink(code->elf, &checksum);
    g_autofree char *real = name && path ? realpath(path, NULL) : NULL;
    if (!name || !path)
        return NULL;
    g_autofree char *directory = g_path_get_dirname(real ? real : path);
    static const char *const around[][2] = {{"", ""}, {"", ".debug"}, {DEBUG_DIRECTORY, ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(around); i++) {
        g_autofree char *place =
            g_build_filename(around[i][0], directory, around[i][1], name, NULL);
        struct elf_file *file = elf_file_open(place);
        if (file && elf_checksum_of(file->elf) == checksum) {
            symbols_remember(place); /* the next build replaces it */
            return file;
        }
        elf_file_free(file);
    }
    return NULL;
}

static bool has_servers(void)
{
    const char *servers = g_getenv("DEBUGINFOD_URLS");
    return servers && *servers;
}

/* Through its client program, since its library would load libcurl for every command. */
struct elf_file *debug_file_download(const char *kind, const char *build_id)
{
    if (!has_servers() || build_id[strspn(build_id, "0123456789abcdef")])
        return NULL;
    g_autofree char *path = ask((const char *[]){CLIENT, kind, build_id, NULL});
    return elf_file_open_same(path, build_id);
}

struct elf_file *debug_file_find(const struct elf_file *code, const char *build_id,
                                 const char *path)
{
    struct elf_file *file = by_build_id(build_id);
    if (!file)
        file = by_link(code, path);
    return file ? file : debug_file_download("debuginfo", build_id);
}

/* Debian names debug packages NAME-dbgsym, but for these few. */
static char *debian_advice(const char *package)
{
    const char *python = strstr(package, "python3.");
    if (python)
        return g_strdup_printf("install %.*s-dbg", (int)strcspn(python, "-"), python);
    return g_strdup_printf("install %s-%s", package,
                           g_str_equal(package, "libc6") ? "dbg" : "dbgsym");
}

static char *ask_package_manager(const char *path)
{
    /* dpkg may know it as /lib/... or as /usr/lib/... */
    g_autofree char *pattern = g_strconcat("*", path + strlen("/usr"), NULL);
    g_autofree char *deb = ask((const char *[]){"dpkg-query", "--search", pattern, NULL});
    if (deb)
        return debian_advice(g_strdelimit(deb, ":,", '\0'));
    g_autofree char *rpm = ask((const char *[]){"rpm", "-qf", "--qf", "%{NAME}", path, NULL});
    return rpm ? g_strdup_printf("install %s-debuginfo", rpm) : g_strdup("");
}

char *debug_file_advice(const char *build_id, const char *path)
{
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    if (!real || !g_str_has_prefix(real, "/usr/"))
        return NULL;
    g_autofree char *client = has_servers() ? g_find_program_in_path(CLIENT) : NULL;
    if (has_servers() && !client)
        return g_strdup("install " CLIENT ", which asks the servers in DEBUGINFOD_URLS");
    /* Asking takes longer than most reports do. */
    g_autofree char *kept = cache_path("packages", build_id), *folder = g_path_get_dirname(kept);
    g_autofree char *advice = NULL;
    if (!g_file_get_contents(kept, &advice, NULL, NULL)) {
        advice = ask_package_manager(real);
        if (g_mkdir_with_parents(folder, 0700) == 0)
            g_file_set_contents(kept, advice, -1, NULL);
    }
    return *advice ? g_steal_pointer(&advice) : NULL;
}

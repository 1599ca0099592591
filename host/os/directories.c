#include "host/os/directories.h"

#include <ftw.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>

char *cache_path(const char *part, const char *name)
{
    g_autofree char *plain = g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_DIGITS, '_');
    return g_build_filename(g_get_user_cache_dir(), "baremeter", part, plain, NULL);
}

static volatile sig_atomic_t postponed;

static void postpone(int number)
{
    postponed = number;
}

/* Leaves alone a signal that is ignored, or that another part handles. */
static void swap_handlers(sighandler_t old, sighandler_t new)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction action = {.sa_handler = new, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    struct sigaction current;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!sigaction(numbers[i], NULL, &current) && current.sa_handler == old)
            sigaction(numbers[i], &action, NULL);
}

char *scratch_make(struct error *err)
{
    g_autoptr(GError) error = NULL;
    char *directory = g_dir_make_tmp("baremeter-XXXXXX", &error);
    if (!directory)
        fail(err, "%s", error->message);
    else
        swap_handlers(SIG_DFL, postpone);
    return directory;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void scratch_remove(const char *directory)
{
    nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    swap_handlers(postpone, SIG_DFL);
    if (postponed)
        raise(postponed);
}

#include "host/targets/once/pending.h"

#include <glib/gstdio.h>
#include <string.h>

#include "host/os/directories.h"
#include "host/session/log_file.h"
#include "host/targets/once/launch.h"

/* It holds the ID of the boot that began the run, a newline, and the log's whole path. */
static char *note_path(void)
{
    return cache_path("reboot", "pending");
}

bool pending_write(const char *boot_id, const char *log, struct error *err)
{
    g_autofree char *path = note_path(), *directory = g_path_get_dirname(path);
    g_autofree char *whole = g_canonicalize_filename(log, NULL);
    g_autofree char *text = g_strconcat(boot_id, "\n", whole, NULL);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(directory, 0777);
    return g_file_set_contents(path, text, -1, &error) || fail(err, "%s", error->message);
}

void pending_forget(void)
{
    g_autofree char *path = note_path();
    g_remove(path);
}

static bool save(GBytes *log, const char *path, struct error *err)
{
    struct log_file file;
    if (!log_file_init(&file, path, err))
        return false;
    log_file_keep(&file);
    log_file_write(&file, g_bytes_get_data(log, NULL), g_bytes_get_size(log));
    return log_file_close(&file, err);
}

bool pending_collect(const char *named, char **path, struct error *err)
{
    g_autofree char *note = note_path(), *boot_id = NULL;
    char *log_path = g_file_get_contents(note, &boot_id, NULL, NULL) ? strchr(boot_id, '\n') : NULL;
    if (!log_path)
        return true;
    *log_path++ = '\0';
    g_autofree char *whole = g_canonicalize_filename(named ? named : log_path, NULL);
    if (!g_str_equal(whole, log_path))
        return true;
    g_autofree char *now = machine_boot_id(&this_machine, err);
    if (!now || g_str_equal(now, boot_id))
        return now && fail(err, "the run for %s waits for this machine to reboot", log_path);

    /* The directory may have been one that a reboot empties. */
    g_autofree char *directory = g_path_get_dirname(log_path);
    g_mkdir_with_parents(directory, 0777);
    g_autoptr(GBytes) log = machine_fetch(&this_machine, boot_id, err);
    if (!log)
        return fail(err, "%s\nTo give up that run, remove %s", err->text, note);
    const bool empty = !g_bytes_get_size(log);
    if (!empty && !save(log, log_path, err))
        return false;
    machine_clean(&this_machine, boot_id);
    pending_forget();
    if (empty)
        return launch_explain_no_log(&this_machine, err);
    *path = g_strdup(log_path);
    return true;
}

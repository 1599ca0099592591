#include "host/files/keep.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/os/write_all.h"
#include "lib/files/protocol.h"
#include "lib/job/options.h"

#define OPEN_DIRECTORY (O_PATH | O_DIRECTORY | O_CLOEXEC)

static bool is_named(const struct job *job, const char *named)
{
    for (const struct setting *path = NULL; (path = job_next(job, &program_options.keep, path));)
        if (g_str_equal(path->text, named))
            return true;
    return false;
}

/*
 * Opens the directory that holds the destination, and sets its name there. Links in the user's own
 * path are the user's, since no link is ever brought back. Below it, none is followed.
 */
static int open_parent(const char *named, const char *below, char **name)
{
    g_autofree char *real = realpath(named, NULL) ?: g_canonicalize_filename(named, NULL);
    g_autofree char *above = g_path_get_dirname(real);
    g_auto(GStrv) names = g_strsplit(below, "/", 0);
    for (char **part = names; *part; part++) {
        errno = EINVAL;
        if (!file_is_name(*part))
            return -1;
    }

    *name = g_str_equal(real, "/") ? g_strdup(".") : g_path_get_basename(real);
    int directory = g_mkdir_with_parents(above, 0777) ? -1 : open(above, OPEN_DIRECTORY);
    for (char **part = names; directory >= 0 && *part; part++) {
        mkdirat(directory, *name, 0777);
        const int inner = openat(directory, *name, OPEN_DIRECTORY | O_NOFOLLOW);
        close(directory);
        directory = inner;
        g_free(*name);
        *name = g_strdup(*part);
    }
    return directory;
}

void file_keeper_abandon(struct file_keeper *keeper)
{
    if (!keeper->temporary)
        return;
    unlinkat(keeper->directory, keeper->temporary, 0);
    close(keeper->fd);
    close(keeper->directory);
    g_clear_pointer(&keeper->temporary, g_free);
}

/* A new file takes the old one's name, so no other name of the old one changes. */
static int begin(struct file_keeper *keeper, int directory, const char *name)
{
    struct stat old;
    if (!fstatat(directory, name, &old, AT_SYMLINK_NOFOLLOW) && !S_ISREG(old.st_mode) &&
        !S_ISLNK(old.st_mode))
        return S_ISDIR(old.st_mode) ? EISDIR : EPERM;
    g_autofree char *temporary = g_strdup_printf(".baremeter-%08x", g_random_int());
    const int fd = openat(directory, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;
    *keeper = (struct file_keeper){g_steal_pointer(&temporary), dup(directory), fd, 0};
    return 0;
}

static int add_piece(struct file_keeper *keeper, int directory, const char *name,
                     const struct file_piece *piece, struct abi_bytes bytes)
{
    if (!piece->offset)
        file_keeper_abandon(keeper);
    int error = !piece->offset ? begin(keeper, directory, name)
                : !keeper->temporary || piece->offset != keeper->size ? EINVAL
                                                                      : 0;
    if (!error && !write_all(keeper->fd, (const void *)bytes.address, bytes.size))
        error = errno;
    keeper->size += bytes.size;
    if (!error && keeper->size < piece->file_bytes)
        return 0;
    if (!error && (fchmod(keeper->fd, piece->mode & ACCESSPERMS) ||
                   renameat(keeper->directory, keeper->temporary, directory, name)))
        error = errno;
    file_keeper_abandon(keeper);
    return error;
}

int file_keep(struct file_keeper *keeper, const struct job *job, const char *named,
              struct abi_bytes rest)
{
    const char *below = file_take_text(&rest);
    struct file_piece piece;
    if (!below || !file_take(&rest, &piece, sizeof piece) || !is_named(job, named))
        return EPERM;
    g_autofree char *name = NULL;
    const int directory = open_parent(named, below, &name);
    if (directory < 0)
        return errno;

    int error = 0;
    if (!S_ISDIR(piece.mode))
        error = add_piece(keeper, directory, name, &piece, rest);
    else if (mkdirat(directory, name, (piece.mode & ACCESSPERMS) | S_IRWXU) && errno != EEXIST)
        error = errno;
    close(directory);
    return error;
}

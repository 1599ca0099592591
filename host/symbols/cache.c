#include "host/symbols/cache.h"

#include <errno.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <utime.h>

#include "host/os/directories.h"
#include "host/os/input.h"
#include "host/symbols/elf_file.h"

/* What `objcopy --only-keep-debug` leaves of an executable. */
static bool lacks_code(Elf *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            return header.sh_type == SHT_NOBITS;
    return false;
}

static char *identify(const void *elf, size_t size, bool *debug_only)
{
    /* libelf may write to the image that it is given. */
    g_autofree char *image = g_memdup2(elf, size);
    elf_version(EV_CURRENT);
    Elf *file = elf_memory(image, size);
    char *id = elf_kind(file) == ELF_K_ELF ? elf_identify(file) : NULL;
    *debug_only = lacks_code(file);
    elf_end(file);
    return id;
}

char *symbols_build_id(const void *elf, size_t size)
{
    return identify(elf, size, &(bool){false});
}

char *symbols_cache_path(const char *build_id, bool debug_only)
{
    g_autofree char *name = g_strconcat(build_id, debug_only ? ".debug" : "", NULL);
    return cache_path("executables", name);
}

bool symbols_remember_bytes(const void *elf, size_t size, struct error *err)
{
    bool debug_only;
    g_autofree char *id = identify(elf, size, &debug_only);
    if (!id)
        return fail(err, "not an ELF executable");
    g_autofree char *path = symbols_cache_path(id, debug_only);
    GStatBuf kept;
    if (g_stat(path, &kept) == 0 && (size_t)kept.st_size >= size) {
        g_utime(path, NULL); /* --annotate compares it with the sources' */
        return true;
    }

    g_autofree char *directory = g_path_get_dirname(path);
    if (g_mkdir_with_parents(directory, 0700) != 0)
        return fail(err, "cannot keep symbols in %s: %s", directory, g_strerror(errno));
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, elf, (gssize)size, &error))
        return fail(err, "cannot keep symbols: %s", error->message);
    return true;
}

bool symbols_remember(const char *path, struct error *err)
{
    g_autoptr(GBytes) elf = input_read(path, err);
    return elf &&
           (symbols_remember_bytes(g_bytes_get_data(elf, NULL), g_bytes_get_size(elf), err) ||
            fail_within(err, "%s", path));
}

#include "host/symbols/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

#include "host/os/directories.h"
#include "host/symbols/elf_file.h"

struct identity {
    char *build_id;  /* NULL if it is no ELF file */
    bool debug_only; /* what `objcopy --only-keep-debug` leaves of an executable */
    unsigned detail; /* higher with symbols, and higher still with debug information */
};

/* libelf may write to the image that it is given. */
static struct identity identify(char *image, size_t size)
{
    elf_version(EV_CURRENT);
    Elf *file = elf_memory(image, size);
    struct identity found = {.build_id = elf_kind(file) == ELF_K_ELF ? elf_identify(file) : NULL};
    size_t names = 0;
    elf_getshdrstrndx(file, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(file, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(file, names, header.sh_name) ?: "";
        found.debug_only |= header.sh_flags & SHF_EXECINSTR && header.sh_type == SHT_NOBITS;
        found.detail |= header.sh_type == SHT_SYMTAB;
        found.detail |= g_str_has_suffix(name, "debug_info") ? 2 : 0;
    }
    elf_end(file);
    return found;
}

char *symbols_cache_path(const char *build_id, bool debug_only)
{
    g_autofree char *name = g_strconcat(build_id, debug_only ? ".debug" : "", NULL);
    return cache_path("executables", name);
}

/* Or NULL. It can be written, but the file stays as it is. */
static GMappedFile *map_privately(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    GMappedFile *file = g_mapped_file_new_from_fd(fd, true, NULL);
    close(fd);
    return file;
}

/* Copies with one build ID may differ in their names, so the latest wins unless it has fewer. */
static bool is_kept_as_well(const char *path, const char *image, size_t size, unsigned detail)
{
    g_autoptr(GMappedFile) kept = map_privately(path);
    if (!kept || !g_mapped_file_get_length(kept))
        return false;
    char *const bytes = g_mapped_file_get_contents(kept);
    const size_t length = g_mapped_file_get_length(kept);
    if (length == size && memcmp(bytes, image, size) == 0)
        return true;
    const struct identity old = identify(bytes, length);
    g_free(old.build_id);
    return old.detail > detail;
}

static bool remember(char *image, size_t size, struct error *err)
{
    const struct identity given = identify(image, size);
    g_autofree char *id = given.build_id;
    if (!id)
        return fail(err, "not an ELF executable");
    g_autofree char *path = symbols_cache_path(id, given.debug_only);
    if (is_kept_as_well(path, image, size, given.detail)) {
        g_utime(path, NULL); /* --annotate compares it with the sources' */
        return true;
    }

    g_autofree char *directory = g_path_get_dirname(path);
    if (g_mkdir_with_parents(directory, 0700) != 0)
        return fail(err, "cannot keep symbols in %s: %s", directory, g_strerror(errno));
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, image, (gssize)size, &error))
        return fail(err, "cannot keep symbols: %s", error->message);
    return true;
}

bool symbols_remember_bytes(const void *elf, size_t size, struct error *err)
{
    g_autofree char *image = g_memdup2(elf, size);
    return remember(image, size, err);
}

void symbols_remember(const char *path)
{
    g_autoptr(GMappedFile) file = map_privately(path);
    if (file)
        remember(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                 &(struct error){""});
}

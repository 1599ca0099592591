/* A stick for UEFI alone: one FAT partition with the application, which saves its logs there. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "host/image/writer.h"
#include "host/os/system.h"

#define MIB           (UINT64_C(1) << 20)
#define SECTOR_BYTES  512
#define ROOM_FOR_LOGS (64 * MIB)

#define FAT32_LBA 0x0c

/* The distribution's package first, and else the copy that this machine boots by. */
static char *find_shim(const char *suffix, struct error *err)
{
    static const char *const places[] = {"/usr/lib/shim/shim@.efi.signed",
                                         "/usr/share/shim*/shim@.efi", "/boot/efi/EFI/*/shim@.efi",
                                         "/efi/EFI/*/shim@.efi"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autoptr(GString) pattern = g_string_new(places[i]);
        g_string_replace(pattern, "@", suffix, 1);
        g_auto(GStrv) found = system_glob(pattern->str);
        if (found[0])
            return g_strdup(found[0]);
    }
    fail(err, "found no shim%s.efi: name your distribution's signed one with --shim FILE", suffix);
    return NULL;
}

/* shim starts what is beside it under GRUB's name. Its key manager can enrol the certificate. */
static bool put_shim(const char *home, const char *first, const char *suffix,
                     const struct uefi_stick *stick, struct error *err)
{
    g_autofree char *shim = stick->shim ? g_strdup(stick->shim) : find_shim(suffix, err);
    if (!shim)
        return false;
    g_autofree char *loader = g_strdup_printf("grub%s.efi", suffix);
    g_autofree char *manager = g_strdup_printf("mm%s.efi", suffix);
    g_autofree char *directory = g_path_get_dirname(shim);
    g_autofree char *beside = g_strconcat(directory, "/", manager,
                                          g_str_has_suffix(shim, ".signed") ? ".signed" : "", NULL);
    return image_put_copy(home, first, shim, err) &&
           image_put(home, loader, stick->application, err) &&
           (access(beside, R_OK) || image_put_copy(home, manager, beside, err)) &&
           image_put(home, "baremeter.cer", stick->signer->certificate, err);
}

static bool write_disk(const void *context, int fd, const char *path, struct error *err)
{
    const struct uefi_stick *stick = context;
    const uint64_t bytes = (g_bytes_get_size(stick->application) + ROOM_FOR_LOGS) / MIB * MIB;
    const struct __attribute__((packed)) {
        uint8_t active, first_chs[3], type, last_chs[3];
        uint32_t first, count;
        uint8_t others[48], signature[2];
    } table = {MBR_ACTIVE,
               {0xfe, 0xff, 0xff},
               FAT32_LBA,
               {0xfe, 0xff, 0xff},
               MIB / SECTOR_BYTES,
               (uint32_t)(bytes / SECTOR_BYTES),
               {0},
               {0x55, 0xaa}};
    /* mtools would take @@, | and $ in the user's path for its own syntax. */
    g_autofree char *alias = g_build_filename(stick->work, "disk", NULL);
    static const char volume[] = "disk@@1M";
    if (symlink(path, alias) || ftruncate(fd, (off_t)(MIB + bytes)) ||
        pwrite(fd, &table, sizeof table, MBR_TABLE) != sizeof table)
        return fail(err, "cannot write %s: %s", path, strerror(errno));

    g_autofree char *sectors = g_strdup_printf("%" PRIu32, table.count);
    const char *const format[] = {"mformat", "-i", volume, "-F",   "-T", sectors,     "-h", "64",
                                  "-s",      "32", "-H",   "2048", "-v", "BAREMETER", "::", NULL};
    const char *const copy[] = {"mcopy", "-i", volume, "-s", "uefi/EFI", "::", NULL};
    return image_run(stick->work, "mtools", format, err) &&
           image_run(stick->work, "mtools", copy, err);
}

bool image_write_uefi_stick(const struct uefi_stick *stick, const char *path, struct error *err)
{
    const char *suffix = image_efi_suffix(stick->arch);
    g_autofree char *home = g_build_filename(stick->work, "uefi", "EFI", "BOOT", NULL);
    g_autofree char *lower = g_strdup_printf("boot%s.efi", suffix);
    g_autofree char *first = g_ascii_strup(lower, -1);
    return (stick->signer ? put_shim(home, first, suffix, stick, err)
                          : image_put(home, first, stick->application, err)) &&
           image_replace(path, write_disk, stick, err);
}

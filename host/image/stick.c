/*
 * One image for BIOS and UEFI, stick and CD: an ISO 9660 file system with everything, then a FAT
 * partition with UEFI's loader and the job file, where logs are saved. A CD's UEFI boot image is
 * that same FAT.
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "host/image/writer.h"

#define DISK_DRIVERS "part_msdos fat iso9660"

/* 31 MiB: El Torito counts a boot image's sectors in 16 bits. */
#define FAT_SECTORS "63488"

#define MBR_DISK_ID     440
#define MBR_ENTRY_BYTES 16

/* GRUB finds its stick by this, so two sticks of different content never mix. */
static uint32_t identify(const struct image *image)
{
    GBytes *const parts[] = {image->kernel, image->archive, image->jobs};
    uLong crc = crc32_z(0, (const Bytef *)image->options, strlen(image->options));
    crc = crc32_z(crc, (const Bytef *)image->entry, strlen(image->entry));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        crc = crc32_z(crc, g_bytes_get_data(parts[i], NULL), g_bytes_get_size(parts[i]));
    return (uint32_t)crc;
}

static bool write_tree(const struct image *image, uint32_t id, struct error *err)
{
    g_autofree char *volume = g_strdup_printf("%04X-%04X", id >> 16, id & 0xffff);
    g_autofree char *home = g_build_filename(image->work, "iso", IMAGE_HOME, NULL);
    g_autofree char *efi = g_build_filename(image->work, "iso", "EFI", "BOOT", NULL);
    g_autofree char *script = g_strdup_printf("search --no-floppy --file --set=root /" IMAGE_HOME
                                              "/%s\nset prefix=($root)/" IMAGE_HOME "\n",
                                              volume);
    g_autoptr(GBytes) mark = g_bytes_new_static("\n", 1);
    return image_put_grub(image, home, "bios.img", "i386-pc-eltorito", "biosdisk vbe " DISK_DRIVERS,
                          "/" IMAGE_HOME, "", err) &&
           image_put_grub(image, efi, "BOOTX64.EFI", "x86_64-efi", "efi_gop part_gpt " DISK_DRIVERS,
                          "/" IMAGE_HOME, script, err) &&
           image_put(home, volume, mark, err) && image_put_files(image, home, volume, err);
}

static bool write_fat(const struct image *image, uint32_t id, struct error *err)
{
    g_autofree char *serial = g_strdup_printf("%08X", id);
    static const char jobs[] = "iso/" IMAGE_HOME "/jobs.txt";
    const char *const format[] = {"mformat", "-i",   "fat.img", "-C",        "-T", FAT_SECTORS,
                                  "-h",      "64",   "-s",      "32",        "-c", "4",
                                  "-N",      serial, "-v",      "BAREMETER", "::", NULL};
    const char *const copy[] = {"mcopy", "-i", "fat.img", "-s", "iso/EFI", jobs, "::", NULL};
    return image_run(image->work, "mtools", format, err) &&
           image_run(image->work, "mtools", copy, err);
}

static bool write_iso(const struct image *image, const char *path, struct error *err)
{
    g_autofree char *modules = image_grub_directory("i386-pc", err);
    if (!modules)
        return false;
    g_autofree char *mbr = g_build_filename(modules, "boot_hybrid.img", NULL);
    g_auto(GStrv) words = g_strsplit(
        "xorriso -no_rc -as mkisofs -quiet -R -J -V BAREMETER_CD -b " IMAGE_HOME "/bios.img "
        "-no-emul-boot -boot-load-size 4 -boot-info-table --grub2-boot-info"
        " -append_partition 2 0x0e fat.img -eltorito-alt-boot "
        "-e --interval:appended_partition_2:all:: -no-emul-boot iso",
        " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, "--grub2-mbr", mbr, "-o", path, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return image_run(image->work, "xorriso", (const char *const *)argv, err);
}

/* Makes the FAT the only partition: some firmware, and older Windows, look at the first alone. */
static bool keep_only_fat(int fd, uint32_t id)
{
    uint8_t table[4 * MBR_ENTRY_BYTES] = {0};
    if (pread(fd, table, MBR_ENTRY_BYTES, MBR_TABLE + MBR_ENTRY_BYTES) != MBR_ENTRY_BYTES)
        return false;
    table[0] = MBR_ACTIVE;
    return pwrite(fd, table, sizeof table, MBR_TABLE) == sizeof table &&
           pwrite(fd, &id, sizeof id, MBR_DISK_ID) == sizeof id;
}

static bool write_disk(const void *image, int fd, const char *draft, struct error *err)
{
    const uint32_t id = identify(image);
    return write_tree(image, id, err) && write_fat(image, id, err) &&
           write_iso(image, draft, err) &&
           (keep_only_fat(fd, id) || fail(err, "cannot write %s: %s", draft, strerror(errno)));
}

bool image_write_stick(const struct image *image, const char *path, struct error *err)
{
    return image_replace(path, write_disk, image, err);
}

/* A directory for PXE, under BIOS and UEFI. */
#include "host/image/writer.h"

/* With no prefix, GRUB looks beside the file that DHCP named, wherever that is on the server. */
bool image_write_netboot(const struct image *image, const char *directory, struct error *err)
{
    g_autofree char *home = g_build_filename(directory, IMAGE_HOME, NULL);
    return image_put_grub(image, home, "bios.0", "i386-pc-pxe", "pxe tftp vbe", "", "", err) &&
           image_put_grub(image, home, "uefi.efi", "x86_64-efi", "efinet tftp efi_gop", "", "",
                          err) &&
           image_put_files(image, home, "", err);
}

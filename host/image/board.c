/* For an Arm board: the kernel, its initrd, and the menu that U-Boot's sysboot and pxe read. */
#include "host/image/writer.h"
#include "host/plan/paths.h"

bool image_write_board(const struct plan *plan, const char *keys, const char *tree,
                       const char *directory, struct error *err)
{
    g_autofree char *home = g_build_filename(directory, IMAGE_HOME, NULL);
    /* With no `append`, U-Boot would pass the board's own bootargs, which are no jobs. */
    char *text = g_strdup_printf("label baremeter\n"
                                 "    kernel Image\n"
                                 "    initrd initrd\n"
                                 "%s"
                                 "    append %s\n",
                                 tree ? "    fdt board.dtb\n" : "", *keys ? keys : "end=halt");
    g_autoptr(GBytes) menu = g_bytes_new_take(text, strlen(text));
    g_autoptr(GBytes) module = plan_module(plan, 0);
    g_autofree char *kernel = product_image(plan->arch, err);
    return kernel && (!tree || image_put_copy(home, "board.dtb", tree, err)) &&
           image_put_copy(home, "Image", kernel, err) && image_put(home, "initrd", module, err) &&
           image_put(home, "extlinux.conf", menu, err);
}

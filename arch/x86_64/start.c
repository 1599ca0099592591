/* The first C: reads what the loader left. */
#include "boot/boot.h"
#include "boot/multiboot.h"
#include "boot/uefi.h"
#include "kernel/arch.h"

extern const char image_end[];

/* Called from start.S, with the loader's EAX and EBX. */
noreturn void x86_start(uint32_t magic, uint32_t info, uint32_t image);

noreturn void x86_start(uint32_t magic, uint32_t info, uint32_t image)
{
    boot.image = (struct range){image, image + ((uint64_t)image_end - IMAGE_BASE)};
    firmware_read();
    if (magic == MULTIBOOT1_LOADED)
        multiboot1_read(info);
    else if (magic == MULTIBOOT2_LOADED)
        multiboot2_read(info);
    else
        boot.problem = "the loader does not speak Multiboot";
    kernel_main();
}

/* Multiboot2 Specification 2.0, section 3.6: what GRUB hands over. */
#include "boot/boot.h"
#include "boot/multiboot.h"
#include "kernel/memory/frames.h"

#define FRAMEBUFFER_RGB 1

struct module {
    uint32_t start, end;
};

struct region {
    uint64_t base, length;
    uint32_t type;
};

struct framebuffer {
    uint64_t address;
    uint32_t pitch, width, height;
    uint8_t pixel_bits, type;
    uint16_t reserved; /* one byte in the specification's table, two in its header and in GRUB */
    struct boot_channel channels[3];
};

static void read_regions(const struct multiboot2_tag *map, bool available)
{
    const uint32_t stride = (uint32_t)map->body[0];
    if (stride < sizeof(struct region) || stride % 8)
        return;
    for (uint64_t at = sizeof *map + sizeof map->body[0]; at + stride <= map->size; at += stride) {
        const struct region *const region = (const void *)((const char *)map + at);
        if ((region->type == MEMORY_AVAILABLE) == available)
            (available ? boot_add_ram : boot_remove_ram)(region->base, region->length);
    }
}

static void read_framebuffer(const struct framebuffer *from)
{
    if (from->type != FRAMEBUFFER_RGB)
        return;
    boot.framebuffer = (struct boot_framebuffer){.address = from->address,
                                                 .pitch = from->pitch,
                                                 .width = from->width,
                                                 .height = from->height,
                                                 .pixel_bytes = (from->pixel_bits + 7u) / 8};
    memcpy(boot.framebuffer.channels, from->channels, sizeof from->channels);
}

void multiboot2_read(uint64_t address)
{
    const void *const info = physical(address);
    const struct multiboot2_tag *tag = NULL;
    while ((tag = multiboot2_next(info, tag, TAG_MODULE, sizeof(struct module)))) {
        const struct module *const module = (const void *)tag->body;
        boot_add_module(module->start, module->end);
    }
    if ((tag = multiboot2_next(info, NULL, TAG_COMMAND_LINE, 1)) &&
        !((const char *)tag)[tag->size - 1])
        boot_set_command_line((const char *)tag->body);
    if ((tag = multiboot2_next(info, NULL, TAG_MEMORY_MAP, sizeof tag->body[0]))) {
        /* Firmware's regions can overlap; the reserved one wins. */
        read_regions(tag, true);
        read_regions(tag, false);
    }
    if ((tag = multiboot2_next(info, NULL, TAG_FRAMEBUFFER,
                               offsetof(struct framebuffer, channels[3]))))
        read_framebuffer((const void *)tag->body);
    if ((tag = multiboot2_next(info, NULL, TAG_ACPI_2, 0)
                   ?: multiboot2_next(info, NULL, TAG_ACPI_1, 0)))
        memcpy(boot.acpi_root, tag->body, min(tag->size - sizeof *tag, sizeof boot.acpi_root));
}

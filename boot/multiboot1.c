/* Multiboot Specification 0.6.96, section 3.3: what QEMU's -kernel hands over. */
#include "boot/boot.h"
#include "boot/multiboot.h"
#include "kernel/memory/frames.h"

#define HAS_COMMAND_LINE BIT(2)
#define HAS_MODULES      BIT(3)
#define HAS_MEMORY_MAP   BIT(6)
#define HAS_LOADER_NAME  BIT(9)
#define MOST_MAP_BYTES   (64 * KIB)

struct __attribute__((packed)) info {
    uint32_t flags, mem_lower, mem_upper, boot_device, cmdline, mods_count, mods_addr, syms[4];
    uint32_t mmap_length, mmap_addr, drives_length, drives_addr, config_table, boot_loader_name;
};

struct __attribute__((packed)) module {
    uint32_t start, end, string, reserved;
};

struct __attribute__((packed)) region {
    uint32_t size; /* of the rest */
    uint64_t base, length;
    uint32_t type;
};

static void read_command_line(const struct info *info)
{
    const char *text = physical(info->cmdline);
    /* GRUB 2 leaves the image's own name out; other loaders put it first. */
    if (!(info->flags & HAS_LOADER_NAME) ||
        memcmp(physical(info->boot_loader_name), "GRUB ", 5) != 0)
        while (*text && *text != ' ')
            text++;
    boot_set_command_line(text + (*text == ' '));
}

static void read_regions(const struct info *info, bool available)
{
    for (uint64_t offset = 0;
         offset + sizeof(struct region) <= min(info->mmap_length, MOST_MAP_BYTES);) {
        const struct region *region = physical(info->mmap_addr + offset);
        if ((region->type == MEMORY_AVAILABLE) == available)
            (available ? boot_add_ram : boot_remove_ram)(region->base, region->length);
        offset += sizeof region->size + region->size;
    }
}

void multiboot1_read(uint64_t address)
{
    const struct info *info = physical(address);
    if (info->flags & HAS_COMMAND_LINE)
        read_command_line(info);
    if (info->flags & HAS_MODULES) {
        const struct module *modules = physical(info->mods_addr);
        for (uint32_t i = 0; i < info->mods_count && !boot.problem; i++)
            boot_add_module(modules[i].start, modules[i].end);
    }
    if (info->flags & HAS_MEMORY_MAP) {
        /* Firmware's regions can overlap; the reserved one wins. */
        read_regions(info, true);
        read_regions(info, false);
    }
}

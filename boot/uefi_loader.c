/*
 * The entry of the UEFI application, which needs no other loader. Strict firmware maps it
 * read-only, and anywhere, so it first copies itself. The rules of uefi.c hold here too.
 */
#include "abi/efi_payload.h"
#include "boot/uefi.h"

#pragma GCC visibility push(hidden)
extern const char image_start[], text_end[], file_end[], image_end[];
#pragma GCC visibility pop

static uint64_t page_offset(const char *symbol)
{
    return align_up((uint64_t)symbol - (uint64_t)image_start, PAGE_BYTES);
}

static const void *find_table(const struct efi_system_table *system, const struct efi_guid *guid)
{
    for (uint64_t i = 0; i < system->table_count; i++)
        if (!memcmp(&system->tables[i].guid, guid, sizeof *guid))
            return system->tables[i].table;
    return NULL;
}

/* A mode with other pixels than these has no framebuffer, or is rarer than a machine with none. */
static void find_screen(const struct efi_boot_services *services, struct boot_framebuffer *screen)
{
    const struct efi_graphics *graphics;
    if (services->locate_protocol(&graphics_guid, NULL, &graphics) || !graphics->mode->info ||
        graphics->mode->info->format > PIXELS_BGR)
        return;
    const struct efi_graphics_info *const info = graphics->mode->info;
    const uint8_t red = info->format == PIXELS_BGR ? 16 : 0;
    *screen = (struct boot_framebuffer){
        graphics->mode->address,          info->row_pixels * 4, info->width, info->height, 4,
        {{red, 8}, {8, 8}, {16 - red, 8}}};
}

noreturn void uefi_load(void *image, const struct efi_system_table *system)
{
    const struct efi_boot_services *const services = system->boot_services;
    const struct efi_payload *const payload = (const void *)(image_start + page_offset(file_end));
    const uint64_t payload_bytes = sizeof *payload + payload->module_bytes;
    const uint64_t bytes = align_up(page_offset(image_end) + payload_bytes, PAGE_BYTES);
    uint64_t copy = UEFI_HIGHEST_ADDRESS;
    const uint64_t status =
        services->allocate_pages(ALLOCATE_BELOW, LOADER_CODE, bytes / PAGE_BYTES, &copy);
    if (status)
        services->exit(image, status, 0, NULL); /* the firmware goes on down its boot order */

    const uint64_t payload_copy = copy + page_offset(image_end);
    memcpy((void *)copy, image_start, (uint64_t)file_end - (uint64_t)image_start);
    memcpy((void *)payload_copy, payload, payload_bytes);
    struct efi_attributes *rights;
    if (!services->locate_protocol(&attributes_guid, NULL, &rights)) {
        rights->set(rights, copy, page_offset(text_end), MEMORY_RO);
        rights->clear(rights, copy, page_offset(text_end), MEMORY_XP);
    }

    const uint64_t moved = copy - (uint64_t)image_start;
    struct uefi *const told = (void *)((uint64_t)&uefi + moved);
    const void *const acpi = find_table(system, &acpi_guid);
    told->payload = (struct range){payload_copy, payload_copy + payload_bytes};
    told->device_tree = (uint64_t)find_table(system, &device_tree_guid);
    if (acpi)
        memcpy(told->acpi_root, acpi, sizeof told->acpi_root);
    find_screen(services, &told->framebuffer);
    uefi_enter(image, system, moved);
}

/*
 * Calls the firmware: for memory at the start, and to save the log. It runs wherever the image was
 * loaded, so it stores no address in its data, and calls only what does not either.
 */
#include "boot/uefi.h"

#include "boot/multiboot.h"

#define RESERVE_BYTES (32 * MIB) /* left for the firmware's disk drivers */
#define MAP_SLACK     (4 * KIB)
#define WRITE_BYTES   (256 * KIB) /* a write that does not fit leaves nothing, so go in pieces */

/* Not in .bss, which the kernel clears when it starts. */
__attribute__((section(".data"))) struct uefi uefi;

/* Takes as much of a free range as it can: an allocation may itself use up a page of one. */
static void take(const struct efi_boot_services *services, uint64_t start, uint64_t end)
{
    for (uint64_t size = end - start; start < end && uefi.ram_count < COUNT(uefi.ram);) {
        uint64_t address = start;
        if (services->allocate_pages(ALLOCATE_ADDRESS, LOADER_DATA, size / PAGE_BYTES, &address)) {
            size = align_down(size / 2, PAGE_BYTES);
            if (!size)
                return;
            continue;
        }
        if (!uefi.ram_count || uefi.ram[uefi.ram_count - 1].end != start)
            uefi.ram[uefi.ram_count++].start = start;
        start += size;
        uefi.ram[uefi.ram_count - 1].end = start;
        size = end - start;
    }
}

/* Specific-purpose memory is of another speed, so no measurement should land there by chance. */
static uint64_t free_bytes(const struct efi_memory *memory)
{
    const bool plain = (memory->attributes & (MEMORY_WB | MEMORY_SP)) == MEMORY_WB;
    return plain && memory->type == CONVENTIONAL_MEMORY ? memory->pages * PAGE_BYTES : 0;
}

/* Where the reserve is best left: in the largest range, and below 4 GiB if one there will do. */
static uint64_t merit(const struct efi_memory *memory)
{
    const uint64_t bytes = free_bytes(memory);
    return bytes | (memory->start < 4 * GIB && bytes >= RESERVE_BYTES ? BIT(63) : 0);
}

static void take_memory(const struct efi_boot_services *services)
{
    uint64_t size = 0, key, stride;
    uint32_t version;
    char *map;
    services->get_memory_map(&size, NULL, &key, &stride, &version);
    size += MAP_SLACK;
    if (services->allocate_pool(LOADER_DATA, size, &map) ||
        services->get_memory_map(&size, map, &key, &stride, &version))
        return;

    const struct efi_memory *largest = (const void *)map;
    for (uint64_t at = 0; at < size; at += stride) {
        const struct efi_memory *const memory = (const void *)(map + at);
        if (merit(memory) > merit(largest))
            largest = memory;
    }
    for (uint64_t at = 0; at < size; at += stride) {
        const struct efi_memory *const memory = (const void *)(map + at);
        const uint64_t bytes = free_bytes(memory);
        const uint64_t reserve = memory == largest ? min(RESERVE_BYTES, bytes / 8) : 0;
        take(services, max(memory->start, PAGE_BYTES),
             align_down(memory->start + bytes - reserve, PAGE_BYTES));
    }
}

/* Opens the file that uefi.save names. */
static uint64_t open(struct efi_file *root, struct efi_file **file, uint64_t mode)
{
    uint16_t path[sizeof uefi.directory + sizeof uefi.save.name], *end = path;
    for (const char *c = uefi.directory; *c; c++)
        *end++ = *c == '/' ? '\\' : (uint8_t)*c;
    *end++ = '\\';
    for (size_t i = 0; i < sizeof uefi.save.name; i++)
        *end++ = (uint8_t)uefi.save.name[i];
    return root->open(root, file, path, mode, 0);
}

/* Names the first of run-0001.log to run-9999.log that is not there. */
static uint64_t choose_name(struct efi_file *root)
{
    memcpy(uefi.save.name, "run-0000.log", sizeof "run-0000.log");
    for (uint32_t number = 1; number <= 9999; number++) {
        for (uint32_t digit = 7, rest = number; rest; digit--, rest /= 10)
            uefi.save.name[digit] = (char)('0' + rest % 10);
        struct efi_file *file;
        const uint64_t status = open(root, &file, FILE_READ);
        if (status)
            return status == EFI_NOT_FOUND ? 0 : status;
        file->close(file);
    }
    return ABI_SAVE_FULL;
}

/* The file is closed each time, since the machine may never get to another turn. */
static uint64_t append(struct efi_file *root)
{
    const struct abi_bytes *const log = &uefi.save.log;
    struct efi_file *file;
    uint64_t status = uefi.save.saved_bytes ? 0 : choose_name(root), done = 0;
    if (status || (status = open(root, &file, FILE_READ | FILE_WRITE | FILE_CREATE)))
        return status;
    status = file->set_position(file, FILE_END);
    while (!status && done < log->size) {
        uint64_t size = min(log->size - done, WRITE_BYTES);
        status = file->write(file, &size, (const void *)(log->address + done));
        done += status ? 0 : size;
    }
    const uint64_t flushed = file->flush(file);
    file->close(file);
    uefi.save.saved_bytes += flushed ? 0 : done;
    return status ?: flushed;
}

/* On the volume that we or GRUB were loaded from, and on no other. */
static uint64_t save(const struct efi_boot_services *services, void *loaded)
{
    struct efi_loaded_image *image;
    struct efi_file_system *volume;
    struct efi_file *root;
    if (services->handle_protocol(loaded, &loaded_image_guid, &image) ||
        services->handle_protocol(image->device, &file_system_guid, &volume))
        return ABI_SAVE_NO_VOLUME;
    uint64_t status = volume->open_volume(volume, &root);
    if (!status) {
        status = append(root);
        root->close(root);
    }
    return status;
}

/* The tick may come from the PIT, the HPET or the APIC; only its driver knows how to stop it. */
static void sleep(const struct efi_boot_services *services)
{
    struct efi_timer *timer;
    uint64_t period = 0;
    if (!services->locate_protocol(&timer_guid, NULL, &timer) && !timer->get_period(timer, &period))
        timer->set_period(timer, 0);
    const uint64_t level = services->raise_tpl(TPL_HIGH_LEVEL);
    uefi_yield();
    services->restore_tpl(level);
    if (period)
        timer->set_period(timer, period);
}

noreturn void uefi_main(void *image, const struct efi_system_table *system)
{
    const struct efi_boot_services *const services = system->boot_services;
    services->set_watchdog_timer(0, 0, 0, NULL);
    const uint64_t level = services->raise_tpl(TPL_NOTIFY); /* so that no driver allocates now */
    take_memory(services);
    services->restore_tpl(level);
    for (;;) {
        sleep(services);
        uefi.save.outcome = (uint32_t)(image ? save(services, image) : ABI_SAVE_NO_VOLUME);
    }
}

static void *pointer_in(const void *info, enum multiboot2_type type)
{
    const struct multiboot2_tag *const tag = multiboot2_next(info, NULL, type, sizeof(uint64_t));
    return tag ? (void *)tag->body[0] : NULL;
}

noreturn void uefi_from_grub(const void *info)
{
    uefi_main(pointer_in(info, TAG_UEFI_IMAGE), pointer_in(info, TAG_UEFI_SYSTEM_TABLE));
}

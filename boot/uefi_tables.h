/* The parts of the UEFI Specification, and of PI's timer protocol, that are in use. */
#pragma once

#include "kernel/base.h"

#ifdef __x86_64__
#define EFIAPI               __attribute__((ms_abi))
#define UEFI_HIGHEST_ADDRESS UINT32_MAX /* of the image, which passes through 32-bit mode */
#else
#define EFIAPI
#define UEFI_HIGHEST_ADDRESS (BIT(47) - 1)
#endif

#define EFI_ERROR     BIT(63)
#define EFI_NOT_FOUND (EFI_ERROR | 14)

#define TPL_NOTIFY     16
#define TPL_HIGH_LEVEL 31

#define ALLOCATE_BELOW      1
#define ALLOCATE_ADDRESS    2
#define LOADER_CODE         1 /* memory types */
#define LOADER_DATA         2
#define CONVENTIONAL_MEMORY 7
#define MEMORY_WB           BIT(3) /* their attributes */
#define MEMORY_XP           BIT(14)
#define MEMORY_RO           BIT(17)
#define MEMORY_SP           BIT(18)

#define FILE_READ   BIT(0)
#define FILE_WRITE  BIT(1)
#define FILE_CREATE BIT(63)
#define FILE_END    UINT64_MAX /* a position */

#define PIXELS_BGR 1 /* 0 is RGB */

struct efi_guid {
    _Alignas(8) uint32_t first;
    uint16_t second, third;
    uint8_t rest[8];
};

#define EFI_GUID(name, ...) static const struct efi_guid name = {__VA_ARGS__}

EFI_GUID(loaded_image_guid, 0x5b1b31a1, 0x9562, 0x11d2,
         {0x8e, 0x3f, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b});
EFI_GUID(file_system_guid, 0x964e5b22, 0x6459, 0x11d2,
         {0x8e, 0x39, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b});
EFI_GUID(timer_guid, 0x26baccb3, 0x6f42, 0x11d4, {0xbc, 0xe7, 0x00, 0x80, 0xc7, 0x3c, 0x88, 0x81});
EFI_GUID(graphics_guid, 0x9042a9de, 0x23dc, 0x4a38,
         {0x96, 0xfb, 0x7a, 0xde, 0xd0, 0x80, 0x51, 0x6a});
EFI_GUID(attributes_guid, 0xf4560cf6, 0x40ec, 0x4b4a,
         {0xa1, 0x92, 0xbf, 0x1d, 0x57, 0xd0, 0xb1, 0x89});
EFI_GUID(acpi_guid, 0x8868e871, 0xe4f1, 0x11d3, {0xbc, 0x22, 0x00, 0x80, 0xc7, 0x3c, 0x88, 0x81});
EFI_GUID(device_tree_guid, 0xb1b621d5, 0xf19c, 0x41a5,
         {0x83, 0x0b, 0xd9, 0x15, 0x2c, 0x69, 0xaa, 0xe0});

struct efi_memory {
    uint32_t type;
    uint64_t start, virtual_start, pages, attributes;
};

struct efi_boot_services {
    uint64_t header[3];
    uint64_t(EFIAPI *raise_tpl)(uint64_t level);
    void(EFIAPI *restore_tpl)(uint64_t level);
    uint64_t(EFIAPI *allocate_pages)(uint32_t how, uint32_t type, uint64_t pages, uint64_t *start);
    void *free_pages;
    uint64_t(EFIAPI *get_memory_map)(uint64_t *size, void *map, uint64_t *key, uint64_t *stride,
                                     uint32_t *version);
    uint64_t(EFIAPI *allocate_pool)(uint32_t type, uint64_t size, void *buffer);
    void *free_pool_to_uninstall_protocol[10];
    uint64_t(EFIAPI *handle_protocol)(void *handle, const struct efi_guid *guid, void *protocol);
    void *reserved_to_start_image[7];
    void(EFIAPI *exit)(void *image, uint64_t status, uint64_t size, void *data)
        __attribute__((__noreturn__));
    void *unload_image_to_stall[4];
    uint64_t(EFIAPI *set_watchdog_timer)(uint64_t seconds, uint64_t code, uint64_t size,
                                         void *data);
    void *connect_controller_to_locate_handle_buffer[7];
    uint64_t(EFIAPI *locate_protocol)(const struct efi_guid *guid, void *key, void *protocol);
};

struct efi_system_table {
    uint64_t header_to_runtime_services[12];
    const struct efi_boot_services *boot_services;
    uint64_t table_count;
    const struct {
        struct efi_guid guid;
        const void *table;
    } * tables;
};

struct efi_loaded_image {
    uint32_t revision;
    void *parent, *system_table, *device;
};

struct efi_file {
    uint64_t revision;
    uint64_t(EFIAPI *open)(struct efi_file *directory, struct efi_file **file, const uint16_t *name,
                           uint64_t mode, uint64_t attributes);
    uint64_t(EFIAPI *close)(struct efi_file *file);
    void *delete_and_read[2];
    uint64_t(EFIAPI *write)(struct efi_file *file, uint64_t *size, const void *bytes);
    void *get_position;
    uint64_t(EFIAPI *set_position)(struct efi_file *file, uint64_t position);
    void *get_and_set_info[2];
    uint64_t(EFIAPI *flush)(struct efi_file *file);
};

struct efi_file_system {
    uint64_t revision;
    uint64_t(EFIAPI *open_volume)(struct efi_file_system *self, struct efi_file **root);
};

struct efi_timer {
    void *register_handler;
    uint64_t(EFIAPI *set_period)(struct efi_timer *self, uint64_t period);
    uint64_t(EFIAPI *get_period)(struct efi_timer *self, uint64_t *period);
};

struct efi_graphics_info {
    uint32_t version, width, height, format, masks[4], row_pixels;
};

struct efi_graphics {
    void *query_mode_to_blt[3];
    const struct {
        uint32_t modes, number;
        const struct efi_graphics_info *info;
        uint64_t info_bytes, address;
    } * mode;
};

struct efi_attributes {
    void *get;
    uint64_t(EFIAPI *set)(struct efi_attributes *self, uint64_t start, uint64_t size,
                          uint64_t bits);
    uint64_t(EFIAPI *clear)(struct efi_attributes *self, uint64_t start, uint64_t size,
                            uint64_t bits);
};

/*
 * Under UEFI the firmware stays alive, asleep, so that it can save the log. uefi.c and the kernel
 * take turns like coroutines, each with its own stack and page tables, and share only this.
 */
#pragma once

#include "boot/boot.h"
#include "boot/uefi_tables.h"

struct uefi {
    struct range ram[384]; /* what the firmware gave up */
    uint32_t ram_count;

    /* From uefi_loader.c. GRUB leaves these zero, and says the same by Multiboot 2. */
    struct range payload; /* a struct efi_payload, and its module */
    uint64_t device_tree;
    uint8_t acpi_root[36];
    struct boot_framebuffer framebuffer;

    char directory[64];   /* of the log; empty for the volume's root */
    struct abi_save save; /* each later turn's request, with a physical address, and its answer */
};

#pragma GCC visibility push(hidden)

extern struct uefi uefi;

/* The firmware's side. It begins at one of the first two, and both lead to the third. */
noreturn void uefi_load(void *image, const struct efi_system_table *system);
noreturn void uefi_from_grub(const void *info); /* Multiboot 2's */
noreturn void uefi_main(void *image, const struct efi_system_table *system);

/* The architecture's: calls uefi_main in the new copy of the image that lies `moved` bytes on. */
noreturn void uefi_enter(void *image, const struct efi_system_table *system, uint64_t moved);

/* The architecture's: gives the kernel a turn, which the first time is its start. */
void uefi_yield(void);

#pragma GCC visibility pop

/* The kernel's side, in firmware.c: fills `boot` from the above. The payload must be mapped. */
void firmware_read(void);

/* The architecture's: gives the firmware a turn, and then repairs the CPU. Interrupts are off. */
void arch_firmware_turn(void);

/*
 * The boot image as one UEFI application: its first section is the image, and on the next page
 * begins this payload. One signature then covers the kernel, the options, the jobs and their files.
 */
#pragma once

#define EFI_ENTRY_OFFSET 0x100 /* of the entry point, in the image */

#ifndef __ASSEMBLER__
#include <stdint.h>

struct efi_payload {
    uint64_t module_bytes;
    char command_line[4088]; /* the module then starts on a page */
};
#endif

/* What any loader protocol tells the kernel. Addresses are physical. */
#pragma once

#include "abi.h"
#include "kernel/memory/ranges.h"

struct boot_channel {
    uint8_t shift, bits;
};

struct boot_framebuffer {
    uint64_t address; /* 0 if there is none */
    uint32_t pitch, width, height, pixel_bytes;
    struct boot_channel channels[3]; /* red, green, blue */
};

/* Memory of one NUMA node. */
struct boot_bank {
    struct range range;
    uint32_t node;
};

struct boot_info {
    struct range image;
    struct ranges ram; /* usable; the image and the modules may lie in it */
    struct range modules[ABI_MAX_MODULES];
    uint32_t module_count;
    struct boot_bank banks[64]; /* none where all memory is equally near */
    uint32_t bank_count, cpu_nodes[ABI_MAX_CPUS];
    struct boot_framebuffer framebuffer;
    uint8_t acpi_root[36];                  /* a copy of ACPI's root pointer, or zeros */
    uint64_t acpi_directory;                /* the RSDT or XSDT, once it is found */
    void (*save)(struct abi_save *request); /* set if firmware stays alive to write the log */
    void (*last_words)(const char *text,
                       size_t size); /* likewise: for a panic; text in the image */
    const char *problem; /* if set, the boot cannot go on; shown once there is a console */
    char command_line[4096];
};

extern struct boot_info boot;

/* For the protocols. */
void boot_add_ram(uint64_t start, uint64_t size);
void boot_remove_ram(uint64_t start, uint64_t size);
void boot_add_module(uint64_t start, uint64_t end);
void boot_set_command_line(const char *text);

/* Copies the value of a leading `key=value` word of the command line, if there is one. */
bool boot_option(const char *key, char *value, size_t size);
bool boot_option_is(const char *key, const char *value);
uint64_t boot_option_number(const char *key, uint64_t otherwise);

/* Decimal, or hex with 0x; 0 if the text is anything else. */
uint64_t boot_number(const char *text);

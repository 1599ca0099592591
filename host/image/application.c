/* The image, its options, jobs and files as one UEFI application. Microsoft's "PE Format". */
#include <string.h>

#include "abi/efi_payload.h"
#include "host/image/image.h"
#include "host/os/input.h"
#include "host/plan/paths.h"

#define PAGE 4096

#define MACHINE_X86_64  0x8664
#define MACHINE_AARCH64 0xaa64
#define FILE_FLAGS      0x0222 /* executable, at any address, with no debugging data */
#define PE32_PLUS       0x20b
#define EFI_APPLICATION 10
#define NX_COMPATIBLE   0x0100
#define SECTION_CODE    0x60000020 /* neither is writable */
#define SECTION_DATA    0x40000040

#define MOST_BYTES (UINT64_C(2) << 30)

/* shim starts nothing without this table, by which a faulty version can be revoked. */
static const char sbat[] =
    "sbat,1,SBAT Version,sbat,1,https://github.com/rhboot/shim/blob/main/SBAT.md\n"
    "baremeter,1,baremeter,baremeter," BAREMETER_VERSION ",none\n";

enum {
    TEXT,
    PAYLOAD,
    SBAT,
    SECTIONS
};

struct section {
    char name[8];
    uint32_t size, address, file_size, file_offset, relocations[3], flags;
};

struct headers {
    char dos[60];
    uint32_t signature_offset;
    char signature[4];
    uint16_t machine, section_count;
    uint32_t time_and_symbols[3];
    uint16_t optional_bytes, flags;

    uint16_t magic, linker;
    uint32_t code_bytes, data_bytes, zero_bytes, entry, code_address;
    uint64_t base;
    uint32_t alignment, file_alignment, versions[4], image_bytes, header_bytes, checksum;
    uint16_t subsystem, loader_flags;
    uint64_t stack_and_heap[4];
    uint32_t reserved, directory_count;
    uint64_t directories[16];

    struct section sections[SECTIONS];
};

static void pad(GByteArray *file)
{
    static const uint8_t zeros[PAGE];
    g_byte_array_append(file, zeros, -file->len % PAGE);
}

/* Closes the section that began at `start`. In memory it lies as in the file. */
static struct section end_section(GByteArray *file, const char *name, uint32_t start,
                                  uint32_t flags)
{
    struct section section = {
        .size = file->len - start, .address = start, .file_offset = start, .flags = flags};
    memcpy(section.name, name, strlen(name));
    pad(file);
    section.file_size = file->len - start;
    return section;
}

static void append(GByteArray *file, GBytes *bytes)
{
    g_byte_array_append(file, g_bytes_get_data(bytes, NULL), (guint)g_bytes_get_size(bytes));
}

static GBytes *assemble(uint16_t machine, GBytes *kernel, const struct efi_payload *payload,
                        GBytes *module)
{
    struct headers headers = {
        .dos = "MZ",
        .signature_offset = offsetof(struct headers, signature),
        .signature = "PE",
        .machine = machine,
        .section_count = SECTIONS,
        .optional_bytes = offsetof(struct headers, sections) - offsetof(struct headers, magic),
        .flags = FILE_FLAGS,
        .magic = PE32_PLUS,
        .entry = PAGE + EFI_ENTRY_OFFSET,
        .code_address = PAGE,
        .alignment = PAGE,
        .file_alignment = PAGE,
        .header_bytes = PAGE,
        .subsystem = EFI_APPLICATION,
        .loader_flags = NX_COMPATIBLE,
        .directory_count = G_N_ELEMENTS(headers.directories),
    };
    GByteArray *file = g_byte_array_append(g_byte_array_new(), (void *)&headers, sizeof headers);
    pad(file);
    append(file, kernel);
    headers.sections[TEXT] = end_section(file, ".text", PAGE, SECTION_CODE);
    uint32_t start = file->len;
    append(g_byte_array_append(file, (const void *)payload, sizeof *payload), module);
    headers.sections[PAYLOAD] = end_section(file, ".payload", start, SECTION_DATA);
    start = file->len;
    g_byte_array_append(file, (const void *)sbat, sizeof sbat - 1);
    headers.sections[SBAT] = end_section(file, ".sbat", start, SECTION_DATA);

    headers.code_bytes = headers.sections[TEXT].file_size;
    headers.data_bytes = file->len - headers.sections[PAYLOAD].address;
    headers.image_bytes = file->len;
    memcpy(file->data, &headers, sizeof headers);
    return g_byte_array_free_to_bytes(file);
}

const char *image_efi_suffix(const char *arch)
{
    return g_str_equal(arch, "x86_64") ? "x64" : "aa64";
}

GBytes *image_application(const struct plan *plan, size_t first_job, const char *keys,
                          const struct signer *signer, struct error *err)
{
    g_autofree char *path = product_image(plan->arch, err);
    g_autoptr(GBytes) kernel = path ? input_read(path, err) : NULL;
    if (!kernel)
        return NULL;
    g_autoptr(GBytes) module = plan_module(plan, first_job);
    struct efi_payload payload = {.module_bytes = g_bytes_get_size(module)};
    if (payload.module_bytes > MOST_BYTES) {
        fail(err, "the jobs' files are over 2 GiB, which is more than firmware loads");
        return NULL;
    }
    /* Last, since the last of a key wins. */
    g_snprintf(payload.command_line, sizeof payload.command_line, "%s%s", keys,
               signer ? " input=off" : "");
    g_autoptr(GBytes) plain =
        assemble(g_str_equal(plan->arch, "x86_64") ? MACHINE_X86_64 : MACHINE_AARCH64, kernel,
                 &payload, module);
    return signer ? signer_sign(signer, plain, err) : g_steal_pointer(&plain);
}

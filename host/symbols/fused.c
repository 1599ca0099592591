#include "host/symbols/fused.h"

#include <gelf.h>
#include <string.h>

#define LONGEST_INSTRUCTION 15
#define NEAR_JCC_BYTES      6

static size_t read_code(Elf *elf, uint64_t address, uint8_t *code, size_t size)
{
    size_t file_size;
    const char *const file = elf_rawfile(elf, &file_size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        const uint64_t within = address - segment.p_vaddr, offset = segment.p_offset + within;
        if (segment.p_type == PT_LOAD && within < segment.p_filesz && offset < file_size) {
            size = size < file_size - offset ? size : file_size - offset;
            memcpy(code, file + offset, size);
            return size;
        }
    }
    return 0;
}

/* CMP, TEST, and the other arithmetic that sets flags. */
static bool may_fuse(const uint8_t *code)
{
    const uint8_t *at = code;
    while (at < code + 4 && (*at >> 4 == 4 || (*at >= 0x64 && *at <= 0x67) || *at == 0x2e))
        at++;
    return (*at < 0x40 && *at % 8 < 6) || (*at >= 0x80 && *at <= 0x85) || *at == 0xa8 ||
           *at == 0xa9 || *at == 0xf6 || *at == 0xf7 || (*at >= 0xfe && (at[1] >> 3 & 7) < 2);
}

/* The first instruction's length need not be decoded: only the branch leads to that very place. */
unsigned fused_bytes(const struct module *module, uint64_t from, uint64_t to)
{
    uint8_t code[LONGEST_INSTRUCTION + NEAR_JCC_BYTES] = {0};
    if (!module_elf(module) || !read_code(module_elf(module), from, code, sizeof code) ||
        !may_fuse(code))
        return 0;
    for (unsigned at = 2; at <= LONGEST_INSTRUCTION; at++) {
        int32_t distance;
        memcpy(&distance, code + at + 2, sizeof distance);
        const int64_t ahead = (int64_t)(to - from - at);
        if ((code[at] >> 4 == 7 && ahead == 2 + (int8_t)code[at + 1]) ||
            (code[at] == 0x0f && code[at + 1] >> 4 == 8 &&
             ahead == NEAR_JCC_BYTES + (int64_t)distance))
            return at;
    }
    return 0;
}

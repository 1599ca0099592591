#include "user/monitor/linux/opcodes.h"

#include <stdbool.h>
#include <string.h>

/* Intel SDM vol. 2, chapter 2, and the opcode maps of its appendix A. */
#define EVEX      0x62
#define VEX_LONG  0xc4
#define VEX_SHORT 0xc5
#define REX2      0xd5
enum {
    MAP_0F = 1,
    MAP_0F38,
    MAP_0F3A,
    MAP_APX
};

static const char *of_vex(unsigned map, uint8_t opcode)
{
    const bool on_masks = map == MAP_0F ? (opcode >= 0x41 && opcode <= 0x4b) || opcode >> 4 == 9
                                        : map == MAP_0F3A && opcode >> 2 == 0x30 >> 2;
    if (on_masks)
        return "AVX-512";
    if (map == MAP_0F38 && (opcode == 0x49 || opcode == 0x4b || opcode == 0x5c || opcode == 0x5e))
        return "AMX";
    return map == MAP_0F38 && opcode >= 0x50 && opcode <= 0x53 ? "AVX-VNNI" : "AVX, FMA or BMI";
}

const char *opcode_extension(const uint8_t code[OPCODE_BYTES])
{
    static const uint8_t prefixes[] = {0x2e, 0x3e, 0x64, 0x65, 0x66, 0x67};
    code += memchr(prefixes, *code, sizeof prefixes) != NULL;
    switch (code[0]) {
    case EVEX:
        return (code[1] & 7) == MAP_APX ? "APX" : "AVX-512";
    case REX2:
        return "APX";
    case VEX_SHORT:
        return of_vex(MAP_0F, code[2]);
    case VEX_LONG:
        return of_vex(code[1] & 0x1f, code[3]);
    case 0x0f:
        return code[1] == 0x38 && code[2] >= 0xc8 && code[2] <= 0xcd ? "SHA" : NULL;
    default:
        return NULL;
    }
}

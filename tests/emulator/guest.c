/*
 * Tests the emulator with none of the product's drivers. It obeys its command line, and prints
 * a line for each command that has an answer:
 *   r MSR, w MSR VALUE, p INDEX, c LEAF SUBLEAF   RDMSR, WRMSR, RDPMC, CPUID
 *   a OFFSET, A OFFSET VALUE                      reads and writes the APIC's memory
 *   b BODY          what counters 0 and 1 count in a body of start.S
 *   W WALK BYTES STRIDE   the same for a walk of start.S, after two that warm the models up
 *   s MSR VALUE     runs the sled; prints the NMIs taken, and the offset of the last one
 * Numbers on the command line are hexadecimal.
 */
#include <stdbool.h>
#include <stdint.h>

#define APIC_BASE  0xfee00000u
#define BUFFER     0x400000u
#define OPCODE_RET 0xc3
#define PORT_DEBUG 0xe9
#define PORT_EXIT  0xf4

struct multiboot_info {
    uint32_t flags, unused[3];
    const char *command_line;
};

typedef void code(void);
code on_protection_fault, on_invalid_opcode, on_breakpoint, on_nmi, sled_start;
code body_empty, body_loop, body_self_loop, body_rep, body_fault, body_trap, body_device,
    body_patch, body_rdpmc, body_indirect;
typedef uint32_t walk(uint32_t counter, uint32_t bytes, uint32_t stride);
walk walk_load, walk_store, walk_modify, walk_straddle, walk_flush, walk_fault, walk_code,
    walk_pattern, walk_random, walk_targets, walk_detour, walk_stream;
void sled(uint32_t msr, uint32_t value);
void guest_main(const struct multiboot_info *info);

volatile uint32_t faults, nmis, nmi_ip;
static const char *cursor;

static void out(uint16_t port, char byte)
{
    __asm__ volatile("outb %0, %1" : : "a"(byte), "Nd"(port));
}

static void print(const char *text)
{
    while (*text)
        out(PORT_DEBUG, *text++);
}

static void print_decimal(uint32_t value, const char *after)
{
    char text[11] = {0}, *digit = text + 10;

    do
        *--digit = (char)('0' + value % 10);
    while (value /= 10);
    print(digit);
    print(after);
}

static void print_hex(uint64_t value, const char *after)
{
    char text[17] = {0}, *digit = text + 16;

    do
        *--digit = "0123456789abcdef"[value & 15];
    while (value >>= 4);
    print(digit);
    print(after);
}

static uint64_t next_number(void)
{
    uint64_t value = 0;

    while (*cursor == ' ')
        cursor++;
    for (; *cursor > ' '; cursor++)
        value = value << 4 | (uint32_t)(*cursor <= '9' ? *cursor - '0' : *cursor - 'a' + 10);
    return value;
}

static uint64_t gate(code *handler)
{
    const uint64_t address = (uintptr_t)handler;

    return (address & 0xffff) | 8 << 16 | UINT64_C(0x8e) << 40 | address >> 16 << 48;
}

static void load_idt(void)
{
    static uint64_t idt[14];
    const struct __attribute__((packed)) {
        uint16_t limit;
        const uint64_t *base;
    } pointer = {sizeof idt - 1, idt};

    idt[2] = gate(on_nmi);
    idt[3] = gate(on_breakpoint);
    idt[6] = gate(on_invalid_opcode);
    idt[13] = gate(on_protection_fault);
    __asm__ volatile("lidt %0" : : "m"(pointer) : "memory");
}

static uint32_t __attribute__((noipa)) count(uint32_t counter, code *body)
{
    uint32_t before, after;

    __asm__ volatile("rdpmc" : "=a"(before) : "c"(counter) : "edx");
    body();
    __asm__ volatile("rdpmc" : "=a"(after) : "c"(counter) : "edx");
    return after - before;
}

static void count_body(uint32_t n)
{
    static code *const bodies[] = {body_loop,   body_self_loop, body_rep,   body_fault,   body_trap,
                                   body_device, body_patch,     body_rdpmc, body_indirect};

    print_decimal(count(0, bodies[n]) - count(0, body_empty), " ");
    print_decimal(count(1, bodies[n]) - count(1, body_empty), "\n");
}

static void count_walk(uint32_t n)
{
    static walk *const walks[] = {walk_load,   walk_store,   walk_modify, walk_straddle,
                                  walk_flush,  walk_fault,   walk_code,   walk_pattern,
                                  walk_random, walk_targets, walk_detour, walk_stream};
    const uint32_t bytes = (uint32_t)next_number(), stride = (uint32_t)next_number();
    uint32_t counts[4];

    for (uint32_t at = 0; walks[n] == walk_code && at < bytes; at += stride)
        *(volatile uint8_t *)(BUFFER + at) = OPCODE_RET;
    for (uint32_t pass = 0; pass < 4; pass++)
        counts[pass] = walks[n](pass % 2, bytes, stride);
    print_decimal(counts[2], " ");
    print_decimal(counts[3], "\n");
}

static void run_sled(uint32_t msr)
{
    const uint32_t value = (uint32_t)next_number();

    nmis = 0;
    nmi_ip = (uintptr_t)sled_start;
    sled(msr, value);
    print_decimal(nmis, " ");
    print_decimal(nmi_ip - (uintptr_t)sled_start, "\n");
}

static void print_cpuid(uint32_t leaf)
{
    uint32_t regs[4] = {leaf, 0, (uint32_t)next_number(), 0};

    __asm__ volatile("cpuid" : "+a"(regs[0]), "=b"(regs[1]), "+c"(regs[2]), "=d"(regs[3]));
    for (int i = 0; i < 4; i++)
        print_hex(regs[i], i < 3 ? " " : "\n");
}

static void access_register(char command, uint32_t index)
{
    volatile uint32_t *apic = (volatile uint32_t *)(APIC_BASE + index);
    const bool write = command == 'w' || command == 'A';
    uint64_t value = write ? next_number() : 0;
    uint32_t low = (uint32_t)value, high = (uint32_t)(value >> 32);

    faults = 0;
    if (command == 'r')
        __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(index));
    else if (command == 'w')
        __asm__ volatile("wrmsr" : : "a"(low), "d"(high), "c"(index));
    else if (command == 'p')
        __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index));
    else if (command == 'a')
        low = *apic;
    else
        *apic = low;

    if (faults)
        print("#GP\n");
    else if (!write)
        print_hex((uint64_t)high << 32 | low, "\n");
}

void guest_main(const struct multiboot_info *info)
{
    load_idt();
    /* The first word is the guest's own name. */
    for (cursor = info->command_line; *cursor > ' ';)
        cursor++;

    while (*cursor) {
        const char command = *cursor++;
        if (command <= ' ')
            continue;

        const uint32_t operand = (uint32_t)next_number();
        if (command == 'b')
            count_body(operand);
        else if (command == 'W')
            count_walk(operand);
        else if (command == 's')
            run_sled(operand);
        else if (command == 'c')
            print_cpuid(operand);
        else
            access_register(command, operand);
    }
    for (;;)
        out(PORT_EXIT, 0);
}

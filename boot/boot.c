#include "boot/boot.h"

#include "abi/boot_line.h"

static struct range ram[512];
struct boot_info boot = {.ram = {.at = ram, .capacity = COUNT(ram)}};

void boot_add_ram(uint64_t start, uint64_t size)
{
    /* A map with more pieces than we can hold costs only the memory in the last ones. */
    ranges_add(&boot.ram, align_up(start, PAGE_BYTES), align_down(start + size, PAGE_BYTES));
}

void boot_remove_ram(uint64_t start, uint64_t size)
{
    if (size && !ranges_remove(&boot.ram, align_down(start, PAGE_BYTES),
                               align_up(start + size, PAGE_BYTES)))
        boot.problem = "the loader's memory map has over 512 pieces";
}

void boot_add_module(uint64_t start, uint64_t end)
{
    if (boot.module_count == ABI_MAX_MODULES)
        boot.problem = "the loader brought over 8 modules: put the files in one cpio archive";
    else if (end < start)
        boot.problem = "the loader brought a module that ends before it starts";
    else
        boot.modules[boot.module_count++] = (struct range){start, end};
}

void boot_set_command_line(const char *text)
{
    if (format(boot.command_line, sizeof boot.command_line, "%s", text) < strlen(text))
        boot.problem = "the command line is over 4095 bytes: put the jobs in a job file";
}

bool boot_option(const char *key, char *value, size_t size)
{
    bool found = false;
    struct boot_word word;
    for (const char *line = boot.command_line; boot_line_next(&line, &word);) {
        if (word.value && word.key_size == strlen(key) && !memcmp(word.key, key, word.key_size)) {
            format(value, min(size, word.value_size + 1), "%s", word.value);
            found = true;
        }
    }
    return found;
}

bool boot_option_is(const char *key, const char *value)
{
    char given[32];
    return boot_option(key, given, sizeof given) && text_equal(given, value);
}

uint64_t boot_option_number(const char *key, uint64_t otherwise)
{
    char given[32];
    return boot_option(key, given, sizeof given) ? boot_number(given) ?: otherwise : otherwise;
}

uint64_t boot_number(const char *text)
{
    const unsigned base = text[0] == '0' && text[1] == 'x' ? 16 : 10;
    uint64_t value = 0;
    for (text += base == 16 ? 2 : 0; *text; text++) {
        const int digit = *text <= '9' ? *text - '0' : (*text | 0x20) - 'a' + 10;
        if ((unsigned)digit >= base || (*text > '9' && digit < 10))
            return 0;
        value = value * base + (unsigned)digit;
    }
    return value;
}

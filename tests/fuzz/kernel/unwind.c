/*
 * An ELF file's CFI, through the monitor's tables, to both of the kernel's unwinders on a stack of
 * nonsense. Any other input is taken as the rules of a table.
 */
#include "kernel/pmu/unwind.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "kernel/cpu.h"
#include "kernel/syscall.h"
#include "tests/fuzz/fuzz.h"
#include "user/monitor/record/rows.h"
#include "user/monitor/record/tables.h"

#define CODE        0x400000
#define CODE_BYTES  0x4000
#define STACK       0x600000
#define STACK_PAGES 10
#define STACK_WORDS (STACK_PAGES * PAGE_BYTES / 8)
#define WALKS       32

/* Physical pages: the four levels of tables, then every other one for the stack. */
#define PAGE(n)   (MIB + (n)*PAGE_BYTES)
#define MAP_PAGES (4 + 2 * STACK_PAGES + 1)

/* With two threads, the stack is read through the page tables. */
struct task job = {.space.root = PAGE(0), .run.threads = 2};
uint32_t cpu_count = 1;
uint64_t pte_no_execute = BIT(63);

/* The heap stands in for the kernel's, so the sanitizer sees leaks and overruns. */
uint64_t memory_take(uint64_t size, uint64_t alignment)
{
    return (uint64_t)aligned_alloc(alignment, size) - DIRECT_MAP;
}

void memory_give(uint64_t address, uint64_t size)
{
    (void)size;
    free(physical(address));
}

uint64_t memory_for_tasks(void)
{
    return GIB;
}

bool copy_in(void *to, uint64_t from, uint64_t size)
{
    return memcpy(to, (const void *)from, size);
}

int64_t refuse(int error, const char *pattern, ...)
{
    (void)pattern;
    return -error;
}

static uint64_t *stack_word(uint64_t index)
{
    return (uint64_t *)physical(PAGE(5 + index / 512 * 2)) + index % 512;
}

/* The pages between the stack's have no rights, so that the assembly's stray reads show too. */
static void map_stack(void)
{
    char *const memory = mmap(physical(PAGE(0)), MAP_PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    assert(memory == physical(PAGE(0)));
    for (unsigned level = 3; level > 0; level--)
        ((uint64_t *)physical(PAGE(3 - level)))[STACK / level_bytes(level) % 512] =
            entry_for_table(PAGE(4 - level), false);
    for (uint64_t page = 0; page <= STACK_PAGES; page++) {
        mprotect(physical(PAGE(4 + 2 * page)), PAGE_BYTES, PROT_NONE);
        if (page < STACK_PAGES)
            ((uint64_t *)physical(PAGE(3)))[page] = entry_for_page(PAGE(5 + 2 * page), MAP_READ, 0);
    }
}

static uint64_t some_word(uint64_t *seed, uint64_t code_bytes)
{
    const uint64_t kind = random_next(seed) % 16, number = random_next(seed);
    return kind < 11   ? CODE + number % code_bytes
           : kind < 15 ? STACK + number % STACK_WORDS * 8
                       : *seed >> number % 64;
}

static bool take_table(const struct abi_unwind_table *table, struct error *err)
{
    (void)err;
    const char *const bytes = (const char *)table;
    const struct abi_unwind_row *row = (const void *)&table->index[table->index[0]];
    const struct abi_unwind_row *const last =
        (const struct abi_unwind_row *)(bytes + table->bytes) - 1;
    assert(table->start == ABI_SIGNAL_RETURN - 1 ||
           (table->start == CODE && table->size == CODE_BYTES));
    assert(row->start == 0 && last->start == table->size);
    for (; row < last; row++)
        assert(row[0].start < row[1].start);
    assert(unwind_add_table((uintptr_t)table, table->bytes) == 0);
    return true;
}

/* Each rule is for a few bytes of code. */
static void take_rules(const uint8_t *data, size_t size)
{
    struct abi_unwind_rule rule = {0};
    struct rows rows = rows_begin(CODE, CODE_BYTES, 1);
    rows_add(&rows, 0, &rule);
    for (size_t i = 0; i < min(size / sizeof rule, CODE_BYTES / 4); i++)
        rows_add(&rows, (uint32_t)(4 * i), memcpy(&rule, data + i * sizeof rule, sizeof rule));
    struct abi_unwind_table *const table = rows_finish(&rows);
    take_table(table, NULL);
    free(table);
}

/* As shortcut_nmi.S calls it. */
static __attribute__((naked)) uint64_t quickly(struct abi_record *record, uint64_t sp, uint64_t fp,
                                               struct unwind_cache *cache, uint64_t spare,
                                               uint64_t ip)
{
    __asm__("push %rbp; push %rbx; mov %rdx, %rbp; mov %r8, %rbx; mov %r9, %rax;"
            "call unwind_quickly;"
            "pop %rbx; pop %rbp; ret");
}

static void walk(const struct unwind_start *from, bool comparable)
{
    static uint64_t callers[ABI_MOST_CALLERS], words[2 + ABI_MOST_CALLERS + 1];
    struct abi_record *const record = (struct abi_record *)words;
    const uint64_t count = unwind(from, callers, ABI_MOST_CALLERS, unwind_cache(0));
    const uint64_t quick_count =
        quickly(record, from->sp, from->fp, unwind_cache(0), from->spare, from->ip);
    assert(count <= ABI_MOST_CALLERS && quick_count <= ABI_MOST_CALLERS);
    assert(words[COUNT(words) - 1] == 0);
    if (comparable && (!count || callers[count - 1]))
        assert(quick_count == count && !memcmp(record->rest, callers, count * sizeof *callers));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool mapped;
    if (!SWAP(mapped, true))
        map_stack();

    Elf64_Ehdr header = {0};
    memcpy(&header, data, min(size, sizeof header));
    const bool is_elf = !memcmp(header.e_ident, ELFMAG, SELFMAG);
    unwind_prepare();
    if (is_elf) {
        tables_make(
            &(struct tables_request){
                {(uintptr_t)data, size}, CODE, CODE, CODE + CODE_BYTES, true, take_table},
            NULL);
    } else {
        take_rules(data, size);
    }

    uint64_t seed = size;
    const uint64_t code_bytes = min(size + 1, CODE_BYTES) / 4 + 1;
    for (uint64_t i = 0; i < STACK_WORDS; i++)
        *stack_word(i) = some_word(&seed, code_bytes);
    for (int i = 0; i < WALKS; i++)
        walk(&(struct unwind_start){CODE + random_next(&seed) % code_bytes,
                                    STACK + random_next(&seed) % STACK_WORDS * 8,
                                    some_word(&seed, code_bytes), some_word(&seed, code_bytes), 0},
             is_elf && header.e_machine == EM_X86_64);
    unwind_drop_tables();
    return 0;
}

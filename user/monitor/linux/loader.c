/* System V ABI: "Program Loading", and the processor supplements' "Process Initialization". */
#include "user/monitor/linux/loader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "lib/base/executable.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/tree/contents.h"
#include "user/monitor/tree/path.h"

#define DEFAULT_STACK_BYTES (UINT64_C(8) << 20)
#define MOST_STACK_BYTES    (UINT64_C(64) << 30)
#define PIE_BASE            UINT64_C(0x555500000000)
#define LOWEST_ADDRESS      (UINT64_C(64) << 10)
#define HIGHEST_ADDRESS     UINT64_C(0x700000000000) /* of a segment: mmap's area begins there */
#define TICKS_PER_S         100
#define KIB                 1024

struct image {
    struct inode *inode;
    struct executable executable;
    Elf64_Ehdr header;
    uint64_t base;
    uint64_t start, end; /* of its segments, before `base` is added */
    uint64_t code_start, code_end;
    uint64_t headers; /* libc finds its TLS and unwind tables through them */
    bool executes_stack, enters_code;
};

static uint64_t page_below(uint64_t address)
{
    return address - address % PAGE_BYTES;
}

static uint64_t page_above(uint64_t address)
{
    return page_below(address + PAGE_BYTES - 1);
}

static bool segment_at(const struct image *image, size_t index, Elf64_Phdr *segment)
{
    const struct abi_node *file = &image->inode->node;
    return executable_segment((const void *)file->address, file->size, index, segment);
}

static bool survey_segment(struct image *image, const Elf64_Phdr *segment, struct error *err)
{
    const uint64_t start = segment->p_vaddr, end = start + segment->p_memsz;
    if (start >= HIGHEST_ADDRESS || segment->p_memsz >= HIGHEST_ADDRESS ||
        segment->p_filesz > segment->p_memsz)
        return fail(err, "a segment at 0x%" PRIx64 " lies outside a task's memory", start);
    if (segment->p_filesz && (start - segment->p_offset) % PAGE_BYTES)
        return fail(err, "the segment at 0x%" PRIx64 " is not aligned as its place in the file is",
                    start);
    image->start = MIN(image->start, page_below(start));
    image->end = MAX(image->end, page_above(end));
    if (image->header.e_phoff - segment->p_offset < segment->p_filesz)
        image->headers = start + image->header.e_phoff - segment->p_offset;
    if (segment->p_flags & PF_X) {
        image->code_start = MIN(image->code_start, start);
        image->code_end = MAX(image->code_end, end);
        image->enters_code |= image->header.e_entry - start < segment->p_memsz;
    }
    return true;
}

static bool survey(struct image *image, struct inode *inode, const char *arch, struct error *err)
{
    *image = (struct image){.inode = inode, .start = UINT64_MAX, .code_start = UINT64_MAX};
    const void *bytes = (const void *)inode->node.address;
    if (!executable_inspect(bytes, inode->node.size, arch, &image->executable, err))
        return false;
    memcpy(&image->header, bytes, sizeof image->header);
    Elf64_Phdr segment;
    for (size_t i = 0; segment_at(image, i, &segment); i++) {
        image->executes_stack |= segment.p_type == PT_GNU_STACK && segment.p_flags & PF_X;
        if (segment.p_type == PT_LOAD && segment.p_memsz && !survey_segment(image, &segment, err))
            return false;
    }
    return image->enters_code || fail(err, "its entry point is not in its code");
}

/* With no `node`, the memory is zeroed. */
static bool map(uint64_t start, uint64_t end, uint64_t rights, struct abi_node *node,
                uint64_t offset, struct error *err)
{
    const uint64_t flags = MAP_PRIVATE | MAP_FIXED | (node ? 0 : MAP_ANONYMOUS);
    return end <= start ||
           KERNEL(ABI_MAP, start, end - start, rights, flags, (uintptr_t)node, offset) >= 0 ||
           fail(err,
                "out of memory: a segment needs %" PRIu64 " KiB, more than is free (--memory "
                "sizes a virtual machine)",
                (end - start) / KIB);
}

static bool load_segment(const struct image *image, const Elf64_Phdr *segment, struct error *err)
{
    static const char zeros[PAGE_BYTES];
    const uint64_t rights = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                            (segment->p_flags & PF_X ? PROT_EXEC : 0);
    const uint64_t start = image->base + segment->p_vaddr, filled = start + segment->p_filesz;
    const uint64_t file_end = segment->p_filesz ? page_above(filled) : page_below(start);
    if (!map(page_below(start), file_end, rights, &image->inode->node,
             page_below(segment->p_offset), err))
        return false;
    if (segment->p_filesz && segment->p_memsz > segment->p_filesz)
        call_write(filled, zeros, file_end - filled);
    return map(file_end, page_above(start + segment->p_memsz), rights, NULL, 0, err);
}

static bool load(const struct image *image, struct error *err)
{
    Elf64_Phdr segment;
    image->inode->mapped = true;
    for (size_t i = 0; segment_at(image, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_memsz && !load_segment(image, &segment, err))
            return false;
    return true;
}

static bool load_at(struct image *image, uint64_t base, struct error *err)
{
    image->base = base;
    if (base + image->start < LOWEST_ADDRESS || base + image->end > HIGHEST_ADDRESS)
        return fail(err, "a segment at 0x%" PRIx64 " lies outside a task's memory",
                    base + image->start);
    return load(image, err);
}

static bool load_anywhere(struct image *image, struct error *err)
{
    const int64_t place =
        KERNEL(ABI_MAP, 0, image->end - image->start, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS);
    image->base = (uint64_t)place - image->start;
    return place >= 0 ? load(image, err) : fail(err, "its segments lie too far apart");
}

static bool load_interpreter(struct image *image, const struct executable *program,
                             struct error *err)
{
    const char *path = program->interpreter;
    struct inode *inode;
    int status = path_find(*path == '/' ? NULL : process_directory(), path, PATH_FOLLOW, &inode);
    if (status == 0)
        status = is_regular(inode) ? contents_load(inode) : -EACCES;
    if (status < 0)
        return fail(err,
                    "its dynamic loader %s: %s; --root DIR adds another system's files, and a "
                    "program linked with -static needs none",
                    path, strerror(-status));
    return (survey(image, inode, program->arch, err) &&
            (image->header.e_type == ET_DYN ? load_anywhere(image, err)
                                            : load_at(image, 0, err))) ||
           fail_within(err, "its dynamic loader %s", path);
}

struct words {
    uint64_t *words;
    size_t count;
};

static void push(struct words *stack, uint64_t word)
{
    APPEND(stack->words, stack->count) = word;
}

/* The pointers to strings that will lie at `address`, then NULL. */
static void push_strings(struct words *stack, struct abi_bytes strings, uint64_t address)
{
    const uint64_t first = strings.address;
    for (const char *text; (text = file_take_text(&strings));)
        push(stack, address + ((uintptr_t)text - first));
    push(stack, 0);
}

/* A static program gets no more than it needs, since each pair adds to its counts. */
static void push_auxiliary(struct words *stack, const struct abi_spawn *spawn,
                           const struct image *program, const struct image *interpreter,
                           uint64_t random, uint64_t arguments)
{
    const uint64_t always[][2] = {
        {AT_PHDR, program->headers ? program->base + program->headers : 0},
        {AT_PHENT, sizeof(Elf64_Phdr)},
        {AT_PHNUM, program->header.e_phnum},
        {AT_ENTRY, program->base + program->header.e_entry},
        {AT_PAGESZ, PAGE_BYTES},
        {AT_HWCAP, spawn->hwcap[0]},
        {AT_HWCAP2, spawn->hwcap[1]},
        {AT_RANDOM, random},
        {AT_EXECFN, arguments},
        {AT_SECURE, 0},
    };
    const uint64_t dynamic[][2] = {
        {AT_BASE, interpreter->base}, {AT_CLKTCK, TICKS_PER_S}, {AT_UID, tree.user},
        {AT_EUID, tree.user},         {AT_GID, tree.groups[0]}, {AT_EGID, tree.groups[0]},
    };
    for (size_t i = 0; i < 2 * COUNT(always); i++)
        push(stack, always[i / 2][i % 2]);
    for (size_t i = 0; interpreter->inode && i < 2 * COUNT(dynamic); i++)
        push(stack, dynamic[i / 2][i % 2]);
    push(stack, AT_NULL);
    push(stack, 0);
}

/* Returns the stack pointer, or 0. */
static uint64_t build_stack(const struct abi_spawn *spawn, const struct image *program,
                            const struct image *interpreter, struct error *err)
{
    /* The same in every run, so that counts repeat. They are no secret. */
    static const uint64_t random_bytes[2] = {0x9e3779b97f4a7c15, 0xd1b54a32d192ed03};
    /* At worst every byte is a string, and needs a pointer. */
    const uint64_t most = spawn->stack_bytes / 16;
    if (spawn->arguments.size + spawn->environment.size > most)
        return fail(err, "the arguments are over the limit of %" PRIu64 " KiB", most / KIB);
    if (program->executes_stack && !map(ABI_STACK_TOP - spawn->stack_bytes, ABI_STACK_TOP,
                                        PROT_READ | PROT_WRITE | PROT_EXEC, NULL, 0, err))
        return 0;

    const uint64_t environment = ABI_STACK_TOP - sizeof(uint64_t) - spawn->environment.size;
    const uint64_t arguments = environment - spawn->arguments.size;
    const uint64_t random = arguments - arguments % 16 - sizeof random_bytes;
    struct words stack = {0};
    push(&stack, 0);
    push_strings(&stack, spawn->arguments, arguments);
    stack.words[0] = stack.count - 2;
    push_strings(&stack, spawn->environment, environment);
    const uint64_t before = stack.count * sizeof *stack.words;
    push_auxiliary(&stack, spawn, program, interpreter, random, arguments);

    const uint64_t size = stack.count * sizeof *stack.words,
                   sp = random - roundup(size, UINT64_C(16));
    process.auxiliary = (struct abi_bytes){sp + before, size - before};
    call_write(environment, (const void *)spawn->environment.address, spawn->environment.size);
    call_write(arguments, (const void *)spawn->arguments.address, spawn->arguments.size);
    call_write(random, random_bytes, sizeof random_bytes);
    call_write(sp, stack.words, size);
    free(stack.words);
    return sp;
}

static bool make_task(struct abi_spawn *spawn, struct error *err)
{
    if (spawn->stack_bytes > MOST_STACK_BYTES)
        return fail(err, "the stack is over 64 GiB");
    spawn->stack_bytes = roundup(spawn->stack_bytes ?: DEFAULT_STACK_BYTES, PAGE_BYTES);
    return KERNEL(ABI_SPAWN, (uintptr_t)spawn) == 0 ||
           fail(err,
                "out of memory: the stack needs %" PRIu64
                " KiB, more than is free (--memory sizes a virtual machine)",
                spawn->stack_bytes >> 10);
}

static bool start_thread(uint64_t ip, uint64_t sp, struct error *err)
{
    if (ip >= ABI_STACK_TOP)
        return fail(err, "the task cannot start at 0x%" PRIx64, ip);
    return KERNEL(ABI_START, ip, sp, process.heap_start) == 0 ||
           fail(err, "out of memory (--memory sizes a virtual machine)");
}

bool loader_start(struct abi_spawn *spawn, struct error *err)
{
    struct image program, interpreter = {0};
    if (!survey(&program, process.program, NULL, err) || !make_task(spawn, err) ||
        !load_at(&program, program.header.e_type == ET_DYN ? PIE_BASE : 0, err) ||
        (program.executable.interpreter &&
         !load_interpreter(&interpreter, &program.executable, err)))
        return false;
    spawn->base = program.base;
    spawn->code_start = program.base + program.code_start;
    spawn->code_end = program.base + program.code_end;
    process.heap_start = program.base + program.end;
    process.interpreter = interpreter.inode;

    const struct image *first = interpreter.inode ? &interpreter : &program;
    const uint64_t sp = build_stack(spawn, &program, &interpreter, err);
    return sp && start_thread(first->base + first->header.e_entry, sp, err);
}

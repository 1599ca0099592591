/* The one executable that the kernel loads is its own monitor, so it checks nothing. */
#include "kernel/monitor.h"

#include <linux/auxvec.h>
#include <linux/elf.h>
#include <linux/mman.h>

#include "boot/boot.h"
#include "kernel/facts.h"
#include "kernel/task.h"
#include "kernel/turns.h"

#define MONITOR_STACK_BYTES MIB

extern const char monitor_elf[];

/* Code and constants stay where they are in the image. */
static bool load_segment(const Elf64_Phdr *segment)
{
    const uint64_t source = (uint64_t)monitor_elf + segment->p_offset;
    const uint64_t frame = align_down(boot.image.start + (source - IMAGE_BASE), PAGE_BYTES);
    struct abi_mapping mapping = {
        .start = align_down(segment->p_vaddr, PAGE_BYTES),
        .end = align_up(segment->p_vaddr + segment->p_memsz, PAGE_BYTES),
        .protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                      (segment->p_flags & PF_X ? PROT_EXEC : 0),
    };
    monitor.heap_start = monitor.heap_end = mapping.end;
    if (segment->p_flags & PF_W)
        return mapping_add(&monitor.space, &mapping) &&
               space_copy(&monitor.space, segment->p_vaddr, NULL, source, segment->p_filesz);
    if (segment->p_flags & PF_X)
        arch_code_written(physical(frame), mapping.end - mapping.start);
    mapping.flags = ABI_MAPPING_LENT;
    return mapping_add_frames(&monitor.space, &mapping, frame, 0);
}

/* The System V ABI's "Process Initialization". Returns the stack pointer. */
static uint64_t build_stack(const Elf64_Ehdr *header, uint64_t base)
{
    static const char name[16] = "monitor";
    const uint64_t at_name = ABI_STACK_TOP - sizeof name;
    const uint64_t pairs[][2] = {
        {1, at_name}, /* one argument */
        {0, 0},       /* their end, and that of the environment */
        {AT_PHDR, base + header->e_phoff},
        {AT_PHENT, sizeof(Elf64_Phdr)},
        {AT_PHNUM, header->e_phnum},
        {AT_PAGESZ, PAGE_BYTES},
        {AT_HWCAP, arch_hwcap(1)},
        {AT_HWCAP2, arch_hwcap(2)},
        {AT_RANDOM, at_name},
        {AT_NULL, 0},
    };
    space_copy(&monitor.space, at_name, NULL, (uint64_t)name, sizeof name);
    space_copy(&monitor.space, at_name - sizeof pairs, NULL, (uint64_t)pairs, sizeof pairs);
    return at_name - sizeof pairs;
}

noreturn void monitor_start(void)
{
    static struct thread thread;
    const Elf64_Ehdr *const header = (const Elf64_Ehdr *)monitor_elf;
    const Elf64_Phdr *const segments = (const Elf64_Phdr *)(monitor_elf + header->e_phoff);
    thread.task = &monitor;
    thread.id = ABI_PROCESS_ID;
    monitor.spawn.stack_bytes = MONITOR_STACK_BYTES;
    bool loaded = task_create(&monitor);
    for (size_t i = 0; loaded && i < header->e_phnum; i++)
        loaded = segments[i].p_type != PT_LOAD || load_segment(&segments[i]);
    if (!loaded)
        panic("too little memory to start the monitor");
    arch_context_init(&thread.context, header->e_entry,
                      build_stack(header, monitor.space.mappings[0].start), false);
    machine_show_monitor();

    this_cpu()->current = &thread;
    arch_space_load(monitor.space.root);
    arch_context_load(&thread.context);
    for (;;) {
        thread.in_kernel = false;
        arch_enter(&thread.context); /* nothing but a call takes it out */
        thread.in_kernel = true;
        interrupts_on();
        hook_call(&thread);
        interrupts_off();
    }
}

/* /proc/self, in the formats of Linux's proc(5). */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "lib/base/alloc.h"
#include "user/monitor/linux/clocks.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/made_up.h"
#include "user/monitor/linux/opened.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/threads.h"

#define KIB          1024
#define MAPS_COLUMNS 72 /* before a mapping's name */

#define FOR_EACH_MAPPING(mapping)                                                                  \
    for (struct abi_mapping mapping = {0};                                                         \
         KERNEL(ABI_MAPPING, (mapping).end, (uintptr_t) & (mapping)) >= 0;)

static void maps(FILE *out, uint32_t number)
{
    (void)number;
    FOR_EACH_MAPPING(mapping)
    {
        const struct inode *inode = (const struct inode *)mapping.node;
        const uint64_t device = inode ? inode->status.device : 0;
        const int length = fprintf(
            out, "%08" PRIx64 "-%08" PRIx64 " %c%c%c%c %08" PRIx64 " %02x:%02x %" PRIu64 " ",
            mapping.start, mapping.end, mapping.protection & PROT_READ ? 'r' : '-',
            mapping.protection & PROT_WRITE ? 'w' : '-', mapping.protection & PROT_EXEC ? 'x' : '-',
            mapping.flags & ABI_MAPPING_SHARED ? 's' : 'p', inode ? mapping.offset : 0,
            major(device), minor(device), inode ? inode->status.inode : 0);
        const bool heap = mapping.start <= process.heap_start && process.heap_start < mapping.end;
        char *name = inode ? opened_path(inode)
                           : xstrdup(mapping.end == ABI_STACK_TOP ? "[stack]"
                                     : heap                       ? "[heap]"
                                                                  : "");
        fprintf(out, "%*s%s\n", *name && length <= MAPS_COLUMNS ? MAPS_COLUMNS + 1 - length : 0, "",
                name);
        free(name);
    }
}

struct totals {
    uint64_t mapped, usable; /* bytes; pages are there as soon as they may be used */
    uint32_t threads;
    struct abi_thread thread;
};

static struct totals totals_for(uint32_t id)
{
    struct totals totals = {0};
    FOR_EACH_MAPPING(mapping)
    {
        totals.mapped += mapping.end - mapping.start;
        totals.usable += mapping.protection ? mapping.end - mapping.start : 0;
    }
    for (struct abi_thread thread = {0}; thread_next(&thread); totals.threads++)
        if (thread.id == id || !totals.threads)
            totals.thread = thread;
    return totals;
}

/* Here and below, `id` is a thread's, or 0 for the process. */
static void name(FILE *out, uint32_t id)
{
    fprintf(out, "%.15s\n", totals_for(id).thread.name);
}

static void status(FILE *out, uint32_t id)
{
    const struct totals totals = totals_for(id);
    const uint32_t user = tree.user, group = tree.groups[0];
    fprintf(out,
            "Name:\t%.15s\nUmask:\t%04o\nState:\tR (running)\nTgid:\t%u\nPid:\t%u\nPPid:\t0\n"
            "TracerPid:\t0\nUid:\t%u\t%u\t%u\t%u\nGid:\t%u\t%u\t%u\t%u\nVmSize:\t%8" PRIu64
            " kB\nVmRSS:\t%8" PRIu64 " kB\nThreads:\t%u\n",
            totals.thread.name, tree.umask, ABI_PROCESS_ID, totals.thread.id, user, user, user,
            user, group, group, group, group, totals.mapped / KIB, totals.usable / KIB,
            totals.threads);
}

static void statistics(FILE *out, uint32_t id)
{
    const struct totals totals = totals_for(id);
    const struct abi_usage *usage = id ? &totals.thread.usage : &process.run->usage;
    fprintf(out,
            "%u (%.15s) R 0 1 1 0 -1 0 %" PRIu64 " 0 0 0 %" PRIu64 " 0 0 0 20 0 %u 0 0 %" PRIu64
            " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
            " 0 0 0 0 0 0 0 0 0 17 %u 0 0 0 0 0 0 0 %" PRIu64 " 0 0 0 0 0\n",
            totals.thread.id, totals.thread.name, usage->page_faults, usage->cpu_ns / NS_PER_TICK,
            totals.threads, totals.mapped, totals.usable / PAGE_BYTES, UINT64_MAX,
            process.spawn.code_start, process.spawn.code_end, process.auxiliary.address,
            totals.thread.cpu, process.heap_start);
}

static void pages(FILE *out, uint32_t id)
{
    const struct totals totals = totals_for(id);
    fprintf(out, "%" PRIu64 " %" PRIu64 " 0 0 0 0 0\n", totals.mapped / PAGE_BYTES,
            totals.usable / PAGE_BYTES);
}

static void arguments(FILE *out, uint32_t id)
{
    (void)id;
    fwrite((const void *)process.spawn.arguments.address, 1, process.spawn.arguments.size, out);
}

static void environment(FILE *out, uint32_t id)
{
    (void)id;
    fwrite((const void *)process.spawn.environment.address, 1, process.spawn.environment.size, out);
}

static void auxiliary(FILE *out, uint32_t id)
{
    (void)id;
    uint64_t word;
    for (uint64_t at = 0; at < process.auxiliary.size; at += sizeof word)
        if (call_read(process.auxiliary.address + at, &word, sizeof word) == 0)
            fwrite(&word, sizeof word, 1, out);
}

static const struct made_up_file files[] = {
    {"maps", maps, NULL},
    {"comm", name, NULL},
    {"status", status, NULL},
    {"stat", statistics, NULL},
    {"statm", pages, NULL},
    {"cmdline", arguments, NULL},
    {"environ", environment, NULL},
    {"auxv", auxiliary, NULL},
    {"mounts", NULL, "tmpfs / tmpfs rw 0 0\n"},
    {"mountinfo", NULL, "1 1 0:1 / / rw - tmpfs tmpfs rw\n"},
    {0},
};

static void refresh_threads(struct inode *directory)
{
    struct abi_thread thread = {0};
    for (size_t i = 0; i < directory->entry_count; i++) {
        const struct tree_entry *entry = directory->entries[i];
        if (entry->inode && !thread_get(entry->inode->number, &thread))
            tree_set(directory, entry->name, NULL);
    }
    for (thread.id = 0; thread_next(&thread);) {
        char id[16];
        snprintf(id, sizeof id, "%u", thread.id);
        struct inode *own = made_up_directory(directory, id, NULL);
        own->number = thread.id;
        if (made_up_is_empty(own))
            made_up_add(own, files, thread.id);
    }
}

static void link_to(struct inode *directory, const char *entry, struct inode *inode)
{
    char *path = opened_path(inode);
    made_up_link(directory, entry, path, inode);
    free(path);
}

/* A pipe or the like has no inode, so its link leads to one that only says which it is. */
static void link_to_other(struct inode *directory, const char *entry, uint32_t fd)
{
    const struct inode *link = tree_known(directory, entry);
    struct inode *other = link && link->jump->stands_in ? link->jump : tree_new(0);
    other->status = opened_stand_in(descriptor_get(fd));
    other->stands_in = true;
    other->number = fd;
    const uint32_t mode = other->status.mode;
    char text[48];
    snprintf(text, sizeof text, "%s:[%" PRIu64 "]",
             S_ISFIFO(mode)   ? "pipe"
             : S_ISSOCK(mode) ? "socket"
                              : "anon_inode",
             other->status.inode);
    made_up_link(directory, entry, text, other);
}

static void refresh_descriptors(struct inode *directory)
{
    for (uint32_t fd = 0; fd < ABI_DESCRIPTORS; fd++) {
        struct description *description = descriptor_get(fd);
        if (!description && fd >= directory->number)
            continue;
        char entry[16];
        snprintf(entry, sizeof entry, "%u", fd);
        const struct inode *old = tree_known(directory, entry);
        if (old && !is_link(old))
            continue; /* --file has brought it, from a shell's <(...) */
        if (opened_of(description))
            link_to(directory, entry, opened_of(description)->inode);
        else if (description)
            link_to_other(directory, entry, fd);
        else if (old)
            tree_set(directory, entry, NULL);
        if (fd >= directory->number)
            directory->number = fd + 1;
    }
}

void made_up_process(struct inode *directory)
{
    if (made_up_is_empty(directory)) {
        made_up_add(directory, files, 0);
        made_up_directory(directory, "fd", refresh_descriptors);
        made_up_directory(directory, "task", refresh_threads);
        tree_add_link(directory, "root", "/");
        if (process.owner.file)
            tree_add_link(directory, "exe", process.owner.file);
    }
    if (process.directory)
        link_to(directory, "cwd", process.directory);
    else
        made_up_link(directory, "cwd", process_first_path(), NULL);
}

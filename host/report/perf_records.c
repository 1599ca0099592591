#include "host/report/perf_records.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/os/directories.h"
#include "host/report/details.h"
#include "host/symbols/elf_file.h"
#include "lib/log/log.h"

#define FIRST_THREAD 1000
#define PAGE_BYTES   4096
#define MOST_CALLS   7000 /* a record's size has 16 bits */
#define NO_PROCESS   UINT32_MAX

/* perf reads a kernel only from a few places of its own, but a kernel module from any path. */
#define KERNEL_NAME  "baremeter.ko"
#define EMPTY_KERNEL (-(uint64_t)PAGE_BYTES) /* perf warns unless a kernel lies somewhere */

/* perf knows a thread by its ID alone, so those of all jobs are numbered afresh. */
struct thread {
    uint32_t pid, tid;
    const char *name; /* as last written */
};

struct writer {
    FILE *out;
    uint64_t bytes;
    GByteArray *record;
    GHashTable *threads, *mappings; /* by keys of text */
    uint64_t id, sample_type, ns;   /* of the profile */
    struct thread **of_stack;       /* by its index, once its mappings are written */
};

void perf_put_text(GByteArray *bytes, const char *text, size_t alignment)
{
    const size_t length = strlen(text);
    g_byte_array_append(bytes, (const uint8_t *)text, (guint)length);
    for (size_t i = length % alignment; i < alignment; i++)
        PERF_PUT(bytes, uint8_t, 0);
}

const char *perf_path_of(const struct module *module)
{
    struct elf_file *original = elf_file_open_same(module->path, module->build_id);
    g_autofree char *real = original ? realpath(module->path, NULL) : NULL;
    elf_file_free(original);
    if (real)
        return g_intern_string(real);
    if (!module->file)
        return g_intern_string(module->path && *module->path == '/' ? module->path : module->name);
    g_autofree char *folder = cache_path("named", module->build_id);
    g_autofree char *link =
        g_build_filename(folder, module->kernel ? KERNEL_NAME : module->name, NULL);
    const bool linked = g_mkdir_with_parents(folder, 0700) == 0 &&
                        (g_file_test(link, G_FILE_TEST_EXISTS) || symlink(module->file, link) == 0);
    return g_intern_string(linked ? link : module->file);
}

struct perf_event_attr perf_attribute(const struct profile *profile)
{
    struct perf_event_attr attribute = {
        .type = PERF_TYPE_RAW, /* the header names it */
        .size = PERF_ATTR_SIZE_VER5,
        .sample_period = profile->period,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
                       (profile->has_callers ? PERF_SAMPLE_CALLCHAIN : 0),
        .mmap = true,
        .mmap2 = true,
        .comm = true,
    };
    static const char *const generic[] = {
        [PERF_COUNT_HW_CPU_CYCLES] = "cycles", [PERF_COUNT_HW_INSTRUCTIONS] = "instructions"};
    for (size_t i = 0; i < G_N_ELEMENTS(generic); i++) {
        if (g_str_has_prefix(profile->event, generic[i]) &&
            strchr(":", profile->event[strlen(generic[i])])) {
            attribute.type = PERF_TYPE_HARDWARE;
            attribute.config = i;
        }
    }
    if (g_str_equal(profile->unit, "ns")) {
        attribute.type = PERF_TYPE_SOFTWARE;
        attribute.config = PERF_COUNT_SW_CPU_CLOCK;
    }
    details_perf_attr(profile, &attribute);
    return attribute;
}

/* Writes `record`, which holds all but its header, and empties it. */
static void finish(struct writer *writer, uint32_t type, uint16_t misc)
{
    const struct perf_event_header header = {type, misc,
                                             (uint16_t)(sizeof header + writer->record->len)};
    if (writer->out) {
        fwrite(&header, sizeof header, 1, writer->out);
        fwrite_unlocked(writer->record->data, writer->record->len, 1, writer->out);
    }
    writer->bytes += header.size;
    g_byte_array_set_size(writer->record, 0);
}

static void name_thread(struct writer *writer, struct thread *thread, const char *name)
{
    if (thread->name == name)
        return;
    thread->name = name;
    g_autofree char *start = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), NAME_MAX));
    PERF_PUT(writer->record, uint32_t, thread->pid, thread->tid);
    perf_put_text(writer->record, start, sizeof(uint64_t));
    finish(writer, PERF_RECORD_COMM, 0);
}

static struct thread *find_thread(struct writer *writer, const struct sample *sample, uint32_t id)
{
    g_autofree char *key = g_strdup_printf(
        "%u %" G_GUINT64_FORMAT " %u", sample->profile->job->number, sample->stack->task_id, id);
    struct thread *thread = g_hash_table_lookup(writer->threads, key);
    if (thread)
        return thread;
    const struct thread *process = id ? find_thread(writer, sample, 0) : NULL;
    thread = g_new0(struct thread, 1);
    thread->tid = FIRST_THREAD + g_hash_table_size(writer->threads);
    thread->pid = process ? process->pid : thread->tid;
    g_hash_table_insert(writer->threads, g_steal_pointer(&key), thread);
    name_thread(writer, thread, sample->stack->task);
    return thread;
}

static void write_mapping(struct writer *writer, uint32_t pid, const char *file, struct span loaded,
                          uint64_t offset)
{
    PERF_PUT(writer->record, uint32_t, pid, pid);
    PERF_PUT(writer->record, uint64_t, loaded.start, loaded.end - loaded.start, offset);
    PERF_PUT(writer->record, uint64_t, 0, 0, 0); /* device, inode and generation */
    PERF_PUT(writer->record, uint32_t, PROT_READ | PROT_EXEC, MAP_PRIVATE);
    g_autofree char *path = g_strndup(file, PATH_MAX - 1);
    perf_put_text(writer->record, path, sizeof(uint64_t));
    finish(writer, PERF_RECORD_MMAP2,
           pid == NO_PROCESS ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
}

/* To perf, a module begins with .text. */
static void map_kernel(struct writer *writer, const struct module *module, uint64_t base)
{
    GElf_Shdr text;
    if (elf_section(module_elf(module), ".text", &text))
        write_mapping(writer, NO_PROCESS, perf_path_of(module),
                      (struct span){base + text.sh_addr, base + module->text.end}, 0);
}

static void map_module(struct writer *writer, uint32_t pid, const struct module *module,
                       uint64_t base)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module_elf(module), i, &segment); i++) {
        const uint64_t start = base + segment.p_vaddr, lead = segment.p_vaddr % PAGE_BYTES;
        const uint64_t end = (start + segment.p_memsz + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            write_mapping(writer, pid, perf_path_of(module), (struct span){start - lead, end},
                          segment.p_offset - lead);
    }
}

static struct module *module_of(const struct call *call)
{
    return location_module(call->location);
}

static void map_once(struct writer *writer, uint32_t pid, struct image image)
{
    const uint32_t owner = image.module->kernel ? NO_PROCESS : pid;
    if (!image.module->file ||
        !g_hash_table_add(writer->mappings, g_strdup_printf("%u %p %" G_GUINT64_FORMAT, owner,
                                                            (void *)image.module, image.base)))
        return;
    if (image.module->kernel)
        map_kernel(writer, image.module, image.base);
    else
        map_module(writer, pid, image.module, image.base);
}

/* As late as it can, since a library may take the place of another. Branches lead anywhere. */
static void map_modules(struct writer *writer, uint32_t pid, const struct sample *sample)
{
    const GArray *images = sample->profile->images;
    for (guint i = 0; writer->sample_type & PERF_SAMPLE_BRANCH_STACK && i < images->len; i++)
        if (g_array_index(images, struct task_image, i).task_id == sample->stack->task_id)
            map_once(writer, pid, g_array_index(images, struct task_image, i).image);
    const struct module *previous = NULL;
    for (const struct call *call = sample->stack->top; call; call = call->caller) {
        if (module_of(call) == previous || call->address == UNWIND_GAP)
            continue;
        previous = module_of(call);
        map_once(writer, pid,
                 (struct image){module_of(call), call->address - call->location->address});
    }
}

/* Return addresses, each run of them after a mark that says whose they are. */
static void put_chain(GByteArray *record, const struct call *top)
{
    uint64_t chain[1 + MOST_CALLS + 1], context = 0;
    size_t count = 0;
    for (const struct call *call = top; call && count < MOST_CALLS; call = call->caller) {
        const uint64_t own = module_of(call)->kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
        if (own != context)
            chain[++count] = context = own;
        if (call->address != UNWIND_GAP)
            chain[++count] = call->address + (call != top);
    }
    chain[0] = count;
    g_byte_array_append(record, (const void *)chain, (guint)((1 + count) * sizeof *chain));
}

/* Its fields stand in the order that linux/perf_event.h gives. */
static void write_sample(const struct sample *sample, void *context)
{
    struct writer *writer = context;
    const struct stack *stack = sample->stack;
    struct thread *thread = writer->of_stack[stack->index];
    if (!thread) {
        thread = writer->of_stack[stack->index] = find_thread(writer, sample, stack->thread_id);
        map_modules(writer, thread->pid, sample);
    }
    name_thread(writer, thread, stack->task);

    static const struct sample_detail none;
    const struct sample_detail *detail = sample->detail ? sample->detail : &none;
    const uint64_t period = MAX(sample->profile->period, 1);
    writer->ns += period;
    PERF_PUT(writer->record, uint64_t, writer->id, stack->top->address,
             (uint64_t)thread->tid << 32 | thread->pid, writer->ns);
    if (writer->sample_type & PERF_SAMPLE_ADDR)
        PERF_PUT(writer->record, uint64_t, detail->address);
    PERF_PUT(writer->record, uint64_t, stack->cpu, period);
    if (writer->sample_type & PERF_SAMPLE_CALLCHAIN)
        put_chain(writer->record, stack->top);
    if (writer->sample_type & PERF_SAMPLE_BRANCH_STACK) {
        PERF_PUT(writer->record, uint64_t, detail->branch_count);
        g_byte_array_append(writer->record, (const void *)detail->branches,
                            (guint)(detail->branch_count * sizeof *detail->branches));
    }
    if (writer->sample_type & PERF_SAMPLE_WEIGHT)
        PERF_PUT(writer->record, uint64_t, detail->latency);
    if (writer->sample_type & PERF_SAMPLE_DATA_SRC)
        PERF_PUT(writer->record, uint64_t, detail->source);
    finish(writer, PERF_RECORD_SAMPLE,
           module_of(stack->top)->kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
}

bool perf_write_records(const GPtrArray *profiles, FILE *out, uint64_t *bytes, struct error *err)
{
    g_autoptr(GByteArray) record = g_byte_array_new();
    g_autoptr(GHashTable) threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) mappings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct writer writer = {.out = out, .record = record, .threads = threads, .mappings = mappings};
    write_mapping(&writer, NO_PROCESS, "[kernel.kallsyms]_text",
                  (struct span){EMPTY_KERNEL, EMPTY_KERNEL + 1}, EMPTY_KERNEL);
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        g_autofree struct thread **of_stack = g_new0(struct thread *, profile->stacks->len);
        writer.of_stack = of_stack;
        writer.id = i + 1;
        writer.sample_type = perf_attribute(profile).sample_type;
        if (!profile_replay(profile, write_sample, &writer, err))
            return false;
        if (log_get_count(profile->facts, "lost")) {
            PERF_PUT(record, uint64_t, log_get_count(profile->facts, "lost"));
            finish(&writer, PERF_RECORD_LOST_SAMPLES, 0);
        }
    }
    *bytes = writer.bytes;
    return true;
}

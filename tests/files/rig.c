#include "tests/files/rig.h"

#include <assert.h>
#include <elf.h>
#include <errno.h>
#include <sys/mman.h>

#include "host/plan/surroundings.h"
#include "lib/base/alloc.h"
#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/linux/signals.h"
#include "user/monitor/linux/timers.h"
#include "user/monitor/tree/source.h"

#define MAP_AREA  UINT64_C(0x700000000000)
#define TEXT_ROOM UINT64_C(0x1400)

char rig_memory[0x8000];
struct rig_task rig_task;
struct monitor monitor = {.arch = "x86_64", .machine = {.cpu_count = 2, .memory_bytes = 1 << 30}};

static struct plan plan;
static struct file_server *server;
static GPtrArray *replies;
static bool started;

const char *machine_fact(const char *key)
{
    return key;
}

void signals_deliver(void)
{
}

void signals_reset(void)
{
}

void timers_reset(void)
{
}

static char *reach(uint64_t address, uint64_t size, void *memory, uint64_t start, uint64_t bytes)
{
    return address - start <= bytes && size <= bytes - (address - start)
               ? (char *)memory + (address - start)
               : NULL;
}

static int64_t copy(bool to_task, uint64_t address, void *bytes, uint64_t size)
{
    char *place = reach(address, size, rig_memory, RIG_ADDRESS, sizeof rig_memory)
                      ?: reach(address, size, rig_task.stack, ABI_STACK_TOP - sizeof rig_task.stack,
                               sizeof rig_task.stack);
    if (place && size)
        memmove(to_task ? place : bytes, to_task ? bytes : place, size);
    return place || !size ? 0 : -EFAULT;
}

static int64_t map(const uint64_t *arg)
{
    const uint64_t start = arg[3] & MAP_FIXED ? arg[0] : MAP_AREA;
    assert(arg[1] && (start | arg[1] | arg[5]) % PAGE_BYTES == 0 && start + arg[1] > start);
    if (rig_task.mapping_count == COUNT(rig_task.mappings))
        return -ENOMEM;
    rig_task.mappings[rig_task.mapping_count++] = (struct abi_mapping){
        start, start + arg[1], (struct abi_node *)arg[4], arg[5], (uint32_t)arg[2], 0};
    return (int64_t)start;
}

static int64_t find_mapping(uint64_t address, struct abi_mapping *mapping)
{
    for (size_t i = 0; i < rig_task.mapping_count; i++) {
        *mapping = rig_task.mappings[i];
        if (mapping->end > address)
            return 0;
    }
    return -ENOENT;
}

int64_t kernel_call(enum abi_call number, const uint64_t *arg)
{
    switch (number) {
    case ABI_READ:
    case ABI_WRITE:
        return copy(number == ABI_WRITE, arg[0], (void *)arg[1], arg[2]);
    case ABI_SPAWN:
        rig_task = (struct rig_task){0};
        return 0;
    case ABI_MAP:
        return map(arg);
    case ABI_MAPPING:
        return find_mapping(arg[0], (struct abi_mapping *)arg[1]);
    case ABI_START:
        rig_task.ip = arg[0], rig_task.sp = arg[1], rig_task.heap = arg[2];
        return 0;
    case ABI_THREAD_GET:
        *(struct abi_thread *)arg[1] = (struct abi_thread){.id = ABI_PROCESS_ID, .name = "rig"};
        return arg[0] <= ABI_PROCESS_ID ? 0 : -ESRCH;
    default:
        return 0;
    }
}

static struct abi_bytes bytes_of(GBytes *bytes)
{
    g_ptr_array_add(replies, bytes);
    return (struct abi_bytes){(uintptr_t)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

static struct file_answer ask(const char *request, size_t size)
{
    const struct file_reply reply = file_server_answer(server, plan.options, request, size);
    g_free(reply.identity);
    return (struct file_answer){reply.error, bytes_of(reply.bytes)};
}

struct file_server *rig_serve(const char *line, const struct job **job)
{
    static const struct source source = {.ask = ask};
    plan = (struct plan){
        .options = job_parse_line(line, &(struct error){""}),
        .by_path = g_hash_table_new(g_str_hash, g_str_equal),
        .named = g_string_new(NULL),
        .has_programs = true,
    };
    assert(plan.options);
    replies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    server = file_server_new(&plan);
    source_use(&source);
    process.owner.surroundings = bytes_of(surroundings_of(&plan, REACH_STATIC));
    if (job)
        *job = plan.options;
    return server;
}

bool rig_start(struct abi_bytes executable, struct error *err)
{
    static const struct {
        Elf64_Ehdr header;
        Elf64_Phdr segment;
    } least = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
         .e_type = ET_EXEC,
         .e_machine = EM_X86_64,
         .e_entry = 0x400010,
         .e_phoff = sizeof least.header,
         .e_phentsize = sizeof least.segment,
         .e_phnum = 1},
        {PT_LOAD, PF_R | PF_X, 0, 0x400000, 0, sizeof least, 0x1800, PAGE_BYTES},
    };
    static const char arguments[] = "program\0two words", environment[] = "A=1";
    static const struct abi_run run = {.call.thread = ABI_PROCESS_ID};
    struct abi_spawn spawn = {
        .executable =
            executable.address ? executable : (struct abi_bytes){(uintptr_t)&least, sizeof least},
        .arguments = {(uintptr_t)arguments, sizeof arguments},
        .environment = {(uintptr_t)environment, sizeof environment},
        .input = {(uintptr_t) "typed", 5},
    };
    started = process_start(&spawn, err);
    process.run = &run;
    return started;
}

void rig_end(void)
{
    if (started)
        process_end();
    started = false;
    source_close();
    source_use(NULL);
    process.owner = (struct process_owner){0};
    if (!server)
        return;
    g_clear_pointer(&server, file_server_free);
    g_ptr_array_unref(replies);
    g_hash_table_unref(plan.by_path);
    g_string_free(plan.named, true);
    job_free((struct job *)plan.options);
}

int64_t rig_call(uint64_t number, const uint64_t *arg)
{
    return call_as(&(struct call){.thread = ABI_PROCESS_ID}, number, arg);
}

uint64_t rig_text(const char *text)
{
    static uint64_t turn;
    const uint64_t offset = sizeof rig_memory - TEXT_ROOM * (1 + turn++ % 4);
    g_strlcpy(rig_memory + offset, text, TEXT_ROOM);
    return RIG_ADDRESS + offset;
}

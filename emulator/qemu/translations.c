/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps the translated code of the firmware and the boot image in a file, since translating it anew
 * would be most of a short run. The file is a copy of the start of QEMU's code buffer. That has a
 * fixed address, as this program has, so no code needs relocating.
 */
#include "vcpu.h"

#include <sys/file.h>

#include "exec/translation-block.h"
#include "host/cpuinfo.h"
#include "hw/boards.h"
#include "qemu/cacheflush.h"
#include "qemu/units.h"
#include "tcg/tcg.h"
#include "translations.h"

#include "tcg/tcg-internal.h"

#define AREA_BYTES   (32 * MiB)
#define MARGIN_BYTES (256 * KiB) /* more than any one block needs */
#define RECORD_ALIGN 64
#define BUCKET_BITS  15
#define IMAGE_START  MiB /* where Multiboot puts it */

#ifdef HOST_CPUINFO_H
#define HOST_FEATURES cpuinfo
#else
#define HOST_FEATURES 0
#endif

/* All that a translation depends on, beside the guest's code and the store's seal. */
struct block_key {
    uint64_t pc, cs_base;
    uint32_t flags, cflags;
    uint32_t vendor;
    uint32_t unused;
};

/* The block and its code follow, and then the guest's code. */
struct record {
    struct record *next; /* in its bucket; the checksum covers all from `key` on */
    uint64_t checksum;
    struct block_key key;
    uint32_t bytes;       /* of the whole record */
    uint16_t block_at;    /* from the record's start */
    uint16_t guest_bytes; /* they end the record */
};

extern const char __executable_start[], etext[]; /* NOLINT(bugprone-reserved-identifier) */

static struct {
    int fd;
    bool may_add;
    uint64_t seal;
    uint64_t image_end;
    char *start, *end;
    struct record *open; /* is being translated */
    void *resume;        /* where other code goes, meanwhile */
    struct record *buckets[1 << BUCKET_BITS];
} store = {.fd = -1};

static uint64_t mix(uint64_t sum, uint64_t word)
{
    return rol64(sum ^ word, 29) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Four sums side by side, since one alone would take longer than reading the file. */
static uint64_t digest(uint64_t seed, const void *bytes, size_t size)
{
    const uint64_t *word = bytes, *const end = word + size / sizeof *word;
    uint64_t sums[4] = {seed};

    for (; end - word >= 4; word += 4) {
        for (int n = 0; n < 4; n++)
            sums[n] = mix(sums[n], word[n]);
    }
    while (word < end)
        sums[0] = mix(sums[0], *word++);
    return mix(mix(mix(mix(0, sums[0]), sums[1]), sums[2]), sums[3]);
}

static uint64_t checksum_of(const struct record *record)
{
    return digest(store.seal + (uintptr_t)record, &record->key,
                  record->bytes - offsetof(struct record, key));
}

static struct record **bucket_of(const struct block_key *key)
{
    return &store.buckets[digest(0, key, sizeof *key) >> (64 - BUCKET_BITS)];
}

/* A file of another build, host, guest CPU or image has no valid record, and so starts afresh. */
static bool make_seal(const CPUX86State *env)
{
    struct stat program, image;

    if (!current_machine->kernel_filename || stat(current_machine->kernel_filename, &image) ||
        stat("/proc/self/exe", &program))
        return false;

    const uint64_t facts[] = {(uintptr_t)etext,           program.st_ino,
                              (uint64_t)program.st_mtime, (uint64_t)image.st_size,
                              (uint64_t)image.st_mtime,   HOST_FEATURES};
    store.seal = digest(digest(0, facts, sizeof facts), env->features, sizeof env->features);
    store.image_end = IMAGE_START + (uint64_t)image.st_size;
    return true;
}

static bool is_whole(const struct record *record, const char *limit)
{
    const char *const at = (const char *)record;

    return limit - at >= RECORD_ALIGN && record->bytes >= RECORD_ALIGN &&
           record->bytes <= limit - at && record->checksum == checksum_of(record);
}

/* Of several runs at once, one may add to the file. */
static void load(const CPUX86State *env)
{
    store.start = store.end = QEMU_ALIGN_PTR_UP((char *)tcg_ctx->code_gen_ptr, RECORD_ALIGN);
    if (CPU_NEXT(first_cpu) || tcg_splitwx_diff ||
        (char *)tcg_ctx->code_gen_highwater - store.start < 2 * AREA_BYTES || !make_seal(env)) {
        translations_forget();
        return;
    }
    tcg_ctx->code_gen_ptr = store.start + AREA_BYTES;
    store.may_add = flock(store.fd, LOCK_EX | LOCK_NB) == 0;

    const ssize_t size = read(store.fd, store.start, AREA_BYTES);
    for (struct record *record; is_whole(record = (void *)store.end, store.start + MAX(size, 0));) {
        record->next = *bucket_of(&record->key);
        *bucket_of(&record->key) = record;
        store.end += record->bytes;
    }
    flush_idcache_range((uintptr_t)store.start, (uintptr_t)store.start,
                        (size_t)(store.end - store.start));
    if (store.may_add && store.end != store.start + size)
        store.may_add = ftruncate(store.fd, store.end - store.start) == 0;
}

void translations_keep_in(const char *path)
{
    translations_forget();
    store.fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

void translations_forget(void)
{
    if (store.fd >= 0)
        close(store.fd);
    store.fd = -1;
    store.open = NULL;
}

/* Blocks that watch memory point into the heap, and those cut to a length seldom come again. */
static bool is_worth_keeping(uint64_t ram_address, uint32_t flags, uint32_t cflags)
{
    const uint64_t offset = ram_address - memory_region_get_ram_addr(current_machine->ram);
    const bool firmware = !(flags & HF_LMA_MASK) && ram_address != UINT64_MAX;

    return (firmware || offset < store.image_end) && !(cflags & WATCH_MEMORY << CF_WATCH_SHIFT) &&
           (cflags & CF_COUNT_MASK) <= 1;
}

static void close_record(void)
{
    if (store.open)
        tcg_ctx->code_gen_ptr = store.resume;
    store.open = NULL;
}

TranslationBlock *translations_recall(CPUState *cs, const TranslationBlock *wanted,
                                      const void *guest_code)
{
    close_record(); /* a fault may have ended the last translation */
    if (store.fd >= 0 && !store.start)
        load(cpu_env(cs));
    if (store.fd < 0 || !is_worth_keeping(wanted->page_addr[0], wanted->flags, wanted->cflags))
        return NULL;

    const struct block_key key = {
        wanted->pc, wanted->cs_base, wanted->flags, wanted->cflags, cpu_env(cs)->cpuid_vendor1, 0};
    for (struct record *record = *bucket_of(&key); record; record = record->next) {
        const char *const end = (char *)record + record->bytes;

        if (memcmp(&record->key, &key, sizeof key) != 0 ||
            memcmp(end - record->guest_bytes, guest_code, record->guest_bytes) != 0)
            continue;
        /* A block that QEMU has had is its to change, and cannot be given out again. */
        const uint16_t block_at = record->block_at;
        record->block_at = 0;
        return block_at ? (TranslationBlock *)((char *)record + block_at) : NULL;
    }
    if (store.may_add && store.end < store.start + AREA_BYTES - MARGIN_BYTES) {
        store.open = (struct record *)store.end;
        *store.open = (struct record){.key = key};
        store.resume = tcg_ctx->code_gen_ptr;
        tcg_ctx->code_gen_ptr = store.open + 1;
    }
    return NULL;
}

/* A library is at another address in each run. */
static bool calls_a_library(void)
{
    TCGOp *op;

    QTAILQ_FOREACH(op, &tcg_ctx->ops, link)
    {
        const char *const callee = op->opc == INDEX_op_call ? tcg_call_func(op) : etext - 1;

        if (callee < __executable_start || callee >= etext)
            return true;
    }
    return false;
}

void translations_note(const TranslationBlock *block, const void *guest_code)
{
    struct record *const record = store.open;

    if (!record)
        return;

    /* One that cannot be used again is noted too, or each run would add it. */
    const bool one_page = block->page_addr[0] != UINT64_MAX && block->page_addr[1] == UINT64_MAX;
    const bool reusable = one_page && !calls_a_library();
    const size_t in_page = TARGET_PAGE_SIZE - record->key.pc % TARGET_PAGE_SIZE;
    record->guest_bytes = (uint16_t)MIN(block->size, in_page);
    record->block_at = reusable ? (uint16_t)((const char *)block - (char *)record) : 0;

    char *const end =
        QEMU_ALIGN_PTR_UP((char *)tcg_ctx->code_gen_ptr + record->guest_bytes, RECORD_ALIGN);
    memcpy(end - record->guest_bytes, guest_code, record->guest_bytes);
    record->bytes = (uint32_t)(end - store.end);
    record->checksum = checksum_of(record);
    store.may_add =
        pwrite(store.fd, record, record->bytes, store.end - store.start) == (ssize_t)record->bytes;
    store.end = end;
    close_record();

    record->block_at = 0;
    record->next = *bucket_of(&record->key);
    *bucket_of(&record->key) = record;
}

/* perf's other spellings of its cache events, and its events that no core counts. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/events/internal.h"

#define WORDS 6

/* From perf's util/evsel.c. Each row begins with the word that we go by. */
static const char *const caches[][WORDS] = {
    {"L1-dcache", "l1-dcache", "l1-d", "l1d", "l1-data"},
    {"L1-icache", "l1-icache", "l1-i", "l1i", "l1-instruction"},
    {"LLC", "llc", "l2"},
    {"dTLB", "dtlb", "d-tlb", "data-tlb"},
    {"iTLB", "itlb", "i-tlb", "instruction-tlb"},
    {"branch", "branches", "bpu", "btb", "bpc"},
    {"node"},
};

static const char *const operations[][WORDS] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};

static const char *const results[][WORDS] = {
    {"refs", "reference", "ops", "access"},
    {"misses", "miss"},
};

/* The row with the word that `*text` begins with, which is then passed; or -1. */
static int take_word(const char **text, const char *const (*rows)[WORDS], size_t count)
{
    for (size_t row = 0; row < count; row++) {
        for (const char *const *word = rows[row]; *word; word++) {
            const char *rest = text_begins(*text, *word) ? *text + strlen(*word) : NULL;
            if (rest && (!*rest || (*rest == '-' && rest[1]))) {
                *text = rest + (*rest == '-');
                return (int)row;
            }
        }
    }
    return -1;
}

char *perf_cache_name(const char *key)
{
    const int cache = take_word(&key, caches, COUNT(caches));
    int operation = take_word(&key, operations, COUNT(operations));
    const int result = take_word(&key, results, COUNT(results));
    if (operation < 0)
        operation = take_word(&key, operations, COUNT(operations));
    if (cache < 0 || *key)
        return NULL;
    const char *const *words = operations[operation < 0 ? 0 : operation];
    return result == 1 ? xasprintf("%s-%s-misses", caches[cache][0], words[0])
                       : xasprintf("%s-%s", caches[cache][0], words[1]);
}

#define TRACEPOINT "a tracepoint of Linux, which does not run here"

/* Patterns, each with the reason that no CPU counts it here. */
static const char *const foreign[][2] = {
    {"@(@(alignment|emulation)-faults|cgroup-switches|bpf-output|dummy)",
     "an event of Linux that has no counterpart here"},
    {"@(sched|?(raw_)syscalls|irq?(_vectors)|block|kmem|net|exceptions|power|signal|task|timer|tlb|"
     "filemap|vmscan|writeback|lock|skb|sock|ftrace|msr|probe*|?(%)sdt_*).*",
     TRACEPOINT},
    {"mem.[0-9]*", "a breakpoint: the debug registers are not programmed"},
    {"@(user|system)_time", "the timer runs in every ring: count cycles:u and cycles:k"},
    {"@(cycles-?(c)t|@(tx|el)-@(start|commit|abort|conflict|capacity*)|mem-loads-aux|topdown-*)",
     "it is Linux's alias for an event: `list` has this CPU's own names"},
};

/* Most subsystems name their tracepoints after themselves, as in ext4:ext4_sync_fs. */
static bool repeats_subsystem(const char *key)
{
    const size_t length = strcspn(key, ".");
    const char *rest = key + length + 1;
    return key[length] &&
           (!strcmp(rest, "*") || (!strncmp(key, rest, length) && rest[length] == '_'));
}

const char *perf_foreign_reason(const char *key)
{
    for (size_t i = 0; i < COUNT(foreign); i++)
        if (fnmatch(foreign[i][0], key, FNM_EXTMATCH) == 0)
            return foreign[i][1];
    return repeats_subsystem(key) ? TRACEPOINT : NULL;
}

#include "user/monitor/record/hot_list.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/base/executable.h"
#include "user/monitor/core/monitor.h"

#define ROWS 10

struct function {
    const char *name;
    uint64_t start, length, samples;
};

struct hot_list {
    const struct task *task;
    struct function *functions; /* by address */
    size_t count;
    uint64_t samples, in_kernel, unknown;
};

static void add_function(void *context, const char *name, uint64_t start, uint64_t length)
{
    struct hot_list *list = context;
    if (length)
        APPEND(list->functions, list->count) = (struct function){name, start, length, 0};
}

static int by_address(const void *a, const void *b)
{
    const struct function *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

static int by_samples(const void *a, const void *b)
{
    const struct function *left = a, *right = b;
    return (left->samples < right->samples) - (left->samples > right->samples);
}

static int find_address(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct function *function = element;
    return address < function->start ? -1 : address - function->start >= function->length;
}

struct hot_list *hot_list_new(const struct task *task)
{
    struct hot_list *list = xcalloc(1, sizeof *list);
    list->task = task;
    executable_functions((const void *)task->spawn.executable.address, task->spawn.executable.size,
                         add_function, list);
    if (list->count)
        qsort(list->functions, list->count, sizeof *list->functions, by_address);
    return list;
}

void hot_list_add(void *context, const struct abi_sample *sample)
{
    struct hot_list *list = context;
    uint64_t address = sample->ip - list->task->spawn.base;
    struct function *function = list->count ? bsearch(&address, list->functions, list->count,
                                                      sizeof *function, find_address)
                                            : NULL;
    list->samples++;
    if (function)
        function->samples++;
    else if (sample->ip >= monitor.machine.text_start && sample->ip < monitor.machine.text_end)
        list->in_kernel++;
    else
        list->unknown++;
}

void hot_list_close(struct hot_list *list)
{
    APPEND(list->functions, list->count) = (struct function){"[kernel]", 0, 0, list->in_kernel};
    APPEND(list->functions, list->count) = (struct function){"[unknown]", 0, 0, list->unknown};
    qsort(list->functions, list->count, sizeof *list->functions, by_samples);
    if (list->samples)
        monitor_say("\n   Share   Samples  Function");
    for (size_t i = 0; i < list->count && i < ROWS && list->functions[i].samples; i++) {
        const struct function *function = &list->functions[i];
        monitor_say("%7.1f%% %9" PRIu64 "  %s",
                    100 * (double)function->samples / (double)list->samples, function->samples,
                    function->name);
    }
    free(list->functions);
    free(list);
}

#include "lib/commands/details.h"

#include <string.h>

#include "abi.h"

const union detail_options detail_options = {
    .branch_any = {"branch-any", 'b', OPTION_FLAG, NULL,
                   "record the latest taken branches with each sample", 0, 0},
    .branch_filter = {"branch-filter", 'j', OPTION_TEXT, "any[,u][,k]",
                      "as -b, for the branches of these rings", 0, 0},
    .data = {"data", 'd', OPTION_FLAG, NULL, "record data addresses, and the latency of loads", 0,
             0},
    .weight = {"weight", 'W', OPTION_FLAG, NULL, "the same as -d", 0, 0},
};

static bool read_filter(const char *filter, uint32_t *rings, struct error *err)
{
    for (const char *word = filter;; word++) {
        const size_t length = strcspn(word, ",");
        if (length == 1 && (*word == 'u' || *word == 'k'))
            *rings |= *word == 'u' ? ABI_COUNT_USER : ABI_COUNT_KERNEL;
        else if (length != strlen("any") || strncmp(word, "any", length) != 0)
            return fail(err, "-j takes any, u and k, not '%.*s': every kind of branch is recorded",
                        (int)length, word);
        if (!*(word += length))
            return true;
    }
}

bool job_branch_flags(const struct job *job, uint32_t rings, uint32_t *flags, struct error *err)
{
    const char *filter = job_text(job, &detail_options.branch_filter, NULL);
    uint32_t named = 0;
    if (filter && !read_filter(filter, &named, err))
        return false;
    if (!filter && !job_has(job, &detail_options.branch_any))
        rings = 0;
    else if (named)
        rings = named;
    *flags = (rings & ABI_COUNT_USER ? ABI_COUNT_USER_BRANCHES : 0) |
             (rings & ABI_COUNT_KERNEL ? ABI_COUNT_KERNEL_BRANCHES : 0);
    return true;
}

bool job_wants_data(const struct job *job)
{
    return job_has(job, &detail_options.data) || job_has(job, &detail_options.weight);
}

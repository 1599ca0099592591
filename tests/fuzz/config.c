/* nanobench's inputs: the same bytes as a -config file, an -msr_config file and a snippet. */
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/job/job.h"
#include "lib/nanobench/source.h"
#include "tests/fuzz/fuzz.h"

static const void *read_file(void *context, const char *path, size_t *size)
{
    (void)path;
    const struct abi_bytes *file = context;
    *size = file->size;
    return (const void *)file->address;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const lines[] = {"nanobench -asm nop -config f",
                                        "nanobench -asm nop -msr_config f"};
    struct error err;
    const struct nanobench_arch *arch = nanobench_arch("x86_64", &err);
    const struct event_files files = {read_file, NULL, &(struct abi_bytes){(uintptr_t)data, size}};
    for (size_t i = 0; i < COUNT(lines); i++) {
        struct config config = {0};
        struct job *job = job_parse_line(lines[i], &err);
        assert(job);
        config_load(&config, job, arch, &files, &err);
        config_free(&config);
        job_free(job);
    }

    char *snippet = xstrndup((const char *)data, size);
    struct source source = {0};
    if (source_expand(&source, snippet, arch, &err) && source.line_count)
        source_point(snippet, source.lines[source.line_count - 1], &err);
    source_free(&source);
    free(snippet);
    return 0;
}

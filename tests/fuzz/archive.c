/* What the monitor is handed: the same bytes as a cpio archive, and as an executable. */
#include <string.h>

#include "lib/base/executable.h"
#include "tests/fuzz/fuzz.h"
#include "user/monitor/core/files.h"

static void read_name(void *total, const char *name, uint64_t start, uint64_t length)
{
    (void)start, (void)length;
    *(volatile size_t *)total += strlen(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    struct executable executable;
    if (executable_inspect(data, size, NULL, &executable, &err))
        executable_functions(data, size, read_name, &(size_t){0});
    struct abi_bytes module = {(uintptr_t)data, size};
    if (files_is_archive(data, size) && files_add_archive(&module, &err))
        assert(module.size < size && module.address + module.size == (uintptr_t)data + size);
    return 0;
}

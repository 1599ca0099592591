/* A task's calls on paths and descriptors, in any order and with any small arguments. */
#include <fcntl.h>

#include "lib/base/alloc.h"
#include "tests/files/rig.h"
#include "tests/fuzz/fuzz.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/tree/changes.h"

#define CALL_BYTES 7

static const uint64_t numbers[] = {
    __NR_openat,     __NR_mkdirat,    __NR_symlinkat,  __NR_linkat,    __NR_unlinkat,
    __NR_renameat2,  __NR_readlinkat, __NR_chdir,      __NR_fchdir,    __NR_getcwd,
    __NR_getdents64, __NR_newfstatat, __NR_statx,      __NR_fchmodat,  __NR_fchownat,
    __NR_utimensat,  __NR_ftruncate,  __NR_truncate,   __NR_fallocate, __NR_sendfile,
    __NR_flock,      __NR_close,      __NR_dup3,       __NR_fcntl,     __NR_memfd_create,
    __NR_lseek,      __NR_mknodat,    __NR_faccessat2, __NR_prlimit64, __NR_copy_file_range,
    __NR_pread64,    __NR_readv,
};

static uint64_t argument(uint8_t byte)
{
    static const char *const paths[] = {"a",
                                        "b",
                                        "a/b",
                                        "a/",
                                        "..",
                                        "../a",
                                        "/",
                                        "",
                                        "/tmp",
                                        "/proc/self/fd/3",
                                        "/proc/self/fd",
                                        "/dev/stdout",
                                        "/proc/self/cwd/a",
                                        "/proc/self/task/1/stat",
                                        "/dev/full",
                                        "/dev/shm/a"};
    static const int values[] = {
        AT_FDCWD,      O_RDWR | O_CREAT, O_RDWR | O_TMPFILE,  O_PATH, O_TRUNC,
        AT_EMPTY_PATH, AT_REMOVEDIR,     AT_SYMLINK_NOFOLLOW, 0777,   5000};
    switch (byte >> 6) {
    case 0:
        return byte % 8;
    case 1:
        return rig_text(paths[byte % COUNT(paths)]);
    case 2:
        return (uint64_t)values[byte % COUNT(values)];
    default:
        return RIG_ADDRESS + (byte & 0x3f) * UINT64_C(8); /* into the input itself */
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error text;
    memset(rig_memory, 0, sizeof rig_memory);
    memcpy(rig_memory, data, MIN(size, sizeof rig_memory));
    const bool started = rig_start((struct abi_bytes){0}, &text);
    assert(started);
    for (; size >= CALL_BYTES; data += CALL_BYTES, size -= CALL_BYTES) {
        const uint64_t number = numbers[*data % COUNT(numbers)];
        uint64_t arg[6];
        for (size_t i = 0; i < COUNT(arg); i++)
            arg[i] = argument(data[1 + i]);
        /* Here memory does not run out, so sizes stay small: no offset comes from the input. */
        if (number == __NR_copy_file_range)
            arg[3] = 0;
        if (number == __NR_ftruncate || number == __NR_truncate || number == __NR_lseek)
            arg[1] &= UINT16_MAX;
        rig_call(number, arg);
    }
    changes_describe(process.directory, "it", &text);
    rig_end();
    return 0;
}

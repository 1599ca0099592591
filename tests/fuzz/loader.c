/* An executable, through the monitor's loader. The rig asserts that each mapping is well formed. */
#include "tests/files/rig.h"
#include "tests/fuzz/fuzz.h"
#include "user/monitor/linux/libraries.h"
#include "user/monitor/linux/process.h"

static void check_library(struct abi_bytes file)
{
    assert(file.address != process.spawn.executable.address);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (rig_start((struct abi_bytes){(uintptr_t)data, size}, &(struct error){""})) {
        bool entered = false;
        for (size_t i = 0; i < rig_task.mapping_count; i++)
            entered |=
                rig_task.mappings[i].start <= rig_task.ip && rig_task.ip < rig_task.mappings[i].end;
        assert(entered && rig_task.sp % 16 == 0);
        process.interpreter = process.program; /* the rig has no other file to be that */
        libraries_foresee(check_library);
    }
    rig_end();
    return 0;
}

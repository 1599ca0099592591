/* An executable, through the monitor's loader. The rig asserts that each mapping is well formed. */
#include "tests/files/rig.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (rig_start((struct abi_bytes){(uintptr_t)data, size}, &(struct error){""})) {
        bool entered = false;
        for (size_t i = 0; i < rig_task.mapping_count; i++)
            entered |=
                rig_task.mappings[i].start <= rig_task.ip && rig_task.ip < rig_task.mappings[i].end;
        assert(entered && rig_task.sp % 16 == 0);
    }
    rig_end();
    return 0;
}

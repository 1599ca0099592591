#!/usr/bin/env bats
# examples/labgrid, with labgrid's QEMU driver. A script stands in for the client of a coordinator.

load ../helpers
load ../usb/helpers
load ../build/stand_in

lab() {
    needs_grub
    stand_in labgrid-client 'echo "$*" >>calls'
    "$ROOT/examples/labgrid/run.py" "$ROOT/examples/labgrid/qemu.yaml" my.jobs "$@"
}

@test "the example acquires a place, boots the image, gathers the log and releases the place" {
    echo "record -n 300 builtin:spin" >my.jobs
    run -0 lab --place rack3 -o rack3.log
    holds "$output" seventy
    same "$(records sampled .taken rack3.log) $(records end .status rack3.log)" "300 0"
    same "$(<calls)" $'-p rack3 acquire\n-p rack3 release'
}

@test "after a panic it keeps the results so far, fails, and still releases the place" {
    printf '%s\n' "exec $(program wreck.c) print kept" "exec --ring 0 $(program wreck.c) panic" >my.jobs
    run -1 lab --place rack3
    same "$(baremeter report --format output)" kept
    holds "$(<calls)" release
}

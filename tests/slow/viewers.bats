#!/usr/bin/env bats
# Other people's viewers read our files, and agree with our own table. Chromium uses our pages.
# shellcheck disable=SC2154 # `run` sets stderr

load ../helpers
load ../reports

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    baremeter run -o tree.log - <<<"stat -e instructions:u $(program call_tree.c) 10
        record -g -e instructions:u -c 10000 $(program call_tree.c)"
    baremeter record -o calls.log -g -c 5000 "$(program call_loop.c)"
    odd_names
    baremeter record -o odd.log -g -c 10000 --name '<script>' ./odd 200
}

# save LOG FORMAT FILE
save() {
    baremeter report --format "$2" "$BATS_FILE_TMPDIR/$1.log" >"$3"
}

# ours LOG [OPTION...]: "SELF TOTAL NAME" for each function. Other viewers go by names alone.
ours() {
    profile '.functions | group_by(.name)[] |
        "\(map(.self) | add) \(map(.total) | max) \(.[0].name)"' "$BATS_FILE_TMPDIR/$1.log" "${@:2}" | sort
}

viewer() {
    NODE_PATH=$BUILD/viewers/node_modules node "$ROOT/tests/viewers/$1.js" "${@:2}"
}

@test "go tool pprof -top has our table" {
    for log in tree calls odd; do
        save $log pprof profile.pb.gz
        run -0 go tool pprof -top -nodefraction=0 profile.pb.gz
        holds "$output" "source: emulated PMU"
        same "$(sed -En 's/ \((partial-)?inline\)$//
            s/^ *([0-9]+) +\S+% +\S+% +([0-9]+) +\S+% +/\1 \2 /p' <<<"$output" | sort)" "$(ours $log)"
    done
}

@test "speedscope has our table from folded stacks" {
    save calls folded stacks.txt
    same "$(viewer speedscope stacks.txt | grep -v ' call_loop$' | sort)" "$(ours calls)"
}

@test "speedscope has our table from pprof, where it leaves inlined calls out" {
    save odd pprof profile.pb.gz
    same "$(viewer speedscope profile.pb.gz | sort)" "$(ours odd --no-inline)"
}

@test "speedscope has our shares from perf-script" {
    save tree perf-script perf.txt
    viewer speedscope perf.txt >theirs
    # It weighs samples by their times, and gives the first and the last half their due.
    for name in leaf descend melted; do
        awk -v name=$name -v wanted="$(profile ".functions[] | select(.name == \"$name\").total_percent" \
            "$BATS_FILE_TMPDIR/tree.log")" '{ all += $1 } $3 == name { got = $2 }
            END { off = 100 * got / all - wanted; print name, off; exit !(off * off < 0.01) }' theirs
    done
}

@test "the HTML report zooms, searches and sorts, offline, in light and dark" {
    save tree html report.html
    save tree json report.json
    viewer page html report.html report.json
}

@test "the SVG zooms, in light and dark" {
    save tree svg flame.svg
    save tree json report.json
    viewer page svg flame.svg report.json
}

@test "a differential flame graph zooms and gives each change, in light and dark" {
    baremeter record -g -o before -e instructions:u -c 10000 "$(program shifted.c)"
    baremeter record -g -o after -e instructions:u -c 10000 "$(program shifted.c -DAFTER)"
    save tree json report.json
    for format in html svg; do
        baremeter compare --format $format before after >change.$format
        viewer page change change.$format report.json
    done
}

@test "odd names are text in the browser" {
    save odd json report.json
    for format in html svg; do
        save odd $format odd.$format
        viewer page names odd.$format report.json
    done
}

@test "perf report has our table from perf-data, with the kernel's functions" {
    for log in tree calls; do
        save $log perf-data perf.data
        run -0 --separate-stderr perf report -i perf.data --stdio --no-children -g none -F sample,sym
        same "$stderr" ""
        # perf splits the kernel's entry at its labels.
        same "$(awk '$2 ~ /^\[[.k]\]$/ && $1 >= 10 && $3 !~ /^syscall_/ { print $1, $3 }' <<<"$output" | sort)" \
            "$(profile '.functions[] | select(.self >= 10) | "\(.self) \(.name)"' \
                "$BATS_FILE_TMPDIR/$log.log" --no-inline | grep -v ' syscall_' | sort)"
    done
    holds "$output" "[k] memset"
    holds "$(perf report -i perf.data --header-only)" "source: emulated PMU"
}

@test "perf script has our stacks, perf annotate our code, and perf buildid-list our IDs" {
    save tree perf-data perf.data
    # A line of folded stacks for each sample, cut down to the program's functions.
    perf script -i perf.data --no-inline -F comm,ip,sym | awk -v RS= '{ stack = $1
        for (i = NF; i > 1; i -= 2) stack = stack ";" $i; count[stack]++ }
        END { for (stack in count) print stack, count[stack] }' | grep ';main;' | sort >theirs
    same "$(<theirs)" "$(baremeter report --format folded --no-inline "$BATS_FILE_TMPDIR/tree.log" |
        grep ';main;' | sort)"
    holds "$(<theirs)" "call_tree;main;branch;leaf"
    holds "$(perf annotate -i perf.data --stdio -s leaf)" "the leaf's loop"
    holds "$(perf buildid-list -i perf.data)" "$(records task .build_id "$BATS_FILE_TMPDIR/tree.log" | tail -1)"
}

@test "callgrind_annotate has our self and total costs, and the source" {
    save tree callgrind callgrind.out
    for kind in self:no total:yes; do
        run -0 --separate-stderr callgrind_annotate --threshold=100 --inclusive="${kind#*:}" callgrind.out
        same "$stderr" ""
        holds "$output" "call_tree.c:leaf [call_tree]"
        same "$(sed -En 's/,//g; s/^ *([0-9]+)0000 \(.*call_tree.c:(\w+) \[call_tree\]$/\1 \2/p' \
            <<<"$output" | sort)" "$(profile ".functions[] | select(.file // \"\" |
                endswith(\"call_tree.c\")) | select(.${kind%:*} > 0) | \"\(.${kind%:*}) \(.name)\"" \
            "$BATS_FILE_TMPDIR/tree.log" | sort)"
    done
    [[ $output =~ [0-9]\ \([0-9.]+%\)[^$'\n']*"the leaf's loop" ]]
}

@test "callgrind_annotate has each event's cost, also in a shared library" {
    x86_64-linux-gnu-gcc -O2 -g -shared -fPIC -DTHREE "$ROOT/tests/programs/namesakes.c" -o libthree.so
    x86_64-linux-gnu-gcc -O2 -g "$ROOT/tests/programs/namesakes.c" "$PWD/libthree.so" -o dynamic
    baremeter record -g -e instructions:u,branches:u -c 1000 ./dynamic
    baremeter report --format callgrind --no-inline >callgrind.out
    run -0 --separate-stderr callgrind_annotate --auto=no callgrind.out
    same "$stderr" ""
    # It adds up the program's `work` and the library's, which have one source file.
    same "$(awk '/:work \[/ { gsub(/,|\([^)]*\)/, ""); print $1, $2 }' <<<"$output")" \
        "$(baremeter report --format json --no-inline | jq -r '[.jobs[0].profiles[] |
            [.functions[] | select(.name == "work").self * 1000] | add] | join(" ")')"
    holds "$output" "Events recorded:  instructions_u branches_u"
}

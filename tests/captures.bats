#!/usr/bin/env bats
# `report` on captures as they really are. The clean log's own report is the expected value.
# tests/unit/log.c tries every cut and every flipped bit.

load helpers
load reports

setup_file() {
    echo "record -c 10000 $(program split.c) 200; stat -e instructions:u $(program split.c) 10" |
        baremeter run -o "$BATS_FILE_TMPDIR/clean.log" --boot text=on -
}

setup() {
    cd "$BATS_TEST_TMPDIR" && tr -d '\r' <"$BATS_FILE_TMPDIR/clean.log" >clean.log
}

# reads_as_clean <CAPTURE
reads_as_clean() {
    baremeter report --format json - >got
    baremeter report --format json clean.log | diff - got
}

firmware() {
    printf '\0\0\xff\xfe\e[2J\e[01;01H\e[=3h\e[0m\e[35m\e[40mBdsDxe: loading Boot0001\r\n'
    printf '\e[H\e[J\e[1;1H\e[?25l  GNU GRUB  version 2.06\n\r\e[7m*baremeter\e[m\r\0\e[4;5H'
}

# tally: the failures and the cases of the JUnit report, then of the TAP one.
tally() {
    baremeter report --format junit "$1" 2>/dev/null |
        xmllint --xpath 'concat(count(//failure), "/", count(//testcase))' -
    baremeter report --format tap "$1" 2>/dev/null |
        awk '/^1\.\./ { plan = substr($0, 4) } /^not ok/ { bad++ } END { print bad + 0 "/" plan }'
}

@test "firmware noise, line ends, NULs, timestamps and UTF-16 change nothing" {
    { firmware && cat clean.log && firmware; } | reads_as_clean
    sed 's/$/\r/' clean.log | reads_as_clean
    sed 's/$/\r\r/' clean.log | reads_as_clean
    tr '\n' '\r' <clean.log | reads_as_clean
    sed 's/.\{50\}/&\x00/g' clean.log | reads_as_clean
    sed 's/.\{80\}/&\x1b[0;37m/g' clean.log | reads_as_clean
    sed 's/^/[2031-01-05 10:00:01.250] /' clean.log | reads_as_clean
    sed 's/^/[Sun Jan  5 10:00:01 2031]/; 5a [-- MARK -- Sun Jan  5 11:00:00 2031]' clean.log |
        reads_as_clean
    iconv -f UTF-8 -t UTF-16 clean.log | reads_as_clean
}

@test "several boots in one file are all reported" {
    { cat clean.log && firmware && cat clean.log; } >two.log
    run -0 baremeter report two.log
    holds "$output" "Boot 2 of 2"
    holds "$output" "Job 4: stat"
    same "$(profile .samples two.log --job 3)" "$(profile .samples clean.log)"
}

@test "a damaged or missing record is named, the rest is reported, and the status is 1" {
    line=$(grep -n '"type":"samples"' clean.log | cut -d: -f1)
    seq=$(records samples .seq clean.log)
    sed "${line}s/\"order\":\"./\"order\":\"/" clean.log >damaged.log
    run -1 baremeter report damaged.log
    holds "$output" "line $line: record $seq is damaged"
    holds "$output" "Job 1 (damaged)"
    holds "$output" "are missing from the capture"
    holds "$output" "instructions:u"

    # Whichever one is lost, every other job is still there.
    last=$(records end .seq clean.log)
    ((last > 10))
    for seq in $(seq 0 "$last"); do
        grep -v "^{\"seq\":$seq," clean.log >lacking.log
        run -1 baremeter report lacking.log
        [[ $output == *"record $seq is missing"* || $output == *"cut after record $((seq - 1))"* ]]
        holds "$output" "Job 2"
    done
}

@test "a cut log passes in no format, even with a whole one after it" {
    sed '/"type":"end"/,$d' clean.log >cut.log
    cat cut.log clean.log >both.log
    for format in text json csv folded perf-script pprof svg html junit tap barrelfish output; do
        for log in cut.log both.log; do
            run -1 sh -c "baremeter report --format $format $log >$format"
            holds "$output" "the log is cut after record"
        done
    done
    same "$(jq .whole json)" false
    holds "$(<html)" "The capture is damaged"
    run -1 grep END barrelfish
}

@test "junit and tap have a case for each job, and one for the log" {
    same "$(tally clean.log | xargs)" "0/3 0/3"
    sed '/"type":"result"/,$d' clean.log >cut.log
    same "$(tally cut.log | xargs)" "2/3 2/3"
    run -2 baremeter run - <<<"record -e no_such_event $(program split.c)"$'\n'"stat $(program split.c) 1"
    same "$(tally baremeter.log | xargs)" "1/3 1/3"
    holds "$(baremeter report --format junit)" '<failure message="refused: '
}

@test "a file without a log is refused" {
    firmware >noise.log
    run -2 baremeter report noise.log
    holds "$output" "no log was found"
}

@test "unknown records, keys and columns are skipped, and a newer format is refused" {
    rewrite '.later = [1] | if .columns then .columns.later = "?" else . end |
        if .type == "exit" then .type = "later" else . end' <clean.log >later.log
    run -0 --separate-stderr baremeter report later.log
    holds "$output" seventy
    same "$output" "$(baremeter report clean.log)"
    rewrite 'if .format then .format = 99 else . end' <clean.log >newer.log
    run -2 baremeter report newer.log
    holds "$output" "has log format 99"
}

@test "a record whose columns disagree is named" {
    rewrite 'if .type == "samples" then .count += 1 else . end' <clean.log >wrong.log
    run -1 baremeter report wrong.log
    holds "$output" "(samples) is malformed"
}

@test "the example in docs/log-format.md is a whole log of the samples that it describes" {
    grep '^{"seq"' "$ROOT/docs/log-format.md" >example.log
    run -0 --separate-stderr baremeter report --format barrelfish example.log
    same "$(grep PerfMon <<<"$output")" "$(printf 'PerfMon: %s spin\n' 401010 401000 401010 401010)"
}

# Its figures are those that the tool printed when it saved the log. Never save it anew.
@test "a saved log of format 1, with every type of record, opens without its executables" {
    export XDG_CACHE_HOME=$PWD/empty
    cp "$ROOT/tests/data/logs/format-1-records.log" baremeter.log
    for format in text json csv html junit tap gbench kprof output barrelfish; do
        run -0 baremeter report --format $format
    done
    for format in folded perf-script pprof svg; do
        run -0 baremeter report --format $format --job 2
    done
    same "$(profile '"\(.samples) \(.functions[0] | "\(.self) \(.name)")"' --job 2)" \
        "183 8 0xffffffff800020e1"
    same "$(profile '"\(.samples) \(.functions[0].name)"' --job 5)" "99 0x401820"
    run -0 baremeter report
    holds "$output" "211151        instructions:u"
    holds "$output" "insn/add/latency"
    holds "$output" "| unknown: kprof has no verb"
    holds "$(baremeter report --job 9)" c0
}

# The checksums are of what the tool that saved each log printed.
@test "saved logs of formats 1 and 2 give the same samples as ever, in order" {
    samples() { baremeter report --format barrelfish --job 1 "$ROOT/tests/data/logs/$1" | cksum; }
    same "$(samples format-1.log)" "2998667319 1104"
    same "$(samples format-2.log)" "973556024 10554"
}

@test "so does a saved log of format 3, with two events, stacks and a long name" {
    cp "$ROOT/tests/data/logs/format-3.log" baremeter.log
    same "$(baremeter report --format barrelfish --event cycles:u | cksum)" "1337902976 5054"
    same "$(baremeter report --format json | jq -r '.jobs[0].profiles[] | "\(.samples)/\(.cut_stacks)"' | xargs)" \
        "200/0 2/0"
    # Its functions have names only as long as builtin:spin stays the same.
    same "$(baremeter report --format folded --event cycles:u | awk -F';' '{ print $1, NF }' | sort -u)" \
        "a-long-task-name 3"
}

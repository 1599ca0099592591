# Runs the manual's commands. Load it after helpers.

# Each test starts in a directory that looks like the checkout, and has the manual's nightly.jobs.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir build benchmarks
    ln -s "$ROOT"/{README.md,examples,tests} .
    ln -s "$BUILD/baremeter-x86_64.bin" build
    echo "record -n 300 builtin:spin" >nightly.jobs
}

# commands PAGE: its blocks of shell, with each command on one line.
commands() {
    awk '/^```/ { shell = $0 == "```sh"; next } shell' "$ROOT/docs/$1.md" | sed -z 's/\\\n//g'
}

# follow: runs the commands on standard input, which must all succeed. It sets $output.
follow() {
    cat >page.sh
    [[ -s page.sh ]]
    run -0 bash -e page.sh </dev/null
}

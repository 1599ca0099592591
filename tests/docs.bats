#!/usr/bin/env bats
# The manual's links and its quick commands; slow/docs.bats has the others. Anchors are made from
# headings by GitHub's rule: lower case, a hyphen for each space, and no other punctuation.

load helpers
load docs/helpers

# prose PAGE: its lines outside code blocks.
prose() {
    awk '/^```/ { code = !code; next } !code' "$1"
}

anchors() {
    prose "$1" | sed -n 's/^##* //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

# broken_links PAGE...: prints each relative link that leads to no file, or to no heading.
broken_links() {
    local page link path file
    for page; do
        while read -r link; do
            path=${link%%#*}
            file=${page%/*}/${path:-${page##*/}}
            if [[ ! -e $file ]] ||
                { [[ $link == *#* ]] && ! anchors "$file" | grep -xF -- "${link#*#}" >/dev/null; }; then
                echo "$page: $link"
            fi
        done < <(prose "$page" | grep -oP '\]\(\K(?![a-z]+:)[^)]+')
    done
}

@test "a link to a missing file or heading is found" {
    printf '%s\n' '# The -x option, again' '```' '# comment' '```' '[a](#the--x-option-again)' \
        '[b](a.md#comment) [c](absent.md) [d](https://example.org) [e](a.md)' >a.md
    same "$(broken_links ./a.md)" $'./a.md: a.md#comment\n./a.md: absent.md'
}

@test "every relative link and anchor of the manual resolves" {
    same "$(broken_links "$ROOT/README.md" "$ROOT"/docs/*.md)" ""
}

@test "the README links to every page" {
    for page in "$ROOT"/docs/*.md; do
        holds "$(<"$ROOT/README.md")" "](docs/${page##*/})"
    done
}

@test "the tour's commands find the slow line, and the gate fails the slow version" {
    follow < <(commands tour)
    holds "$output" "slow.c:20"
    holds "$output" "the slow version fails the gate"
    holds "$(baremeter compare build/tour/{before,after}-profile.log)" "1 better"
}

@test "the commands of usage.md work, and a boot without the tool loses no sample" {
    follow < <(commands usage)
    holds "$output" "$(sha256sum README.md)"
    holds "$output" deflate
    same "$(records sampled .lost - <<<"${output//$'\r'/}" | xargs)" "0 0"
}

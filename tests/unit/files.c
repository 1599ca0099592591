/* A task's files, from its calls down to the host's server. Linux itself is the judge of paths. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#undef fail /* the project has its own */

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/files/surroundings.h"
#include "tests/files/rig.h"
#include "user/monitor/linux/opcodes.h"
#include "user/monitor/linux/opened.h"
#include "user/monitor/linux/process.h"
#include "user/monitor/tree/changes.h"
#include "user/monitor/tree/contents.h"

#define HERE ((uint64_t)AT_FDCWD)

static char *top;

static int enter_scratch(void **state)
{
    (void)state;
    top = g_dir_make_tmp(NULL, NULL);
    return chdir(top);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int leave_scratch(void **state)
{
    (void)state;
    rig_end();
    const int status = chdir("/") || nftw(top, remove_one, 16, FTW_DEPTH | FTW_PHYS);
    g_free(top);
    return status;
}

static void start(const char *line)
{
    if (line)
        rig_serve(line, NULL);
    assert_true(rig_start((struct abi_bytes){0}, &(struct error){""}));
}

static void put(const char *path, const char *text)
{
    g_autofree char *directory = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(directory, 0777), 0);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static void host_has(const char *path, const char *text)
{
    g_autofree char *found = NULL;
    assert_true(g_file_get_contents(path, &found, NULL, NULL));
    assert_string_equal(found, text);
}

/* What the task finds in a file, or the name of the error. */
static void task_has(const char *path, const char *text)
{
    const int64_t fd = RIG_CALL(openat, HERE, rig_text(path), O_RDONLY);
    const struct abi_open_file *file = fd < 0 ? NULL : &descriptor_get((uint64_t)fd)->file;
    struct abi_bytes bytes = {(uintptr_t)rig_memory, 0};
    if (file && file->kind == ABI_FILE_MONITOR)
        bytes.size = (uint64_t)RIG_CALL(read, (uint64_t)fd, RIG_ADDRESS, 100);
    else if (file && file->node->size)
        bytes = (struct abi_bytes){file->node->address, file->node->size};
    g_autofree char *found =
        file ? g_strndup((char *)bytes.address, bytes.size) : g_strdup(strerrorname_np((int)-fd));
    assert_string_equal(found, text);
}

static void task_writes(const char *path, const char *text)
{
    const int64_t fd = RIG_CALL(openat, HERE, rig_text(path), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    assert_true(fd >= 0);
    struct inode *inode = opened_of(descriptor_get((uint64_t)fd))->inode;
    assert_int_equal(contents_write(inode, 0, text, strlen(text)), 0);
}

static void enter_sample(const char *name)
{
    g_autofree char *path = g_build_filename(top, name, "x/x/x", NULL);
    assert_int_equal(g_mkdir_with_parents(path, 0777) || chdir(path), 0);
    put("a/b/c", "three");
    put("b", "one");
    assert_int_equal(symlink("a/b", "c") || symlink("c/d", "a/a"), 0);
}

/* No link holds "..", so a path stays below the scratch directory. */
static char *random_path(GRand *random, bool may_climb)
{
    static const char *const names[] = {"a", "b", "c", "d", "a", "b", "c", "d", ".", ".."};
    GString *path = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 2, 7) / 2; count--;)
        g_string_append_printf(path, "%s%s", names[g_rand_int_range(random, 0, 9 + may_climb)],
                               count || !g_rand_int_range(random, 0, 12) ? "/" : "");
    return g_string_free(path, false);
}

enum {
    FIRST = -1000,
    SECOND,
    BUFFER
};

static const struct step {
    long number;
    int64_t arg[5];
} steps[] = {
    {__NR_mkdirat, {AT_FDCWD, FIRST, 0777}},
    {__NR_mkdirat, {AT_FDCWD, FIRST, 0750}},
    {__NR_openat, {AT_FDCWD, FIRST, O_RDONLY}},
    {__NR_openat, {AT_FDCWD, FIRST, O_RDONLY | O_DIRECTORY}},
    {__NR_openat, {AT_FDCWD, FIRST, O_RDWR | O_NOFOLLOW}},
    {__NR_openat, {AT_FDCWD, FIRST, O_WRONLY | O_CREAT, 0666}},
    {__NR_openat, {AT_FDCWD, FIRST, O_WRONLY | O_CREAT | O_EXCL, 0600}},
    {__NR_openat, {AT_FDCWD, FIRST, O_WRONLY | O_TRUNC}},
    {__NR_unlinkat, {AT_FDCWD, FIRST}},
    {__NR_unlinkat, {AT_FDCWD, FIRST, AT_REMOVEDIR}},
    {__NR_symlinkat, {SECOND, AT_FDCWD, FIRST}},
    {__NR_linkat, {AT_FDCWD, FIRST, AT_FDCWD, SECOND}},
    {__NR_renameat2, {AT_FDCWD, FIRST, AT_FDCWD, SECOND}},
    {__NR_renameat2, {AT_FDCWD, FIRST, AT_FDCWD, SECOND, RENAME_NOREPLACE}},
    {__NR_renameat2, {AT_FDCWD, FIRST, AT_FDCWD, SECOND, RENAME_EXCHANGE}},
    {__NR_readlinkat, {AT_FDCWD, FIRST, BUFFER, 100}},
    {__NR_truncate, {FIRST, 7}},
    {__NR_faccessat, {AT_FDCWD, FIRST, X_OK}},
    {__NR_newfstatat, {AT_FDCWD, FIRST, BUFFER}},
    {__NR_newfstatat, {AT_FDCWD, FIRST, BUFFER, AT_SYMLINK_NOFOLLOW}},
};

/* The result, and of a stat what does not depend on the file system. */
static char *take_step(const struct step *step, char *const *paths, bool on_linux)
{
    uint64_t arg[6] = {0};
    for (size_t i = 0; i < COUNT(step->arg); i++) {
        const char *path =
            step->arg[i] == FIRST || step->arg[i] == SECOND ? paths[step->arg[i] - FIRST] : NULL;
        arg[i] = path                     ? on_linux ? (uintptr_t)path : rig_text(path)
                                     : step->arg[i] == BUFFER ? on_linux ? (uintptr_t)rig_memory : RIG_ADDRESS
                                          : (uint64_t)step->arg[i];
    }
    int64_t result = on_linux ? syscall(step->number, arg[0], arg[1], arg[2], arg[3], arg[4])
                              : rig_call((uint64_t)step->number, arg);
    result = on_linux && result < 0 ? -errno : result;
    if (step->number == __NR_openat && result >= 0)
        result = on_linux ? close((int)result) : descriptor_close((uint32_t)result);
    struct stat status = {0};
    if (step->number == __NR_newfstatat && !result)
        memcpy(&status, rig_memory, sizeof status);
    const bool sized = !S_ISDIR(status.st_mode);
    return g_strdup_printf(
        "%s %#jx %s %s = %jd, mode %o, size %jd, links %jd", call_name((uint64_t)step->number),
        (uintmax_t)(step - steps), paths[0], paths[1], (intmax_t)result, status.st_mode,
        (intmax_t)(sized ? status.st_size : 0), (intmax_t)(sized ? status.st_nlink : 0));
}

static void random_calls_on_paths_answer_as_linux_does(void **state)
{
    (void)state;
    enter_sample("host");
    for (uint32_t seed = 0; seed < 150; seed++) {
        g_autofree char *host = g_build_filename(top, "host/x/x/x", NULL);
        g_autofree char *name = g_strdup_printf("linux%u", seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        assert_int_equal(chdir(host), 0);
        start("exec program");
        enter_sample(name);
        for (int i = 0; i < 200; i++) {
            const struct step *step = &steps[g_rand_int_range(random, 0, COUNT(steps))];
            g_autofree char *first = random_path(random, true),
                            *second = random_path(random, false);
            /* Linux's releases differ in which error they give for those. */
            if (step->number == __NR_renameat2 &&
                (g_str_has_suffix(first, "/") || g_str_has_suffix(second, "/")))
                continue;
            g_autofree char *wanted = take_step(step, (char *[]){first, second}, true);
            g_autofree char *got = take_step(step, (char *[]){first, second}, false);
            assert_string_equal(got, wanted);
        }
        rig_end();
    }
    assert_int_equal(chdir(top), 0);
    host_has("host/x/x/x/c/c", "three");
    host_has("host/x/x/x/b", "one");
}

static void a_descriptor_is_where_a_relative_path_starts(void **state)
{
    (void)state;
    put("d/f", "inner");
    put("f", "outer");
    start("exec program");
    const uint64_t directory = (uint64_t)RIG_CALL(openat, HERE, rig_text("d"), O_RDONLY);
    const uint64_t file = (uint64_t)RIG_CALL(openat, directory, rig_text("f"), O_RDONLY);
    assert_int_equal(RIG_CALL(openat, 77, rig_text("f")), -EBADF);
    assert_int_equal(RIG_CALL(openat, file, rig_text("f")), -ENOTDIR);
    assert_int_equal(RIG_CALL(openat, 1, rig_text("f")), -ENOTDIR);
    assert_int_equal(RIG_CALL(openat, HERE, 8), -EFAULT);
    task_has("/dev/fd/4", "inner");
    task_has("/dev/stdin", "typed");

    assert_int_equal(RIG_CALL(fchdir, directory), 0);
    assert_int_equal(RIG_CALL(renameat, HERE, rig_text("../d"), HERE, rig_text("../e")), 0);
    task_has("f", "inner");
    assert_true(RIG_CALL(getcwd, RIG_ADDRESS, 1000) > 0);
    assert_true(g_str_has_suffix(rig_memory, "/e"));
    assert_int_equal(RIG_CALL(getcwd, RIG_ADDRESS, 3), -ERANGE);
}

static void a_user_has_only_the_rights_that_modes_give(void **state)
{
    (void)state;
    start(NULL);
    task_writes("/tmp/roots", "x");
    assert_int_equal(RIG_CALL(fchmodat, HERE, rig_text("/tmp/roots"), 0640), 0);
    tree.user = 1000;
    tree.groups[0] = 1000;
    task_has("/tmp/roots", "EACCES");
    tree.groups[0] = 0;
    task_has("/tmp/roots", "x");
    assert_int_equal(RIG_CALL(openat, HERE, rig_text("/tmp/roots"), O_WRONLY), -EACCES);
    assert_int_equal(RIG_CALL(unlinkat, HERE, rig_text("/tmp/roots")), -EPERM);
    assert_int_equal(RIG_CALL(fchmodat, HERE, rig_text("/tmp/roots"), 0666), -EPERM);
    assert_int_equal(RIG_CALL(mkdirat, HERE, rig_text("/new"), 0777), -EACCES);
    assert_int_equal(RIG_CALL(setuid, 0), -EPERM);
    assert_int_equal(RIG_CALL(setresuid, UINT32_MAX, 1000, UINT32_MAX), 0);
    assert_int_equal(RIG_CALL(geteuid, 0), 1000);
}

static void proc_sys_and_dev_are_the_targets(void **state)
{
    (void)state;
    start("exec program");
    task_has("/sys/devices/system/cpu/online", "0-1\n");
    task_has("/sys/devices/system/cpu/cpu1/topology/thread_siblings", "00000003\n");
    task_has("/proc/thread-self/comm", "rig\n");
    task_has("/proc/2/comm", "ENOENT");
    task_has("/dev/tty", "ENOENT");
    assert_int_equal(RIG_CALL(mkdirat, HERE, rig_text("/proc/new"), 0777), -EACCES);
    assert_int_equal(RIG_CALL(uname, RIG_ADDRESS), 0);
    assert_string_equal(rig_memory + offsetof(struct utsname, nodename), "baremeter");
}

static void hermetic_shows_only_what_is_named(void **state)
{
    (void)state;
    put("given/deep/f", "shown");
    put("given2", "hidden");
    assert_int_equal(symlink("../given2", "given/link") || symlink("..", "given/up"), 0);
    const struct job *job;
    struct file_server *server = rig_serve("exec --hermetic --file given program", &job);
    start(NULL);
    task_has("given/deep/f", "shown");
    task_has("given2", "ENOENT");
    task_has("given/link", "ENOENT");
    task_has("given/up/given2", "ENOENT");

    /* Nor to a machine that does not follow links itself. */
    g_autofree char *here = getcwd(NULL, 0);
    const char *const paths[] = {"given/deep/f", "given/link", "given/up/given2",
                                 "given/../given2"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        g_autofree char *request = g_strdup_printf("Ro%s/%s", here, paths[i]);
        struct file_reply reply = file_server_answer(server, job, request, strlen(request) + 1);
        assert_int_equal(g_bytes_get_size(reply.bytes), i ? 0 : strlen("shown"));
        file_reply_clear(&reply);
    }
}

static void keep_writes_only_below_what_was_named(void **state)
{
    (void)state;
    struct error err;
    put("secret", "old");
    put("out/twin", "");
    put("elsewhere/f", "old");
    assert_int_equal(
        unlink("out/twin") || link("secret", "out/twin") || symlink("../elsewhere", "out/door"), 0);
    start("exec --keep out --keep made program");
    task_writes("out/twin", "new");
    task_writes("out/door/f", "new");
    assert_int_equal(RIG_CALL(symlinkat, rig_text("../secret"), HERE, rig_text("out/link")), 0);
    assert_int_equal(RIG_CALL(symlinkat, rig_text("secret"), HERE, rig_text("made")), 0);
    assert_true(changes_keep(process_directory(), "out", &err));
    host_has("out/twin", "new");
    assert_false(g_file_test("out/link", G_FILE_TEST_IS_SYMLINK));
    assert_false(changes_keep(process_directory(), "made", &err));
    assert_string_equal(err.text, "cannot keep made: the task made it a symbolic link");
    assert_false(changes_keep(process_directory(), "elsewhere", &err));
    assert_true(changes_describe(process_directory(), "it", &err));
    assert_non_null(strstr(err.text, "elsewhere/f"));

    /* A directory in the task's view, where the host has a link. */
    assert_int_equal(RIG_CALL(unlinkat, HERE, rig_text("out/door")), 0);
    assert_int_equal(RIG_CALL(mkdirat, HERE, rig_text("out/door"), 0777), 0);
    task_writes("out/door/f", "new");
    assert_false(changes_keep(process_directory(), "out", &err));
    host_has("secret", "old");
    host_has("elsewhere/f", "old");
}

static void the_loader_lays_out_segments_and_the_stack(void **state)
{
    (void)state;
    start(NULL);
    const struct abi_mapping *mappings = rig_task.mappings;
    assert_int_equal(rig_task.mapping_count, 2);
    assert_true(mappings[0].start == 0x400000 && mappings[0].node && !mappings[1].node);
    assert_true(mappings[1].start == 0x401000 && mappings[1].end == rig_task.heap);
    assert_int_equal(mappings[0].protection, PROT_READ | PROT_EXEC);
    assert_true(rig_task.ip == 0x400010 && rig_task.sp % 16 == 0);

    uint64_t words[8];
    char text[16];
    assert_int_equal(call_read(rig_task.sp, words, sizeof words), 0);
    assert_true(words[0] == 2 && !words[3] && !words[5]);
    assert_true(words[6] == AT_PHDR && words[7] == 0x400000 + sizeof(Elf64_Ehdr));
    assert_int_equal(call_string(words[2], text, sizeof text), 0);
    assert_string_equal(text, "two words");
}

static void only_harmless_variables_leave_the_host(void **state)
{
    (void)state;
    assert_int_equal(surroundings_reach("OMP_NUM_THREADS=2"), REACH_STATIC);
    assert_int_equal(surroundings_reach("LC_ALL=C"), REACH_ELSEWHERE);
    assert_int_equal(surroundings_reach("PATH_TOKEN=x"), REACH_THIS_HOST);
    assert_int_equal(surroundings_reach("GOOGLE_API_KEY=x"), REACH_THIS_HOST);
    assert_int_equal(surroundings_reach("_=/bin/x"), REACH_NOBODY);
}

/* The bytes are from GNU as. */
static void an_instruction_names_its_extension(void **state)
{
    (void)state;
    assert_string_equal(opcode_extension((uint8_t[6]){0x62, 0xf1, 0x7d, 0x48}), "AVX-512");
    assert_string_equal(opcode_extension((uint8_t[6]){0xc5, 0xf8, 0x92, 0xc8}), "AVX-512");
    assert_string_equal(opcode_extension((uint8_t[6]){0xc4, 0xe2, 0x78, 0x49}), "AMX");
    assert_null(opcode_extension((uint8_t[6]){0x0f, 0x0b}));
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(random_calls_on_paths_answer_as_linux_does),
        IN_SCRATCH(a_descriptor_is_where_a_relative_path_starts),
        IN_SCRATCH(a_user_has_only_the_rights_that_modes_give),
        IN_SCRATCH(proc_sys_and_dev_are_the_targets),
        IN_SCRATCH(hermetic_shows_only_what_is_named),
        IN_SCRATCH(keep_writes_only_below_what_was_named),
        IN_SCRATCH(the_loader_lays_out_segments_and_the_stack),
        cmocka_unit_test(only_harmless_variables_leave_the_host),
        cmocka_unit_test(an_instruction_names_its_extension),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "lib/files/surroundings.h"

#include <string.h>

#include "lib/base/alloc.h"

/* How a variable begins, so a whole name ends with "=". */
static const char *const beginnings[] = {
    [REACH_STATIC] = "OMP_ GOMP_ KMP_ MALLOC_ GLIBC_TUNABLES= GOMAXPROCS= GOGC= GODEBUG= "
                     "GOMEMLIMIT= RUST_MIN_STACK= RAYON_NUM_THREADS= "
                     "OPENBLAS_NUM_THREADS= MKL_NUM_THREADS=",
    [REACH_ELSEWHERE] =
        "PATH= HOME= USER= LOGNAME= TMPDIR= TZ= TERM= LANG= LANGUAGE= LC_ LD_LIBRARY_PATH= "
        "LD_PRELOAD= LD_BIND_NOW= PYTHONHASHSEED= PYTHONPATH= PYTHONHOME= PYTHONMALLOC= "
        "PYTHONDONTWRITEBYTECODE= PERL5LIB= PERL_HASH_SEED= LUA_PATH= LUA_CPATH= RUBYLIB= "
        "RUST_BACKTRACE= NODE_PATH= JAVA_HOME= XZ_OPT= XZ_DEFAULTS= ZSTD_CLEVEL= ZSTD_NBTHREADS=",
    [REACH_THIS_HOST] = "",
    /* A shell's own notes, which change from one command to the next. */
    [REACH_NOBODY] = "_= OLDPWD= SHLVL=",
};

const char *surroundings_take(struct abi_bytes *rest, enum surrounding kind)
{
    const char *text;
    while ((text = file_take_text(rest)) && *text != (char)kind)
        continue;
    return text ? text + 1 : NULL;
}

bool surroundings_find(struct abi_bytes *rest, enum surrounding kind, const char *text)
{
    const char *found;
    while ((found = surroundings_take(rest, kind)) && strcmp(found, text) != 0)
        continue;
    return found;
}

enum reach surroundings_reach(const char *variable)
{
    for (size_t reach = 0; reach < COUNT(beginnings); reach++) {
        for (const char *at = beginnings[reach]; *at; at += strspn(at, " ")) {
            const size_t length = strcspn(at, " ");
            if (!strncmp(variable, at, length))
                return (enum reach)reach;
            at += length;
        }
    }
    return REACH_THIS_HOST;
}

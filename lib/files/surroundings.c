#include "lib/files/surroundings.h"

#include <string.h>

#include "lib/base/text.h"

/* How a variable begins, so a whole name ends with "=". */
/* clang-format off */
static const char *const for_static[] = {
    "OMP_", "GOMP_", "KMP_", "MALLOC_", "GLIBC_TUNABLES=", "GOMAXPROCS=", "GOGC=", "GODEBUG=",
    "GOMEMLIMIT=", "RUST_MIN_STACK=", "RAYON_NUM_THREADS=", "OPENBLAS_NUM_THREADS=",
    "MKL_NUM_THREADS=", NULL};
static const char *const for_elsewhere[] = {
    "PATH=", "HOME=", "USER=", "LOGNAME=", "TMPDIR=", "TZ=", "TERM=", "LANG=", "LANGUAGE=", "LC_",
    "LD_LIBRARY_PATH=", "LD_PRELOAD=", "LD_BIND_NOW=", "PYTHONHASHSEED=", "PYTHONPATH=",
    "PYTHONHOME=", "PYTHONMALLOC=", "PYTHONDONTWRITEBYTECODE=", "PERL5LIB=", "PERL_HASH_SEED=",
    "LUA_PATH=", "LUA_CPATH=", "RUBYLIB=", "RUST_BACKTRACE=", "NODE_PATH=", "JAVA_HOME=", "XZ_OPT=",
    "XZ_DEFAULTS=", "ZSTD_CLEVEL=", "ZSTD_NBTHREADS=", NULL};
/* clang-format on */
/* A shell's own notes, which change from one command to the next. */
static const char *const for_nobody[] = {"_=", "OLDPWD=", "SHLVL=", NULL};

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

/* Each task asks about every variable, so the first letter is compared without a call. */
static bool is_among(const char *variable, const char *const *beginnings)
{
    for (; *beginnings; beginnings++)
        if (**beginnings == *variable && text_begins(variable, *beginnings))
            return true;
    return false;
}

enum reach surroundings_reach(const char *variable)
{
    return is_among(variable, for_static)      ? REACH_STATIC
           : is_among(variable, for_elsewhere) ? REACH_ELSEWHERE
           : is_among(variable, for_nobody)    ? REACH_NOBODY
                                               : REACH_THIS_HOST;
}

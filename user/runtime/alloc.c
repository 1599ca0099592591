#include "user/runtime/alloc.h"

#include "lib/channel/wire.h"

static void *checked(void *memory)
{
    if (!memory) {
        fputs("libbaremeter: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *bmrt_resize(void *array, size_t count, size_t size)
{
    return checked(reallocarray(array, count ? count : 1, size));
}

char *bmrt_copy(const char *text)
{
    return checked(strdup(text));
}

FILE *bmrt_open_text(char **text, size_t *size)
{
    return checked(open_memstream(text, size));
}

char *bmrt_word(const char *text)
{
    char *word;
    size_t size;
    FILE *out = bmrt_open_text(&word, &size);
    wire_put(out, text);
    return checked(fclose(out) == 0 ? word : NULL);
}

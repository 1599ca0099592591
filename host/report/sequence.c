#include "host/report/sequence.h"

#include <errno.h>
#include <stdio.h>

#define HAS_DETAIL 0x80000000u /* in a stack's number: a length and that many bytes follow */

/* Items of one profile that lie together in the file. */
struct stretch {
    uint32_t profile;
    long start;
    uint64_t count;
};

struct sequence {
    FILE *file;
    int failure; /* errno, where there is no file */
    GArray *stretches;
};

struct sequence *sequence_new(void)
{
    struct sequence *sequence = g_new(struct sequence, 1);
    sequence->file = tmpfile();
    sequence->failure = errno;
    sequence->stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    return sequence;
}

void sequence_free(struct sequence *sequence)
{
    if (sequence->file)
        fclose(sequence->file);
    g_array_unref(sequence->stretches);
    g_free(sequence);
}

void sequence_add(struct sequence *sequence, const struct sequence_item *item)
{
    GArray *all = sequence->stretches;
    if (!sequence->file)
        return;
    if (!all->len || g_array_index(all, struct stretch, all->len - 1).profile != item->profile)
        g_array_append_vals(all, &(struct stretch){item->profile, ftell(sequence->file), 0}, 1);
    g_array_index(all, struct stretch, all->len - 1).count++;

    const uint32_t words[] = {item->stack | (item->detail ? HAS_DETAIL : 0),
                              (uint32_t)item->detail_bytes};
    fwrite_unlocked(words, sizeof *words, item->detail ? 2 : 1, sequence->file);
    if (item->detail)
        fwrite_unlocked(item->detail, 1, item->detail_bytes, sequence->file);
}

static bool read_item(FILE *file, struct sequence_item *item, GByteArray *room)
{
    uint32_t stack, bytes = 0;
    if (fread(&stack, sizeof stack, 1, file) != 1 ||
        (stack & HAS_DETAIL && fread(&bytes, sizeof bytes, 1, file) != 1))
        return false;
    if (bytes > room->len)
        g_byte_array_set_size(room, bytes);
    item->stack = stack & ~HAS_DETAIL;
    item->detail = bytes ? room->data : NULL;
    item->detail_bytes = bytes;
    return !bytes || fread(room->data, bytes, 1, file) == 1;
}

bool sequence_replay(struct sequence *sequence, uint32_t profile,
                     void (*visit)(const struct sequence_item *, void *context), void *context,
                     struct error *err)
{
    if (!sequence->file || fflush(sequence->file) != 0 || ferror(sequence->file))
        return fail(err, "cannot write a temporary file: %s",
                    g_strerror(sequence->file ? errno : sequence->failure));
    g_autoptr(GByteArray) room = g_byte_array_new();
    struct sequence_item item = {.profile = profile};
    for (guint i = 0; i < sequence->stretches->len; i++) {
        const struct stretch *stretch = &g_array_index(sequence->stretches, struct stretch, i);
        if (stretch->profile != profile)
            continue;
        fseek(sequence->file, stretch->start, SEEK_SET);
        for (uint64_t j = 0; j < stretch->count; j++) {
            if (!read_item(sequence->file, &item, room))
                return fail(err, "cannot read a temporary file: %s", g_strerror(errno));
            visit(&item, context);
        }
    }
    return true;
}

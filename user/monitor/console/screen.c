#include "user/monitor/console/screen.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"

#define KEPT_ROWS   2000
#define TAB_COLUMNS 8

#define WHITE  0xffffff
#define GREY   0xd8d8d8
#define YELLOW 0xffe060
#define PINK   0xff9090
#define BLUE   0x1f4f9f
#define GREEN  0x106a28
#define RED    0xa81818

#define COLUMNS   (monitor.machine.screen_columns)
#define BODY_ROWS (monitor.machine.screen_rows - 2)

static char *kept[KEPT_ROWS]; /* a ring: row n is at n % KEPT_ROWS */
static size_t row_count;

static char pending[ABI_MAX_COLUMNS + 1]; /* the row under way */
static size_t pending_size;
static bool wrapped, in_record;

static struct abi_row *shown;
static time_t shown_at;
static size_t next_page; /* its first row */
static char *last_word;
static bool last_word_warns;

static const char *row_at(size_t n)
{
    return n < row_count ? kept[n % KEPT_ROWS] : "";
}

static size_t oldest_row(void)
{
    return row_count > KEPT_ROWS ? row_count - KEPT_ROWS : 0;
}

/* A large framebuffer is slow, so only what changes is drawn. */
static void draw(uint32_t number, const char *text, uint32_t ink, uint32_t paper)
{
    if (!shown)
        shown = xcalloc(monitor.machine.screen_rows, sizeof *shown);
    struct abi_row row = {.row = number, .ink = ink, .paper = paper};
    const uint32_t length = (uint32_t)strnlen(text, COLUMNS);
    memset(row.text, ' ', sizeof row.text);
    memcpy(row.text, text, length);
    row.size = paper ? COLUMNS : length;
    if (!memcmp(&row, &shown[number], sizeof row))
        return;
    const uint32_t old_size = shown[number].size;
    shown[number] = row;
    row.size = row.size > old_size ? row.size : old_size;
    backend->draw(&row);
}

static void draw_bar(uint32_t number, const char *left, const char *right, uint32_t paper)
{
    const int room = (int)COLUMNS - (int)strlen(right) - 3;
    char *text = xasprintf(" %-*.*s %s", room, room, left, right);
    draw(number, text, WHITE, paper);
    free(text);
}

static uint32_t ink_of(const char *text)
{
    if (text_begins(text, "error: ") || text_begins(text, "warning: ") ||
        text_begins(text, "not ok "))
        return PINK;
    return text_begins(text, "Job ") ? YELLOW : GREY;
}

static void draw_body(size_t first, size_t end)
{
    for (uint32_t i = 0; i < BODY_ROWS; i++) {
        const char *text = first + i < end ? row_at(first + i) : "";
        draw(1 + i, text, ink_of(text), 0);
    }
    shown_at = time(NULL);
}

static void draw_latest(void)
{
    draw_body(row_count > BODY_ROWS ? row_count - BODY_ROWS : 0, row_count);
}

static void end_row(void)
{
    char **place = &kept[row_count++ % KEPT_ROWS];
    free(*place);
    *place = xstrndup(pending, pending_size);
    pending_size = 0;
}

static void add(char c)
{
    if (pending_size == COLUMNS) {
        end_row();
        wrapped = true;
    }
    pending[pending_size++] = c;
    pending[pending_size] = '\0';
    if (!wrapped && !strcmp(pending, LOG_RECORD_START)) {
        in_record = true;
        pending_size = 0;
    }
}

void screen_write(const char *bytes, size_t size)
{
    const size_t rows_before = row_count;
    for (size_t i = 0; COLUMNS && i < size; i++) {
        const unsigned char c = (unsigned char)bytes[i];
        if (c == '\n') {
            if (!in_record)
                end_row();
            in_record = wrapped = false;
        } else if (!in_record && c == '\t') {
            do
                add(' ');
            while (pending_size % TAB_COLUMNS && pending_size < COLUMNS);
        } else if (!in_record && (c & 0xc0) != 0x80) {
            add((char)c); /* the font is ASCII: the first byte of anything else shows as '?' */
        }
    }
    if (row_count != rows_before && time(NULL) != shown_at)
        draw_latest();
}

void screen_progress(uint64_t job, uint64_t jobs, const char *line)
{
    if (!COLUMNS || last_word)
        return;
    char *text = xasprintf("Running job %" PRIu64 " of %" PRIu64 ": %s", job, jobs, line);
    draw_bar(0, text, "baremeter", BLUE);
    draw_latest();
    free(text);
}

/* A page ends before a job that would be split, unless that leaves it mostly empty. */
static size_t page_end(size_t first)
{
    if (row_count - first <= BODY_ROWS)
        return row_count;
    for (size_t end = first + BODY_ROWS; end > first + BODY_ROWS / 3; end--)
        if (text_begins(row_at(end), "Job "))
            return end;
    return first + BODY_ROWS;
}

/* Returns where the next page begins. */
static size_t draw_page(size_t first)
{
    size_t page = 0, pages = 0;
    for (size_t at = oldest_row(); at < row_count; at = page_end(at), pages++)
        page += at <= first;
    char *left =
        xasprintf("Finished %" PRIu64 " job%s, %s.%s", monitor.jobs, monitor.jobs == 1 ? "" : "s",
                  monitor.status ? "with errors" : "no errors",
                  oldest_row() ? " The earliest lines are only in the log." : "");
    char *right = pages > 1 ? xasprintf("page %zu of %zu", page, pages) : xstrdup("baremeter");
    draw_bar(0, left, right, monitor.status ? RED : GREEN);
    draw_body(first, page_end(first));
    draw_bar(1 + BODY_ROWS, last_word, "", last_word_warns ? RED : BLUE);
    free(left);
    free(right);
    return page_end(first) < row_count ? page_end(first) : oldest_row();
}

void screen_results(const char *sentence, bool warns)
{
    free(last_word);
    last_word = xstrdup(sentence);
    last_word_warns = warns;
    if (COLUMNS)
        next_page = draw_page(oldest_row());
}

bool screen_has_pages(void)
{
    return COLUMNS && page_end(oldest_row()) < row_count;
}

void screen_turn_page(void)
{
    next_page = draw_page(next_page);
}

#include "lib/base/fold.h"

#include <string.h>
#include <sys/ioctl.h>

#include "lib/base/text.h"

/* The space at which a line that begins in `column` ends, or NULL if it needs no break. */
static const char *find_break(const char *text, size_t column, unsigned width)
{
    const char *space = NULL, *colon = NULL;
    bool in_command = false; /* which must stay on one line, to be pasted */
    for (const char *at = text; *at && *at != '\n'; at++) {
        if (*at == ' ' && at > text && !in_command) {
            space = at;
            colon = at[-1] == ':' && column > width / 2 ? at : colon;
        }
        in_command |= text_begins(at, "sudo ");
        column += (*at & 0xc0) != 0x80; /* UTF-8's later bytes take no room */
        if (column > width && space)
            return colon ? colon : space; /* a remedy reads best from the start of a line */
    }
    return NULL;
}

void fold_write(const char *lead, const char *text, unsigned indent, unsigned width, FILE *out)
{
    size_t column = strlen(lead);
    for (const char *end; width && (end = find_break(text, column, width)); column = indent) {
        fprintf(out, "%s%.*s\n%*s", lead, (int)(end - text), text, (int)indent, "");
        lead = "";
        text = end + 1;
    }
    fprintf(out, "%s%s\n", lead, text);
}

unsigned terminal_columns(FILE *out)
{
    struct winsize window;
    return ioctl(fileno(out), TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

#include "host/report/writing.h"

#include <glib.h>
#include <string.h>

#include "lib/base/fold.h"

void markup(FILE *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, args);
    va_end(args);
    fputs(text, out);
}

void markdown_write(const char *text, FILE *out)
{
    for (; *text; text++)
        fprintf(out, "%s%c", strchr("\\`*_[]<>|&~$#@!", *text) ? "\\" : "", *text);
}

void sentence_write(const char *lead, const char *text, FILE *out)
{
    fold_write(lead, text, (unsigned)strspn(lead, " ") + 2, terminal_columns(out), out);
}

void document_write(const json_t *document, FILE *out)
{
    json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putc('\n', out);
}

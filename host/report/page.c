#include "host/report/page.h"

#include "host/report/assets.h"
#include "host/report/writing.h"

void page_begin(const char *command, const char *title, FILE *out)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          out);
    markup(out, "<title>baremeter: %s</title>\n", title);
    fprintf(out, "<style>\n%s%s</style></head>\n<body><h1>baremeter <span>%s</span></h1>\n",
            asset_flame_css, asset_report_css, command);
}

void page_end(FILE *out)
{
    fprintf(out, "<script type=\"module\">\n%s%s</script></body></html>\n", asset_flame_js,
            asset_report_js);
}

void page_banner(const char *class, const char *lead, const char *text, FILE *out)
{
    markup(out, "<p class=\"banner %s\"><strong>%s</strong> %s</p>\n", class, lead, text);
}

void page_graph(const struct flame *flame, const char *const *keys, const char *hint, FILE *out)
{
    fputs("<div class=\"controls\">"
          "<input type=\"search\" placeholder=\"Search functions\" aria-label=\"Search functions\">"
          "<button>Reset</button><output></output>",
          out);
    for (; *keys; keys += 2)
        markup(out, "<span class=\"key %s\">%s</span>", keys[0], keys[1]);
    fputs("</div>\n<div class=\"graph\">", out);
    flame_write(flame, FLAME_DOWN, out);
    markup(out, "</div><p class=\"detail\">Click a frame to zoom, and press Esc to reset.%s</p>\n",
           hint);
}

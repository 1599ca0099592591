/* The monitor lays out the text. Drawing is here so that a panic can be seen without a UART. */
#include "drivers/screen.h"

#include "boot/boot.h"
#include "kernel/console.h"
#include "kernel/memory/frames.h"

#define GLYPH_WIDTH  8
#define GLYPH_HEIGHT 16

/* Glyphs are enlarged while this much text still fits. */
#define LEAST_COLUMNS 120
#define LEAST_ROWS    30

extern const uint8_t font[][GLYPH_HEIGHT];

static const struct boot_framebuffer *const mode = &boot.framebuffer;
static volatile uint8_t *pixels; /* write-combining, so never read */
static uint32_t scale;

static uint32_t pixel_of(uint32_t rgb)
{
    uint32_t pixel = 0;
    for (unsigned i = 0; i < COUNT(mode->channels); i++)
        pixel |= field(rgb, 23 - 8 * i, 16 - 8 * i) << mode->channels[i].bits >>
                 8 << mode->channels[i].shift;
    return pixel;
}

static volatile uint8_t *put_pixel(volatile uint8_t *at, uint32_t pixel)
{
    if (mode->pixel_bytes == sizeof pixel)
        *(volatile uint32_t *)at = pixel;
    else
        for (uint32_t i = 0; i < mode->pixel_bytes; i++)
            at[i] = (uint8_t)(pixel >> 8 * i);
    return at + mode->pixel_bytes;
}

static void draw(uint32_t row, const char *text, size_t size, uint32_t ink, uint32_t paper)
{
    const uint32_t colours[] = {pixel_of(paper), pixel_of(ink)}, height = GLYPH_HEIGHT * scale;
    for (uint32_t y = 0; y < height; y++) {
        volatile uint8_t *at = pixels + (uint64_t)(row * height + y) * mode->pitch;
        for (size_t i = 0; i < size; i++) {
            const int shown = text[i] >= ' ' && text[i] <= '~' ? (uint8_t)text[i] : '?';
            const uint8_t bits = font[shown - ' '][y / scale];
            for (unsigned x = GLYPH_WIDTH; x--;)
                for (uint32_t again = 0; again < scale; again++)
                    at = put_pixel(at, colours[bits >> x & 1]);
        }
    }
}

void screen_init(void)
{
    static const char greeting[] = "baremeter is starting";
    if (pixels || !mode->address || mode->width < 320 || mode->height < 200 ||
        mode->pixel_bytes > 4)
        return;
    const uint64_t bytes = (uint64_t)mode->pitch * mode->height;
    pixels = memset(physical(mode->address), 0, bytes);
    scale = (uint32_t)max(1, min(mode->width / (GLYPH_WIDTH * LEAST_COLUMNS),
                                 mode->height / (GLYPH_HEIGHT * LEAST_ROWS)));
    screen = (struct screen){
        .columns = (uint32_t)min(mode->width / (GLYPH_WIDTH * scale), ABI_MAX_COLUMNS),
        .rows = mode->height / (GLYPH_HEIGHT * scale),
        .draw = draw,
    };
    draw(0, greeting, sizeof greeting - 1, 0xffffff, 0);
}

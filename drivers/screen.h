/* Rows of text on the loader's framebuffer. */
#pragma once

/* Makes it the console's screen, if there is one. The framebuffer must be mapped. */
void screen_init(void);

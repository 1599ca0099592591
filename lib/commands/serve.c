#include "lib/job/job.h"

static const struct command serve = {
    .name = "serve",
    .summary = "as a job of a boot image: wait for work on the serial port",
    .details = "Once the boot's other jobs have run, the machine takes jobs from --target\n"
               "serial: and cmd:, and from a person at a terminal. The image's menu offers the\n"
               "same.",
    .example = "image - -o usb.img <<< serve",
    .flags = COMMAND_IN_FILE,
};

COMMAND(serve);

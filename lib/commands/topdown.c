#include "lib/commands/topdown.h"

const union topdown_options topdown_options = {
    .topdown = {"topdown", 0, OPTION_FLAG, NULL, "show what became of the pipeline's slots", 0, 0},
    .level = {"td-level", 0, OPTION_NUMBER, "N", "as --topdown, to level 1 or 2 (default: deepest)",
              1, 2},
};

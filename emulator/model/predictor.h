/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A branch predictor. Each call learns an outcome, and tells whether it was mispredicted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PREDICTOR_BITS     14
#define TARGET_BITS        12
#define RETURN_STACK_DEPTH 32

/* All zeros is one that has seen nothing. */
struct predictor {
    uint64_t history; /* the directions of conditional branches; the latest 16 count */
    uint64_t path;    /* the targets of the latest indirect ones */
    uint8_t depth;
    uint64_t returns[RETURN_STACK_DEPTH];

    /* Where an entry for the history exists, it overrides the one for the address alone. */
    uint8_t directions[1 << PREDICTOR_BITS];
    struct history_entry {
        uint8_t tag, counter;
    } directions_by_history[1 << PREDICTOR_BITS];
    uint32_t targets[1 << TARGET_BITS];
    struct path_entry {
        uint32_t tag, target;
    } targets_by_path[1 << TARGET_BITS];
};

bool predict_direction(struct predictor *predictor, uint64_t address, bool taken);
bool predict_target(struct predictor *predictor, uint64_t address, uint64_t target);
bool predict_return(struct predictor *predictor, uint64_t target);
void predict_call(struct predictor *predictor, uint64_t return_address);

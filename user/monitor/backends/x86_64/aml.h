/* The one thing that is wanted from ACPI's bytecode, found without running it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Finds `Name(_S5, Package() {a, b, ...})`: the sleep types that switch the machine off. */
bool aml_find_off(const uint8_t *code, size_t size, uint8_t types[2]);

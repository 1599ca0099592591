/* The flattened device tree. A node is libfdt's offset: 0 is the root, and a negative one is none.
 */
#pragma once

#include "kernel/base.h"

#define DEVICETREE_HEADER_BYTES 40

/* From the header alone; 0 if it is no device tree. */
uint64_t devicetree_size(const void *header);

/* The tree must stay where it is for the calls below. The second also fills `boot` from it. */
bool devicetree_use(const void *tree);
bool devicetree_read(const void *tree);
bool devicetree_in_use(void);

int devicetree_node(const char *path);
int devicetree_console(void);
int devicetree_next_cpu(int after); /* -1 for the first */

/* `kinds` is compatible strings with spaces between, each with at most one `*` for any text. */
bool devicetree_is(int node, const char *kinds);
int devicetree_find(int after, const char *kinds); /* skips disabled nodes */

/* An entry of `reg`, as the CPU addresses it. */
bool devicetree_region(int node, uint32_t index, uint64_t *address, uint64_t *size);

uint64_t devicetree_number(int node, const char *name, uint64_t absent); /* of one cell or two */
bool devicetree_cell(int node, const char *name, uint32_t index, uint32_t *value);
const char *devicetree_text(int node, const char *name); /* or NULL */
bool devicetree_says(int node, const char *name, const char *text);

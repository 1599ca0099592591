/* A server describes itself by ACPI. The rest of this directory reads only a device tree. */
#pragma once

/* Makes the tree that says the same as the tables, and puts it to use. After memory_init. */
void acpi_tree_make(void);

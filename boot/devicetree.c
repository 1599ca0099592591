/* Devicetree Specification 0.4: "Standard Properties" and "Device Node Requirements". */
#include "boot/devicetree.h"

#include "boot/boot.h"
#include "boot/libfdt_env.h"

/* After that, which replaces a header of libfdt's. */
#include <libfdt.h>

#define MOST_BYTES (2 * MIB) /* by Linux's boot protocol */

static const void *fdt;

/* What is left to read of a property. */
struct cells {
    const fdt32_t *at;
    int count;
};

static struct cells cells_of(int node, const char *name)
{
    int bytes;
    const fdt32_t *const at = fdt_getprop(fdt, node, name, &bytes);
    return (struct cells){at, at ? bytes / 4 : 0};
}

/* Of a wider number, such as a PCI address, the low 64 bits remain. */
static bool take(struct cells *cells, int count, uint64_t *value)
{
    if (count < 0 || count > cells->count)
        return false;
    cells->count -= count;
    for (*value = 0; count--;)
        *value = *value << 32 | fdt32_ld(cells->at++);
    return true;
}

uint64_t devicetree_number(int node, const char *name, uint64_t absent)
{
    struct cells cells = cells_of(node, name);
    uint64_t value;
    return cells.count && take(&cells, cells.count > 1 ? 2 : 1, &value) ? value : absent;
}

bool devicetree_cell(int node, const char *name, uint32_t index, uint32_t *value)
{
    const struct cells cells = cells_of(node, name);
    if (index >= (uint32_t)cells.count)
        return false;
    *value = fdt32_ld(cells.at + index);
    return true;
}

const char *devicetree_text(int node, const char *name)
{
    return fdt_stringlist_get(fdt, node, name, 0, NULL);
}

bool devicetree_says(int node, const char *name, const char *text)
{
    return fdt_stringlist_search(fdt, node, name, text) >= 0;
}

int devicetree_node(const char *path)
{
    return fdt_path_offset(fdt, path);
}

static bool is_enabled(int node)
{
    return !devicetree_text(node, "status") || devicetree_says(node, "status", "okay") ||
           devicetree_says(node, "status", "ok");
}

/* The pattern ends at a space. */
static bool matches(const char *pattern, const char *text)
{
    for (; *pattern && *pattern != ' '; pattern++, text++) {
        if (*pattern == '*')
            return matches(pattern + 1, text) || (*text && matches(pattern, text + 1));
        if (*pattern != *text)
            return false;
    }
    return !*text;
}

bool devicetree_is(int node, const char *kinds)
{
    const char *kind;
    for (int i = 0; (kind = fdt_stringlist_get(fdt, node, "compatible", i, NULL)); i++)
        for (const char *pattern = kinds; *pattern; pattern++)
            if ((pattern == kinds || pattern[-1] == ' ') && matches(pattern, kind))
                return true;
    return false;
}

int devicetree_find(int after, const char *kinds)
{
    do
        after = fdt_next_node(fdt, after, NULL);
    while (after >= 0 && !(devicetree_is(after, kinds) && is_enabled(after)));
    return after;
}

/* A CPU that is "disabled" is only waiting to be started. */
int devicetree_next_cpu(int after)
{
    do
        after = after < 0 ? fdt_first_subnode(fdt, devicetree_node("/cpus"))
                          : fdt_next_subnode(fdt, after);
    while (after >= 0 && (!devicetree_says(after, "device_type", "cpu") ||
                          devicetree_says(after, "status", "fail")));
    return after;
}

/* The path may be an alias, and a colon and the line's settings may follow it. */
int devicetree_console(void)
{
    const char *const path = devicetree_text(devicetree_node("/chosen"), "stdout-path");
    int length = 0;
    while (path && path[length] && path[length] != ':')
        length++;
    return length ? fdt_path_offset_namelen(fdt, path, length) : -1;
}

/* From a bus's addresses to its parent's. Empty `ranges` mean that they are the same. */
static bool translate(int bus, int parent, uint64_t *address)
{
    struct cells ranges = cells_of(bus, "ranges");
    if (!ranges.count)
        return ranges.at != NULL;
    uint64_t inner, outer, size;
    while (take(&ranges, fdt_address_cells(fdt, bus), &inner) &&
           take(&ranges, fdt_address_cells(fdt, parent), &outer) &&
           take(&ranges, fdt_size_cells(fdt, bus), &size)) {
        if (*address - inner < size) {
            *address += outer - inner;
            return true;
        }
    }
    return false;
}

bool devicetree_region(int node, uint32_t index, uint64_t *address, uint64_t *size)
{
    int bus = fdt_parent_offset(fdt, node);
    struct cells reg = cells_of(node, "reg");
    for (uint32_t i = 0; i <= index; i++)
        if (!take(&reg, fdt_address_cells(fdt, bus), address) ||
            !take(&reg, fdt_size_cells(fdt, bus), size))
            return false;
    for (int parent; bus > 0; bus = parent)
        if (!translate(bus, parent = fdt_parent_offset(fdt, bus), address))
            return false;
    return true;
}

static void each_region(int node, void (*visit)(uint64_t address, uint64_t size))
{
    uint64_t address, size;
    for (uint32_t i = 0; is_enabled(node) && devicetree_region(node, i, &address, &size); i++)
        visit(address, size);
}

static void read_memory(void)
{
    int node;
    fdt_for_each_subnode (node, fdt, 0)
        if (devicetree_says(node, "device_type", "memory"))
            each_region(node, boot_add_ram);

    const int reserved = devicetree_node("/reserved-memory");
    if (reserved >= 0)
        fdt_for_each_subnode (node, fdt, reserved)
            each_region(node, boot_remove_ram);
    uint64_t address, size;
    for (int i = 0; i < fdt_num_mem_rsv(fdt); i++)
        if (fdt_get_mem_rsv(fdt, i, &address, &size) == 0)
            boot_remove_ram(address, size);
}

uint64_t devicetree_size(const void *header)
{
    return fdt_magic(header) == FDT_MAGIC && fdt_totalsize(header) <= MOST_BYTES
               ? fdt_totalsize(header)
               : 0;
}

bool devicetree_use(const void *tree)
{
    fdt = fdt_check_header(tree) == 0 ? tree : NULL;
    return fdt;
}

bool devicetree_in_use(void)
{
    return fdt;
}

bool devicetree_read(const void *tree)
{
    if (!devicetree_use(tree))
        return false;
    read_memory();
    const int chosen = devicetree_node("/chosen");
    boot_set_command_line(devicetree_text(chosen, "bootargs") ?: "");
    const uint64_t start = devicetree_number(chosen, "linux,initrd-start", 0);
    const uint64_t end = devicetree_number(chosen, "linux,initrd-end", 0);
    if (start != end)
        boot_add_module(start, end);
    return true;
}

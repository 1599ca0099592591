#include "host/symbols/unwind.h"

#include <dwarf.h>
#include <stdlib.h>

#include "lib/log/log.h"

#define WORD_BYTES 8

/* The stack pointer's DWARF number, from each psABI. */
#define X86_64_SP  7
#define AARCH64_SP 31

enum rule_kind {
    NO_RULE,   /* nothing is known, so the chain is trusted */
    FRAMED,    /* the function has its frame, so the chain begins with its caller */
    OUTERMOST, /* it has no caller */
    IN_LINK,   /* its return address is in the link register */
    ON_STACK,  /* its return address is at a known distance from the stack pointer */
};

struct rule {
    uint64_t address; /* the key */
    enum rule_kind kind;
    uint64_t frame_bytes;  /* from the stack pointer to the caller's */
    uint64_t return_bytes; /* from the stack pointer to the return address */
};

struct unwinder {
    Dwarf_CFI *eh_frame, *debug_frame;
    struct span text, entry;
    bool arm;
    GHashTable *rules;
};

struct unwinder *unwinder_new(Elf *elf, Dwarf *dwarf, struct span text, struct span entry, bool arm)
{
    struct unwinder *unwinder = g_new(struct unwinder, 1);
    *unwinder = (struct unwinder){
        .eh_frame = dwarf_getcfi_elf(elf),
        .debug_frame = dwarf_getcfi(dwarf),
        .text = text,
        .entry = entry,
        .arm = arm,
        .rules = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
    };
    return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
    dwarf_cfi_end(unwinder->eh_frame);
    g_hash_table_unref(unwinder->rules);
    g_free(unwinder);
}

static enum rule_kind read_rule(const struct unwinder *unwinder, Dwarf_Frame *frame,
                                struct rule *rule)
{
    Dwarf_Op *cfa, *saved, storage[3];
    size_t cfa_ops, saved_ops;
    const int return_register = dwarf_frame_info(frame, NULL, NULL, NULL);
    if (dwarf_frame_cfa(frame, &cfa, &cfa_ops) != 0 || cfa_ops != 1 || cfa->atom != DW_OP_bregx ||
        dwarf_frame_register(frame, return_register, storage, &saved, &saved_ops) != 0)
        return NO_RULE;
    if (cfa->number != (unwinder->arm ? AARCH64_SP : X86_64_SP))
        return FRAMED;

    rule->frame_bytes = cfa->number2;
    if (saved_ops == 0) /* libdw tells "undefined" from "same value" by the pointer */
        return saved ? OUTERMOST : IN_LINK;
    if (saved_ops != 2 || saved[0].atom != DW_OP_call_frame_cfa ||
        saved[1].atom != DW_OP_plus_uconst)
        return NO_RULE;
    rule->return_bytes = rule->frame_bytes + saved[1].number;
    return ON_STACK;
}

static const struct rule *find_rule(struct unwinder *unwinder, uint64_t address)
{
    struct rule *rule = g_hash_table_lookup(unwinder->rules, &address);
    if (rule)
        return rule;
    rule = g_new0(struct rule, 1);
    rule->address = address;
    Dwarf_Frame *frame;
    /* A compiler gives a `_start` in C the tables of any other function, but nothing called it. */
    if (address >= unwinder->entry.start && address < unwinder->entry.end) {
        rule->kind = OUTERMOST;
    } else if (dwarf_cfi_addrframe(unwinder->eh_frame, address, &frame) == 0 ||
               dwarf_cfi_addrframe(unwinder->debug_frame, address, &frame) == 0) {
        rule->kind = read_rule(unwinder, frame, rule);
        free(frame);
    }
    g_hash_table_add(unwinder->rules, rule);
    return rule;
}

static uint64_t top_word(const struct unwind_sample *sample, uint64_t slot)
{
    for (size_t i = 0; i < sample->top_count; i++)
        if (sample->top_slots[i] == sample->first_slot + slot)
            return sample->top_values[i];
    return UNWIND_GAP;
}

/* Code without frame pointers uses that register for data, so a chain may turn to nonsense. */
static size_t sound_links(const struct unwinder *unwinder, uint64_t base,
                          const struct unwind_sample *sample)
{
    size_t count = 0;
    while (count < sample->chain_count && sample->chain[count] - base > unwinder->text.start &&
           sample->chain[count] - base <= unwinder->text.end)
        count++;
    return count;
}

size_t unwind(struct unwinder *unwinder, uint64_t base, const struct unwind_sample *sample,
              uint64_t *callers, size_t room)
{
    const size_t links = sound_links(unwinder, base, sample);
    size_t count = 0;
    for (uint64_t pc = sample->ip, sp_bytes = 0; count < room;) {
        const struct rule *rule = find_rule(unwinder, pc - base);
        if (rule->kind == OUTERMOST)
            return count;
        if (rule->kind == FRAMED && links == 0)
            callers[count++] = UNWIND_GAP;
        if (rule->kind == NO_RULE || rule->kind == FRAMED || (rule->kind == IN_LINK && count > 0))
            break;

        const uint64_t slot = (sp_bytes + rule->return_bytes) / WORD_BYTES;
        const uint64_t caller = rule->kind == IN_LINK  ? top_word(sample, LOG_LINK_SLOT)
                                : slot < LOG_LINK_SLOT ? top_word(sample, slot)
                                                       : UNWIND_GAP;
        /* Arm's tables stay relative to the stack pointer after the frame is made. */
        if (unwinder->arm && rule->kind == ON_STACK && links > 0 &&
            (caller == UNWIND_GAP || caller == sample->chain[0]))
            break;
        callers[count++] = caller;
        if (caller == UNWIND_GAP)
            break;
        pc = caller - 1; /* within the call, which may be its function's last instruction */
        sp_bytes += rule->frame_bytes;
    }
    for (size_t i = 0; i < links && count < room; i++)
        callers[count++] = sample->chain[i];
    return count;
}

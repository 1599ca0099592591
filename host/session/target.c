#include "host/session/target.h"
#include "lib/job/options.h"

#include <string.h>

REGISTRY(targets, target);

static bool comes_before(const struct target *a, const struct target *b)
{
    return a->preference != b->preference ? a->preference > b->preference
                                          : strcmp(a->name, b->name) < 0;
}

const struct target *target_at(size_t index)
{
    for (size_t i = 0; i < REGISTRY_COUNT(targets); i++) {
        size_t rank = 0;
        for (size_t j = 0; j < REGISTRY_COUNT(targets); j++)
            rank += comes_before(REGISTRY_AT(targets, j), REGISTRY_AT(targets, i));
        if (rank == index)
            return REGISTRY_AT(targets, i);
    }
    return NULL;
}

bool target_needs_argument(const struct target *target)
{
    return target->argument && *target->argument == ':';
}

bool target_is_auto(const struct boot *boot)
{
    return !strcmp(job_text(boot->options, &boot_options.target, "auto"), "auto");
}

static const struct target *choose_best(const struct boot *boot, struct error *err)
{
    const struct target *target;
    struct error why = {"no target is built in"};
    for (size_t i = 0; (target = target_at(i)) && target->preference; i++)
        if (!target->usable || target->usable(boot, &why))
            return target;
    *err = why;
    return NULL;
}

static const struct target *find(const char *name, struct error *err)
{
    g_autoptr(GString) names = g_string_new("auto");
    const struct target *target;
    for (size_t i = 0; (target = target_at(i)); i++) {
        if (!strcmp(target->name, name))
            return target;
        g_string_append_printf(names, ", %s%s", target->name,
                               target->argument ? target->argument : "");
    }
    fail(err, "there is no target '%s': choose from %s", name, names->str);
    return NULL;
}

static bool make_ready(const struct target *target, const struct boot *boot, struct error *err)
{
    if (target_needs_argument(target) && (!boot->argument || !*boot->argument))
        return fail(err, "this target is written %s%s", target->name, target->argument);

    struct error why;
    if (!target->usable || target->usable(boot, &why))
        return true;
    return target->set_up ? target->set_up(boot, err) : fail(err, "%s", why.text);
}

const struct target *target_named(struct boot *boot, struct error *err)
{
    const char *text = job_text(boot->options, &boot_options.target, ""),
               *colon = strchrnul(text, ':');
    boot->argument = *colon ? colon + 1 : NULL;
    g_autofree char *name = g_strndup(text, (size_t)(colon - text));
    const struct target *target = find(name, err);
    if (!target || !boot->argument || target->argument)
        return target;
    fail(err, "target %s takes nothing after its name", target->name);
    return NULL;
}

const struct target *target_choose(struct boot *boot, struct error *err)
{
    if (target_is_auto(boot))
        return choose_best(boot, err);
    const struct target *target = target_named(boot, err);
    return target && make_ready(target, boot, err) ? target : NULL;
}

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* -device baremeter-pmu: takes the part and switches, and gives every CPU a PMU. */
#include "vcpu.h"

#include "hw/qdev-core.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qobject/qdict.h"
#include "system/cpu-timers.h"
#include "system/reset.h"
#include "translations.h"

#define TYPE_BAREMETER_PMU "baremeter-pmu"

bool baremeter_present;
struct config baremeter_config;

static bool accept_unless(char *problem, Error **errp)
{
    if (!problem)
        return true;
    error_setg(errp, "%s", problem);
    g_free(problem);
    return false;
}

static void set_option(const char *name, const char *text, Error **errp)
{
    if (baremeter_present)
        error_setg(errp, "one " TYPE_BAREMETER_PMU " serves all CPUs");
    else if (!strcmp(name, "translations"))
        translations_keep_in(text);
    else
        accept_unless(config_set(&baremeter_config, name, text), errp);
}

static void set_property(Object *object G_GNUC_UNUSED, Visitor *visitor, const char *name,
                         void *opaque G_GNUC_UNUSED, Error **errp)
{
    g_autofree char *text = NULL;

    if (visit_type_str(visitor, name, &text, errp))
        set_option(name, text, errp);
}

bool baremeter_check_options(DeviceState *dev, const QDict *options, Error **errp)
{
    if (!object_dynamic_cast(OBJECT(dev), TYPE_BAREMETER_PMU))
        return true;
    for (const QDictEntry *e = qdict_first(options); e; e = qdict_next(options, e)) {
        if (!object_property_find(OBJECT(dev), e->key))
            return accept_unless(config_set(&baremeter_config, e->key, ""), errp);
    }
    return true;
}

/* Each CPU makes its PMU anew at its next poll. INIT, as on silicon, leaves the PMU alone. */
static void drop_pmus(void *opaque G_GNUC_UNUSED)
{
    for (CPUState *cs = first_cpu; cs; cs = CPU_NEXT(cs))
        g_clear_pointer(&X86_CPU(cs)->env.pmu_vcpu, vcpu_free);
}

static void realize_pmu(DeviceState *dev G_GNUC_UNUSED, Error **errp)
{
    baremeter_config.tsc_is_1ghz = icount_enabled();
    if (!accept_unless(config_finish(&baremeter_config), errp))
        return;
    baremeter_present = true;
    qemu_register_reset(drop_pmus, NULL);
}

static void add_property(ObjectClass *class, const char *name, const char *help)
{
    object_class_property_add(class, name, "str", NULL, set_property, NULL, NULL);
    object_class_property_set_description(class, name, help);
}

static void init_pmu_class(ObjectClass *class, void *data G_GNUC_UNUSED)
{
    DeviceClass *device = DEVICE_CLASS(class);

    device->desc = "a performance monitoring unit for every CPU";
    device->realize = realize_pmu;
    device->hotpluggable = false;
    set_bit(DEVICE_CATEGORY_CPU, device->categories);

    config_init(&baremeter_config);
    add_property(class, "part", "the CPU to imitate");
    add_property(class, "trace", "a file that gets a line for each access and PMI");
    add_property(class, "translations", "a file that keeps translated code for the next run");
    for (const struct config_switch *option = config_switches; option->name; option++)
        add_property(class, option->name, option->help);
}

static void register_pmu_type(void)
{
    static const TypeInfo info = {
        .name = TYPE_BAREMETER_PMU,
        .parent = TYPE_DEVICE,
        .class_init = init_pmu_class,
    };
    type_register_static(&info);
}

type_init(register_pmu_type)

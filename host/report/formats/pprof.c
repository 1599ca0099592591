/* pprof's profile.proto, gzipped, with its symbols inside. */
#include <err.h>
#include <string.h>
#include <zlib.h>

#include "host/report/describe.h"
#include "profile.pb-c.h"

#define GZIP_WINDOW_BITS (MAX_WBITS + 16) /* zlib takes the 16 to mean a gzip header */

/* Each table numbers its keys from 1, in the order of its list. */
struct numbered {
    GHashTable *numbers;
    GPtrArray *list;
};

struct builder {
    GPtrArray *memory; /* every message, to free at the end */
    struct numbered strings, mappings, locations, functions;
    GPtrArray *samples;
};

static void *allocate(struct builder *builder, size_t size)
{
    void *memory = g_malloc0(size);
    g_ptr_array_add(builder->memory, memory);
    return memory;
}

#define NEW_MESSAGE(builder, name) new_message(builder, &perftools__profiles__##name##__descriptor)

static void *new_message(struct builder *builder, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = allocate(builder, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

static uint64_t number_of(const struct numbered *table, const void *key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(table->numbers, key));
}

static uint64_t enlist(struct numbered *table, const void *key, const void *item)
{
    g_ptr_array_add(table->list, (void *)item);
    g_hash_table_insert(table->numbers, (void *)key, GSIZE_TO_POINTER(table->list->len));
    return table->list->len;
}

static int64_t string_index(struct builder *builder, const char *text)
{
    text = g_intern_string(text ? text : "");
    const uint64_t number = number_of(&builder->strings, text);
    return (int64_t)(number ? number : enlist(&builder->strings, text, text)) - 1;
}

static uint64_t mapping_id(struct builder *builder, const struct module *module)
{
    if (number_of(&builder->mappings, module))
        return number_of(&builder->mappings, module);
    Perftools__Profiles__Mapping *mapping = NEW_MESSAGE(builder, mapping);
    mapping->memory_start = module->text.start;
    mapping->memory_limit = module->text.end;
    mapping->filename = string_index(builder, module->name);
    mapping->build_id = string_index(builder, module->build_id);
    /* Or pprof would take names from whatever file now has that name. */
    mapping->has_functions = mapping->has_filenames = true;
    mapping->has_line_numbers = mapping->has_inline_frames = true;
    return mapping->id = enlist(&builder->mappings, module, mapping);
}

static uint64_t function_id(struct builder *builder, const struct frame *frame)
{
    g_autofree char *both = g_strdup_printf("%p %p", (void *)frame->function, (void *)frame->file);
    const char *key = g_intern_string(both);
    if (number_of(&builder->functions, key))
        return number_of(&builder->functions, key);
    Perftools__Profiles__Function *function = NEW_MESSAGE(builder, function);
    /* With no system name, pprof leaves the name as it is, and does not strip <...> from it. */
    function->name = string_index(builder, frame->function->name);
    function->filename = string_index(builder, frame->file);
    return function->id = enlist(&builder->functions, key, function);
}

static uint64_t location_id(struct builder *builder, const struct location *ours)
{
    if (number_of(&builder->locations, ours))
        return number_of(&builder->locations, ours);
    Perftools__Profiles__Location *location = NEW_MESSAGE(builder, location);
    location->mapping_id = mapping_id(builder, location_module(ours));
    location->address = ours->address;
    location->n_line = ours->depth;
    location->line = allocate(builder, ours->depth * sizeof(void *));
    for (unsigned i = 0; i < ours->depth; i++) {
        location->line[i] = NEW_MESSAGE(builder, line);
        location->line[i]->function_id = function_id(builder, &ours->frames[i]);
        location->line[i]->line = ours->frames[i].line;
    }
    return location->id = enlist(&builder->locations, ours, location);
}

static Perftools__Profiles__Label *new_label(struct builder *builder, const char *key,
                                             const char *text)
{
    Perftools__Profiles__Label *label = NEW_MESSAGE(builder, label);
    label->key = string_index(builder, key);
    label->str = string_index(builder, text);
    return label;
}

static void add_sample(struct builder *builder, const struct profile *profile,
                       const struct stack *stack)
{
    Perftools__Profiles__Sample *sample = NEW_MESSAGE(builder, sample);
    size_t depth = 0;
    for (const struct call *call = stack->top; call; call = call->caller)
        depth++;
    sample->location_id = allocate(builder, depth * sizeof(uint64_t));
    for (const struct call *call = stack->top; call; call = call->caller)
        sample->location_id[sample->n_location_id++] = location_id(builder, call->location);

    const int64_t values[] = {(int64_t)stack->samples, (int64_t)(stack->samples * profile->period)};
    sample->n_value = G_N_ELEMENTS(values);
    sample->value = memcpy(allocate(builder, sizeof values), values, sizeof values);

    g_autofree char *cpu = g_strdup_printf("%u", stack->cpu);
    void *const labels[] = {new_label(builder, "task", stack->task),
                            new_label(builder, "cpu", cpu)};
    sample->n_label = G_N_ELEMENTS(labels) - profile->is_histogram;
    sample->label = memcpy(allocate(builder, sizeof labels), labels, sizeof labels);
    g_ptr_array_add(builder->samples, sample);
}

static Perftools__Profiles__ValueType *new_type(struct builder *builder, const char *name,
                                                const char *unit)
{
    Perftools__Profiles__ValueType *type = NEW_MESSAGE(builder, value_type);
    type->type = string_index(builder, name);
    type->unit = string_index(builder, unit);
    return type;
}

#define SET_LIST(message, field, array)                                                            \
    ((message).n_##field = (array)->len, (message).field = (void *)(array)->pdata)

static GBytes *pack(struct builder *builder, const struct profile *first)
{
    const char *unit = g_str_equal(first->unit, "ns") ? "nanoseconds" : "count";
    Perftools__Profiles__ValueType *types[] = {new_type(builder, "samples", "count"),
                                               new_type(builder, first->event, unit)};
    g_autofree char *source = g_strconcat("source: ", describe_source(first->source), NULL);
    int64_t comment = string_index(builder, source);

    Perftools__Profiles__Profile profile = PERFTOOLS__PROFILES__PROFILE__INIT;
    profile.n_sample_type = G_N_ELEMENTS(types);
    profile.sample_type = types;
    profile.default_sample_type = types[0]->type;
    profile.period_type = types[1];
    profile.period = (int64_t)first->period;
    profile.n_comment = 1;
    profile.comment = &comment;
    SET_LIST(profile, sample, builder->samples);
    SET_LIST(profile, mapping, builder->mappings.list);
    SET_LIST(profile, location, builder->locations.list);
    SET_LIST(profile, function, builder->functions.list);
    SET_LIST(profile, string_table, builder->strings.list);

    uint8_t *bytes = g_malloc(perftools__profiles__profile__get_packed_size(&profile));
    return g_bytes_new_take(bytes, perftools__profiles__profile__pack(&profile, bytes));
}

static GBytes *encode(const GPtrArray *profiles)
{
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) samples = g_ptr_array_new();
    struct builder builder = {.memory = memory, .samples = samples};
    struct numbered *const tables[] = {&builder.strings, &builder.mappings, &builder.locations,
                                       &builder.functions};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        *tables[i] = (struct numbered){g_hash_table_new(NULL, NULL), g_ptr_array_new()};

    string_index(&builder, ""); /* the format wants it first */
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        for (guint j = 0; j < profile->modules->len; j++) /* and the main executable first */
            if (!((const struct module *)profile->modules->pdata[j])->kernel)
                mapping_id(&builder, profile->modules->pdata[j]);
        for (guint j = 0; j < profile->stacks->len; j++)
            add_sample(&builder, profile, profile->stacks->pdata[j]);
    }
    GBytes *bytes = pack(&builder, profiles->pdata[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_hash_table_unref(tables[i]->numbers);
        g_ptr_array_unref(tables[i]->list);
    }
    return bytes;
}

static void write_gzipped(GBytes *bytes, FILE *out)
{
    z_stream stream = {.next_in = (Bytef *)g_bytes_get_data(bytes, NULL),
                       .avail_in = (uInt)g_bytes_get_size(bytes)};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        errx(1, "out of memory");
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    g_autofree Bytef *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    fwrite(packed, 1, stream.total_out, out);
    deflateEnd(&stream);
}

static bool write_pprof(const struct report *report, const struct report_options *options,
                        FILE *out, struct error *err)
{
    (void)options;
    g_autoptr(GPtrArray) profiles = report_profiles(report, NEED_ALIKE, err);
    if (!profiles)
        return false;
    g_autoptr(GBytes) bytes = encode(profiles);
    write_gzipped(bytes, out);
    return true;
}

static const struct report_format pprof = {"pprof", FORMAT_BINARY, write_pprof};
REPORT_FORMAT(pprof);

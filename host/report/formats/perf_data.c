/* perf's own file, as Linux's tools/perf/Documentation/perf.data-file-format.txt lays it out. */
#include <string.h>

#include "host/report/describe.h"
#include "host/report/perf_records.h"

#define MAGIC             0x32454c4946524550 /* "PERFILE2" */
#define HEADER_BYTES      104
#define SECTION_BYTES     16 /* an offset and a size */
#define ATTRIBUTE_BYTES   PERF_ATTR_SIZE_VER5
#define TEXT_ALIGNMENT    64
#define BUILD_ID_BYTES    20
#define BUILD_ID_HAS_SIZE (1 << 15)

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_RELEASE = 4,
    FEATURE_ARCH = 6,
    FEATURE_CPU_COUNT = 7,
    FEATURE_CPU_NAME = 8,
    FEATURE_COMMAND = 11,
    FEATURE_EVENTS = 12,
    FEATURE_BRANCHES = 15,
    FEATURES = 64,
};

static void put_string(GByteArray *bytes, const char *text)
{
    PERF_PUT(bytes, uint32_t, (uint32_t)(strlen(text) / TEXT_ALIGNMENT + 1) * TEXT_ALIGNMENT);
    perf_put_text(bytes, text, TEXT_ALIGNMENT);
}

static void put_attribute(GByteArray *bytes, const struct profile *profile)
{
    const struct perf_event_attr attribute = perf_attribute(profile);
    g_byte_array_append(bytes, (const void *)&attribute, ATTRIBUTE_BYTES);
}

static void put_build_id(GByteArray *bytes, const struct module *module)
{
    const char *hex = module->build_id;
    const size_t size = strlen(hex) / 2;
    if (!module->file || size > BUILD_ID_BYTES || g_str_has_prefix(hex, "crc"))
        return;
    struct {
        struct perf_event_header header;
        int32_t pid;
        uint8_t id[BUILD_ID_BYTES], size, reserved[3];
    } record = {.pid = -1, .size = (uint8_t)size};
    for (size_t i = 0; i < size; i++)
        record.id[i] =
            (uint8_t)(g_ascii_xdigit_value(hex[2 * i]) << 4 | g_ascii_xdigit_value(hex[2 * i + 1]));
    const char *path = perf_path_of(module);
    record.header.misc =
        BUILD_ID_HAS_SIZE | (module->kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
    record.header.size =
        (uint16_t)(sizeof record + (strlen(path) / TEXT_ALIGNMENT + 1) * TEXT_ALIGNMENT);
    g_byte_array_append(bytes, (const void *)&record, sizeof record);
    perf_put_text(bytes, path, TEXT_ALIGNMENT);
}

static GByteArray *add_feature(GByteArray *features[FEATURES], enum feature feature)
{
    return features[feature] = g_byte_array_new();
}

static void describe_run(GByteArray *features[FEATURES], const struct profile *first)
{
    const json_t *header = first->job->boot->header, *machine = json_object_get(header, "machine");
    const uint32_t cpus = (uint32_t)MAX(json_array_size(json_object_get(header, "cpus")), 1);
    g_autofree char *release = g_strdup_printf(
        "baremeter %s, source: %s", report_text(header, "version"), describe_source(first->source));
    put_string(add_feature(features, FEATURE_RELEASE), release);
    put_string(add_feature(features, FEATURE_ARCH), report_text(machine, "arch"));
    put_string(add_feature(features, FEATURE_CPU_NAME), report_text(machine, "cpu"));
    PERF_PUT(add_feature(features, FEATURE_CPU_COUNT), uint32_t, cpus, cpus);
    PERF_PUT(add_feature(features, FEATURE_COMMAND), uint32_t, 2);
    put_string(features[FEATURE_COMMAND], "baremeter");
    put_string(features[FEATURE_COMMAND], describe_job(first->job));
}

static void describe_profiles(GByteArray *features[FEATURES], const GPtrArray *profiles)
{
    GByteArray *events = add_feature(features, FEATURE_EVENTS);
    GByteArray *build_ids = add_feature(features, FEATURE_BUILD_IDS);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    PERF_PUT(events, uint32_t, profiles->len, ATTRIBUTE_BYTES);
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        if (perf_attribute(profile).branch_sample_type && !features[FEATURE_BRANCHES])
            add_feature(features, FEATURE_BRANCHES);
        put_attribute(events, profile);
        PERF_PUT(events, uint32_t, 1); /* of IDs, which follow the name */
        put_string(events, profile->event);
        PERF_PUT(events, uint64_t, i + 1);
        for (guint j = 0; j < profile->modules->len; j++)
            if (g_hash_table_add(listed, profile->modules->pdata[j]))
                put_build_id(build_ids, profile->modules->pdata[j]);
    }
}

/* The header, each event's ID, and the attributes that point to those. */
static GByteArray *make_front(const GPtrArray *profiles, uint64_t data_bytes,
                              GByteArray *const features[FEATURES])
{
    const uint64_t attributes = HEADER_BYTES + profiles->len * sizeof(uint64_t);
    const uint64_t each = ATTRIBUTE_BYTES + SECTION_BYTES, all = profiles->len * each;
    uint64_t present = 0;
    for (unsigned i = 0; i < FEATURES; i++)
        present |= (uint64_t)(features[i] != NULL) << i;
    GByteArray *front = g_byte_array_new();
    PERF_PUT(front, uint64_t, MAGIC, HEADER_BYTES, each, attributes, all, attributes + all,
             data_bytes);
    PERF_PUT(front, uint64_t, 0, 0, present, 0, 0, 0);
    for (guint i = 0; i < profiles->len; i++)
        PERF_PUT(front, uint64_t, i + 1);
    for (guint i = 0; i < profiles->len; i++) {
        put_attribute(front, profiles->pdata[i]);
        PERF_PUT(front, uint64_t, HEADER_BYTES + i * sizeof(uint64_t), sizeof(uint64_t));
    }
    return front;
}

/* A table of their places, and then each. It frees them. */
static void write_features(GByteArray *features[FEATURES], uint64_t offset, FILE *out)
{
    for (unsigned i = 0; i < FEATURES; i++)
        offset += features[i] ? SECTION_BYTES : 0;
    for (unsigned i = 0; i < FEATURES; i++) {
        if (features[i]) {
            fwrite((const uint64_t[]){offset, features[i]->len}, SECTION_BYTES, 1, out);
            offset += features[i]->len;
        }
    }
    for (unsigned i = 0; i < FEATURES; i++) {
        g_autoptr(GByteArray) feature = features[i];
        if (feature && feature->len)
            fwrite(feature->data, feature->len, 1, out);
    }
}

static bool write_perf_data(const struct report *report, const struct report_options *options,
                            FILE *out, struct error *err)
{
    (void)options;
    g_autoptr(GPtrArray) profiles = report_profiles(report, NEED_SAMPLES, err);
    uint64_t data_bytes; /* known beforehand, since `out` may be a pipe */
    if (!profiles || !perf_write_records(profiles, NULL, &data_bytes, err))
        return false;
    GByteArray *features[FEATURES] = {0};
    describe_run(features, profiles->pdata[0]);
    describe_profiles(features, profiles);
    g_autoptr(GByteArray) front = make_front(profiles, data_bytes, features);
    fwrite(front->data, front->len, 1, out);
    const bool written = perf_write_records(profiles, out, &data_bytes, err);
    write_features(features, front->len + data_bytes, out);
    return written;
}

static const struct report_format perf_data = {
    "perf-data", FORMAT_ORDER | FORMAT_BINARY | FORMAT_BARE, write_perf_data};
REPORT_FORMAT(perf_data);

#include "host/report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "host/report/profile.h"
#include "host/symbols/names.h"
#include "lib/log/log.h"

struct report_loader {
    struct scopes *scopes[2]; /* the second charges inlined code to the function that holds it */
    struct report_boot *boot; /* NULL between logs */
    struct report_job *job;
    GHashTable *sampling; /* the profiles that are being taken, by their `index`; borrowed */
    uint32_t profile_count;
    struct profile *histogram; /* this boot's latest */
    GHashTable *tasks;         /* this boot's `task` records, by ID; borrowed */
    struct sequence *sequence; /* NULL unless the order is kept */
    uint64_t seq;              /* the latest record's */
    uint64_t job_id;           /* the log's own number for `job`; 0 once that has ended */
};

const char *report_text(const json_t *record, const char *key)
{
    const json_t *member = json_object_get(record, key);
    if (!member || json_is_string(member))
        return name_plain(json_string_value(member));
    char *json = json_dumps(member, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    const char *text = name_plain(json);
    free(json);
    return text;
}

static void free_boot(void *data)
{
    struct report_boot *boot = data;
    json_decref(boot->header);
    json_decref(boot->records);
    g_free(boot);
}

static void free_job(void *data)
{
    struct report_job *job = data;
    g_ptr_array_unref(job->profiles);
    g_string_free(job->output[0], TRUE);
    g_string_free(job->output[1], TRUE);
    json_decref(job->tasks);
    json_decref(job->results);
    json_decref(job->notes);
    json_decref(job->records);
    g_free(job);
}

struct report *report_new(void)
{
    struct report *report = g_new0(struct report, 1);
    report->boots = g_ptr_array_new_with_free_func(free_boot);
    report->jobs = g_ptr_array_new_with_free_func(free_job);
    report->damage = g_ptr_array_new_with_free_func(g_free);
    report->loader = g_new0(struct report_loader, 1);
    report->loader->scopes[0] = scopes_new(false);
    report->loader->scopes[1] = scopes_new(true);
    report->loader->tasks = g_hash_table_new(NULL, NULL);
    report->loader->sampling = g_hash_table_new(NULL, NULL);
    return report;
}

void report_free(struct report *report)
{
    g_ptr_array_unref(report->jobs);
    g_ptr_array_unref(report->boots);
    g_ptr_array_unref(report->damage);
    scopes_free(report->loader->scopes[0]);
    scopes_free(report->loader->scopes[1]);
    g_hash_table_unref(report->loader->tasks);
    g_hash_table_unref(report->loader->sampling);
    if (report->loader->sequence)
        sequence_free(report->loader->sequence);
    g_free(report->loader);
    g_free(report);
}

static void begin_boot(struct report *report)
{
    struct report_loader *loader = report->loader;
    loader->boot = g_new(struct report_boot, 1);
    *loader->boot = (struct report_boot){report->boots->len + 1, json_object(), json_array(),
                                         REPORT_UNFINISHED};
    g_ptr_array_add(report->boots, loader->boot);
    g_hash_table_remove_all(loader->tasks);
    loader->histogram = NULL;
    loader->job_id = 0;
}

static void begin_job(struct report *report, uint64_t id)
{
    struct report_loader *loader = report->loader;
    loader->job = g_new(struct report_job, 1);
    *loader->job = (struct report_job){
        .number = report->jobs->len + 1,
        .boot = loader->boot,
        .command = "",
        .line = "",
        .status = REPORT_UNFINISHED,
        .tasks = json_array(),
        .results = json_array(),
        .notes = json_array(),
        .records = json_array(),
        .output = {g_string_new(""), g_string_new("")},
        .profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free),
    };
    g_ptr_array_add(report->jobs, loader->job);
    loader->job_id = id;
    g_hash_table_remove_all(loader->sampling);
}

static json_t *find_task(const struct report_loader *loader, const json_t *record)
{
    return g_hash_table_lookup(loader->tasks, GSIZE_TO_POINTER(log_get_count(record, "task")));
}

static struct profile *begin_profile(struct report *report, json_t *facts, bool histogram)
{
    struct report_loader *loader = report->loader;
    if (report->settings.keep_order && !loader->sequence)
        loader->sequence = sequence_new();
    struct profile *profile = profile_new(loader->job, facts);
    profile->only_task = report->settings.task;
    profile->sequence = histogram ? NULL : loader->sequence;
    profile->number = loader->profile_count++;
    g_ptr_array_add(loader->job->profiles, profile);
    return profile;
}

static void *index_of(const json_t *record)
{
    return GSIZE_TO_POINTER(log_get_count(record, "index"));
}

static struct profile *begin_sampling(struct report *report, json_t *facts, void *index)
{
    struct profile *profile = begin_profile(report, facts, false);
    struct profile *other = index ? g_hash_table_lookup(report->loader->sampling, NULL) : NULL;
    if (other) {
        profile->first_event = other;
        while (other->next_event)
            other = other->next_event;
        other->next_event = profile;
    }
    g_hash_table_insert(report->loader->sampling, index, profile);
    return profile;
}

static struct profile *profile_of(struct report *report, const json_t *record)
{
    struct profile *profile = g_hash_table_lookup(report->loader->sampling, index_of(record));
    if (profile)
        return profile;
    json_auto_t *facts = json_object(); /* its `sampling` record was lost */
    return begin_sampling(report, facts, index_of(record));
}

static void take_module(json_t *task, json_t *record)
{
    if (!json_is_array(json_object_get(task, "modules")))
        json_object_set_new(task, "modules", json_array());
    json_array_append(json_object_get(task, "modules"), record);
}

static bool take_samples(struct report *report, json_t *record, bool histogram)
{
    struct report_loader *loader = report->loader;
    const char *event =
        histogram ? report_text(record, "event") : profile_of(report, record)->event;
    if ((report->settings.job && report->settings.job != loader->job->number) ||
        (report->settings.event && !g_str_equal(report->settings.event, event)))
        return true;
    /* A histogram names its own executable, and its buckets are too wide to show inlining. */
    const struct sample_scope scope =
        scopes_find(loader->scopes[histogram || report->settings.fold_inlined],
                    loader->boot->header, histogram ? record : find_task(loader, record));
    if (!histogram)
        return profile_add_samples(profile_of(report, record), &scope, record);
    if (loader->histogram && log_get_flag(record, "resumed"))
        loader->histogram->superseded = true;
    loader->histogram = begin_profile(report, record, true);
    return profile_add_histogram(loader->histogram, &scope, record);
}

static bool take_output(struct report *report, const json_t *record)
{
    const json_t *text = json_object_get(record, "text");
    size_t size = json_string_length(text);
    void *data = text ? NULL : log_get_bytes(json_object_get(record, "data"), &size);
    const char *bytes = text ? json_string_value(text) : data;
    GString *output = report->loader->job->output[log_get_count(record, "stream") == 2];
    if (!report->settings.keep_output)
        size = MIN(size, REPORT_OUTPUT_BYTES - output->len);
    const bool sound = bytes != NULL;
    if (sound)
        g_string_append_len(output, bytes, (gssize)size);
    free(data);
    return sound;
}

/* False if the record is malformed. */
static bool take_for_job(struct report *report, const char *type, json_t *record)
{
    struct report_loader *loader = report->loader;
    struct report_job *job = loader->job;
    if (g_str_equal(type, "samples") || g_str_equal(type, "kprof"))
        return take_samples(report, record, g_str_equal(type, "kprof"));
    if (g_str_equal(type, "output") || g_str_equal(type, "listing"))
        return take_output(report, record);

    if (g_str_equal(type, "job")) {
        job->command = report_text(record, "command");
        job->line = report_text(record, "line");
    } else if (g_str_equal(type, "task")) {
        json_array_append(job->tasks, record);
        g_hash_table_insert(loader->tasks, GSIZE_TO_POINTER(log_get_count(record, "task")), record);
    } else if (g_str_equal(type, "exit") && find_task(loader, record)) {
        json_object_set(find_task(loader, record), "exit", record);
    } else if (g_str_equal(type, "module") && find_task(loader, record)) {
        take_module(find_task(loader, record), record);
    } else if (g_str_equal(type, "sampling")) {
        begin_sampling(report, record, index_of(record));
    } else if (g_str_equal(type, "sampled")) {
        json_object_update_missing(profile_of(report, record)->facts, record);
        g_hash_table_remove(loader->sampling, index_of(record));
    } else if (g_str_equal(type, "result")) {
        json_array_append(job->results, record);
    } else if (g_str_equal(type, "note")) {
        json_array_append(job->notes, record);
    } else if (g_str_equal(type, "done")) {
        job->status = (int)MIN(log_get_count(record, "status"), INT_MAX);
        loader->job_id = 0;
    } else if (!g_str_equal(type, "progress")) {
        json_array_append(job->records, record);
    }
    return true;
}

static void take_for_boot(struct report_loader *loader, const char *type, json_t *record)
{
    if (g_str_equal(type, "log")) {
        json_object_update(loader->boot->header, record);
    } else if (g_str_equal(type, "end")) {
        loader->boot->status = (int)MIN(log_get_count(record, "status"), INT_MAX);
        loader->boot = NULL;
    } else {
        json_array_append(loader->boot->records, record);
    }
}

void report_add_record(void *context, const char *type, json_t *original)
{
    struct report *report = context;
    struct report_loader *loader = report->loader;
    const uint64_t seq = log_get_count(original, "seq"), job_id = log_get_count(original, "job");
    if (!loader->boot || seq <= loader->seq)
        begin_boot(report);
    else if (loader->job_id && seq != loader->seq + 1)
        loader->job->damaged = true;
    loader->seq = seq;

    json_auto_t *record = json_copy(original);
    json_object_del(record, "seq");
    json_object_del(record, "crc");
    json_object_del(record, "job");
    if (!job_id) {
        take_for_boot(loader, type, record);
        return;
    }
    if (job_id != loader->job_id) {
        begin_job(report, job_id);
        loader->job->damaged = !g_str_equal(type, "job");
    }
    if (!take_for_job(report, type, record)) {
        loader->job->damaged = true;
        g_ptr_array_add(report->damage,
                        g_strdup_printf("record %" PRIu64 " (%s) is malformed", seq, type));
    }
}

void report_add_damage(void *context, const char *what)
{
    struct report *report = context;
    g_ptr_array_add(report->damage, g_strdup(what));
}

bool report_is_filtered(const struct report *report)
{
    return report->settings.event || report->settings.task;
}

int report_status(const struct report *report)
{
    bool good = report->damage->len == 0;
    for (guint i = 0; i < report->jobs->len; i++)
        good &= ((const struct report_job *)report->jobs->pdata[i])->status == 0;
    for (guint i = 0; i < report->boots->len && !report->settings.job; i++)
        good &= ((const struct report_boot *)report->boots->pdata[i])->status == 0;
    return !good;
}

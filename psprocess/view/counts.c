/* Statistics of counts, and of the metrics derived from each document's. */
#include "psprocess/view/report.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

#include "psprocess/view/metrics.h"
#include "psprof/file.h"

#define STOCK_METRICS "share/psprof/metrics.xml"

/* Until statistic_finish, deviation holds the sum of the squared differences from the mean. */
static void statistic_add(struct statistic *statistic, double value)
{
        double difference = value - statistic->mean;

        if (statistic->document_count == 0 || value < statistic->min)
                statistic->min = value;
        if (statistic->document_count == 0 || value > statistic->max)
                statistic->max = value;
        statistic->mean += difference / ++statistic->document_count;
        statistic->deviation += difference * (value - statistic->mean);
}

static void statistic_finish(struct statistic *statistic)
{
        if (statistic->document_count > 1)
                statistic->deviation = sqrt(statistic->deviation / (statistic->document_count - 1));
}

/* What the variables of a formula refer to. */
struct metric_scope {
        const struct document *document;
        const struct machine *machine;
};

static double count_named(const struct document *document, const char *name)
{
        vec_each(count, &document->counts)
                if (count->share != 0 && strcasecmp(count->name, name) == 0)
                        return (double)count->value;
        return NAN;
}

/* A machine whose CPU PAPI does not know has the same events under the kernel's names. */
static double count_of(const struct document *document, const char *name)
{
        static const char *const synonyms[][2] = {
                {"PAPI_TOT_CYC", "cycles"},     {"PAPI_TOT_INS", "instructions"},
                {"PAPI_BR_INS", "branches"},    {"PAPI_BR_MSP", "branch-misses"},
                {"PAPI_REF_CYC", "ref-cycles"},
        };
        double value = count_named(document, name);

        for (size_t i = 0; i < ARRAY_COUNT(synonyms); i++)
                for (size_t side = 0; side < 2 && isnan(value); side++)
                        if (strcasecmp(name, synonyms[i][side]) == 0)
                                value = count_named(document, synonyms[i][1 - side]);
        return value;
}

static double line_bytes(const struct machine *machine, unsigned level)
{
        vec_each(cache, &machine->caches)
                if (cache->level == level && cache->type != CACHE_INSTRUCTION && cache->line_bytes)
                        return cache->line_bytes;
        return NAN;
}

static bool is_line_size(const char *variable)
{
        return (variable[0] == 'L' || variable[0] == 'l') && variable[1] >= '1' &&
               variable[1] <= '5' && strcasecmp(variable + 2, "CACHELINE") == 0;
}

static double look_up(const void *context, const char *variable)
{
        const struct metric_scope *scope = context;
        const struct document *document = scope->document;
        double mhz = scope->machine->clock_mhz > 0 ? scope->machine->clock_mhz : NAN;

        if (strcasecmp(variable, "MHZ") == 0)
                return mhz;
        if (strcasecmp(variable, "WALLSECS") == 0)
                return document->resources.only_memory ? NAN : document->wall_seconds;
        if (strcasecmp(variable, "CPUSECS") == 0)
                return document->user_seconds >= 0
                               ? document->user_seconds + document->system_seconds
                               : count_of(document, "PAPI_TOT_CYC") / (mhz * 1e6);
        if (is_line_size(variable))
                return line_bytes(scope->machine, (unsigned)(variable[1] - '0'));
        return count_of(document, variable);
}

static struct metric_scope scope_of(const struct profile *profile, const struct document *document)
{
        return (struct metric_scope){document, &profile->machines.items[document->machine]};
}

static void note_left_out(struct profile *profile, const struct metric *metric)
{
        struct metric_scope scope = scope_of(profile, &profile->documents.items[0]);

        vec_each(step, &metric->steps) {
                if (step->operation == OP_VARIABLE && isnan(look_up(&scope, step->variable))) {
                        diagnose(profile, DIAG_METRIC_LACKS_VALUE, metric->name, step->variable);
                        return;
                }
        }
        diagnose(profile, DIAG_METRIC_DIVIDES_BY_ZERO, metric->name);
}

/* Those from first_own on are the user's, who should hear why one is missing. */
static void add_metrics(struct count_summary *summary, struct profile *profile,
                        const metric_vec *metrics, size_t first_own)
{
        vec_each(metric, metrics) {
                struct metric_row row = {metric->name, metric->description};

                vec_each(document, &profile->documents) {
                        struct metric_scope scope = scope_of(profile, document);
                        double value = metric_evaluate(metric, look_up, &scope);

                        if (!isnan(value))
                                statistic_add(&row.value, value);
                }
                statistic_finish(&row.value);
                if (row.value.document_count > 0)
                        *vec_push(&summary->metrics) = row;
                else if (metric >= metrics->items + first_own)
                        note_left_out(profile, metric);
        }
}

struct indexed_row {
        const char *name;
        size_t index;
};

/* Counts of different domains are different things, and get a row each. */
static struct count_row *row_of(struct count_summary *summary, struct profile *profile,
                                struct table *rows, const struct counted_event *count,
                                const char *domain)
{
        AUTO_FREE char *suffix =
                domain == summary->domain ? alloc_string("") : alloc_printf(" (%s)", domain);
        const char *name = names_printf(&profile->names, "%s%s", count->name, suffix);
        bool added;
        struct indexed_row *row = table_insert(rows, &name, &added);

        if (added) {
                const char *description = count->description ?: count->name;

                row->index = summary->events.count;
                *vec_push(&summary->events) = (struct count_row){
                        .name = name,
                        .description = names_printf(&profile->names, "%s%s", description, suffix),
                        .min_share = -1,
                };
        }
        return &summary->events.items[row->index];
}

static bool add_count(struct count_row *row, const struct counted_event *count, struct error *err)
{
        if (count->share >= 0 && (row->min_share < 0 || count->share < row->min_share))
                row->min_share = count->share;
        if (count->share == 0)
                return true;
        statistic_add(&row->value, (double)count->value);
        return !__builtin_add_overflow(row->total, count->value, &row->total) ||
               error_set(err,
                         "the counts of %s add up to more than 64 bits can hold; "
                         "report on fewer documents at a time",
                         row->name);
}

static bool add_events(struct count_summary *summary, struct profile *profile, struct error *err)
{
        GUARD(table_deinit)
        struct table rows = table_empty(sizeof(const char *), sizeof(struct indexed_row));

        vec_each(document, &profile->documents) {
                summary->domain = summary->domain ?: document->count_domain;
                summary->multiplexed |= document->multiplexed;
                vec_each(count, &document->counts) {
                        if (!add_count(
                                    row_of(summary, profile, &rows, count, document->count_domain),
                                    count, err))
                                return false;
                        if (document->multiplexed && count->share < 0 && count->value == 0)
                                diagnose(profile, DIAG_PERFSUITE_ZERO);
                }
        }
        summary->domain = summary->domain ?: "(none)";
        return true;
}

static void finish_events(struct count_summary *summary, struct profile *profile)
{
        vec_each(row, &summary->events) {
                statistic_finish(&row->value);
                if (row->value.document_count == 0)
                        diagnose(profile, DIAG_NOT_COUNTED);
                else if (row->value.document_count < profile->documents.count)
                        diagnose(profile, DIAG_PARTLY_COUNTED, row->name, row->value.document_count,
                                 profile->documents.count);
        }
}

static bool read_metric_file(const char *path, struct profile *profile, metric_vec *metrics,
                             struct error *err)
{
        AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

        if (fd < 0)
                return error_errno(err, "cannot read the metrics in %s", path);
        return metrics_read(fd, &profile->names, metrics, err) ||
               error_wrap(err, "reading %s", path);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct profile *profile = report->profile;
        AUTO_FREE char *stock = file_installed_path(STOCK_METRICS);
        GUARD(metrics_deinit) metric_vec metrics = {0};

        (void)argument;
        if (!read_metric_file(stock, profile, &metrics, err))
                return error_advise(err, "install psprof again, or move its whole tree");
        size_t stock_count = metrics.count;

        vec_each(path, &report->request->metric_files)
                if (!read_metric_file(*path, profile, &metrics, err))
                        return false;
        report->counts = alloc_zeroed(1, sizeof(*report->counts));
        if (!add_events(report->counts, profile, err))
                return false;
        finish_events(report->counts, profile);
        add_metrics(report->counts, profile, &metrics, stock_count);
        return true;
}

const struct view counts_view = {.always = true, .subject = OF_COUNTS, .build = build};

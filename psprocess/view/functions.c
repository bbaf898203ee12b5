/* Telling functions of one name apart. */
#include "psprocess/view/functions.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "psprocess/view/short_labels.h"
#include "psprof/number.h"
#include "psprof/text.h"

#define BUILD_ID_DIGITS 8

struct labelled {
        const char *label;
        uint32_t function;
        bool holds_address; /* false if it was met only as an inlined call */
};

typedef VEC(struct labelled) labelled_vec;

static int compare_labelled(const void *left, const void *right)
{
        const struct labelled *a = left;
        const struct labelled *b = right;

        return names_compare(a->label, b->label)
               ?: COMPARE(b->holds_address, a->holds_address)
               ?: COMPARE(a->function, b->function);
}

const char *module_build_label(struct names *names, const struct module *module)
{
        time_t seconds = (time_t)(module->modified_ns / (int64_t)NS_PER_SECOND);
        struct tm parts;
        char date[64];

        if (module->build_id)
                return names_printf(names, "%.*s", BUILD_ID_DIGITS, module->build_id);
        if (!module->size_bytes || !gmtime_r(&seconds, &parts) ||
            !strftime(date, sizeof(date), "%F %T", &parts))
                return "?";
        return names_printf(names, "of %s UTC, %" PRIu64 " bytes", date, module->size_bytes);
}

/* What may follow a name in brackets, from the most readable to the most exact. */
enum name_mark {
        MARK_FILE_NAME,
        MARK_MODULE_NAME,
        MARK_FILE_PATH,
        MARK_MODULE_PATH,
        MARK_BOTH_NAMES,
        MARK_LINE,
        MARK_BUILD,
        MARK_START,
        MARK_EVERYTHING,
};

/* NULL if the function has no such mark. */
static const char *marked_name(struct profile *profile, uint32_t index, enum name_mark mark)
{
        const struct function *function = &profile->functions.items[index];
        struct names *names = &profile->names;
        const char *name = function->name;
        const char *file = function->file;

        if (function->module == NO_INDEX)
                return names_intern(names, name);

        const struct module *module = &profile->modules.items[function->module];
        const char *module_name = text_base_name(module->path);

        switch (mark) {
        case MARK_FILE_NAME:
                return file ? names_printf(names, "%s (%s)", name, text_base_name(file)) : NULL;
        case MARK_MODULE_NAME:
                return names_printf(names, "%s (%s)", name, module_name);
        case MARK_FILE_PATH:
                return file ? names_printf(names, "%s (%s)", name, file) : NULL;
        case MARK_MODULE_PATH:
                return names_printf(names, "%s (%s)", name, module->path);
        case MARK_BOTH_NAMES:
                return names_printf(names, "%s (%s, %s)", name, file ? text_base_name(file) : "??",
                                    module_name);
        case MARK_LINE:
                return file && function->line ? names_printf(names, "%s (%s:%" PRIu32 ")", name,
                                                             text_base_name(file), function->line)
                                              : NULL;
        case MARK_BUILD:
                return names_printf(names, "%s (%s, build %s)", name, module_name,
                                    module_build_label(names, module));
        case MARK_START:
                return function->size
                               ? names_printf(names, "%s (%s+0x%" PRIx64 ")", name, module_name,
                                              function->start)
                               : names_printf(names, "%s (inlined from %s:%" PRIu32 ")", name,
                                              file ? text_base_name(file) : "??", function->line);
        case MARK_EVERYTHING:
                break;
        }
        return names_printf(names, "%s (%s:%" PRIu32 ", %s+0x%" PRIx64 ", build %s)", name,
                            file ? file : "??", function->line, module->path, function->start,
                            module_build_label(names, module));
}

/* A number alone does not lead to a lambda or a region in the source. */
static const char *plain_label(struct profile *profile, uint32_t index)
{
        const char *name = profile->functions.items[index].name;
        bool is_anonymous =
                strstr(name, "{lambda#") || strstr(name, ".omp_") || strstr(name, ".omp.");

        return (is_anonymous ? marked_name(profile, index, MARK_LINE) : NULL)
                       ?: names_intern(&profile->names, name);
}

/* The first so many namesakes keep the labels that they have. */
static bool mark_all(struct profile *profile, struct labelled *namesakes, size_t settled,
                     size_t count, enum name_mark mark)
{
        GUARD(table_deinit) struct table seen = table_of_keys(const char *);
        bool distinct = true;

        for (size_t i = 0; i < count && (distinct || mark == MARK_EVERYTHING); i++) {
                const char *label = marked_name(profile, namesakes[i].function, mark);
                bool added;

                table_insert(&seen, &label, &added);
                if (i < settled) {
                        table_insert(&seen, &namesakes[i].label, NULL);
                        continue;
                }
                namesakes[i].label = label;
                distinct = distinct && added && label;
        }
        return distinct;
}

static void mark_namesakes(struct profile *profile, struct labelled *namesakes, size_t settled,
                           size_t count)
{
        enum name_mark mark = MARK_FILE_NAME;

        while (count > 1 && !mark_all(profile, namesakes, settled, count, mark) &&
               mark < MARK_EVERYTHING)
                mark++;
}

/* Only some views look up inlined calls. So that a function has one label in all of them, those
 * that hold an address are told apart first, as if there were no others. */
static void tell_apart(struct profile *profile, labelled_vec *functions)
{
        vec_sort(functions, compare_labelled);
        for (size_t first = 0, end; first < functions->count; first = end) {
                struct labelled *namesakes = &functions->items[first];
                size_t holders = 0;

                for (end = first; end < functions->count; end++) {
                        if (functions->items[end].label != namesakes->label)
                                break;
                        holders += functions->items[end].holds_address;
                }
                mark_namesakes(profile, namesakes, 0, holders);
                if (first + holders < end)
                        mark_namesakes(profile, namesakes, holders, end - first);
        }
}

/* Where a function is defined. A header's static function has a copy in each file that uses it. */
struct definition {
        const char *name;
        const char *file;
        uint32_t line;
        uint32_t module;
        uint32_t first_copy;
};

static struct definition definition_of(const struct function *function)
{
        return (struct definition){function->name, function->file, function->line,
                                   function->module};
}

static bool comes_first(const struct function *a, const struct function *b)
{
        return !a->size != !b->size ? a->size : a->start < b->start;
}

static void join_copies(struct report *report)
{
        const struct function *functions = report->profile->functions.items;
        uint32_t count = (uint32_t)report->profile->functions.count;
        GUARD(table_deinit)
        struct table definitions =
                table_empty(offsetof(struct definition, first_copy), sizeof(struct definition));

        for (uint32_t i = 0; i < count; i++) {
                struct definition key = definition_of(&functions[i]);
                bool added;
                struct definition *known = table_insert(&definitions, &key, &added);

                if (added || comes_first(&functions[i], &functions[known->first_copy]))
                        known->first_copy = i;
        }
        for (uint32_t i = 0; i < count; i++) {
                struct definition key = definition_of(&functions[i]);
                const struct definition *known = table_find(&definitions, &key);

                report->representatives[i] = key.file && key.line ? known->first_copy : i;
        }
}

void functions_label(struct report *report)
{
        struct profile *profile = report->profile;
        size_t count = profile->functions.count;
        AUTO_VEC labelled_vec functions = {0};
        AUTO_FREE bool *holds_address = alloc_zeroed(count, sizeof(*holds_address));

        report->full_labels = alloc_zeroed(count, sizeof(*report->full_labels));
        report->representatives = alloc_zeroed(count, sizeof(*report->representatives));
        join_copies(report);
        vec_each(location, &profile->locations)
                holds_address
                        [report->representatives[outermost_frame(profile, location)->function]] =
                                true;
        for (uint32_t i = 0; i < count; i++)
                if (report->representatives[i] == i)
                        *vec_push(&functions) =
                                (struct labelled){plain_label(profile, i), i, holds_address[i]};
        tell_apart(profile, &functions);

        GUARD(table_deinit)
        struct table by_label = table_empty(sizeof(const char *), sizeof(struct labelled));

        vec_each(function, &functions) {
                bool added;
                struct labelled *first = table_insert(&by_label, &function->label, &added);

                if (added)
                        first->function = function->function;
                report->full_labels[function->function] = function->label;
                report->representatives[function->function] = first->function;
        }
        for (size_t i = 0; i < count; i++) {
                report->representatives[i] = report->representatives[report->representatives[i]];
                report->full_labels[i] = report->full_labels[report->representatives[i]];
        }
        functions_label_briefly(report, holds_address);
        report->function_labels =
                report->request->short_names ? report->short_labels : report->full_labels;
}

/* Telling functions of one name apart, and finding the one that a user names. */
#include "psprocess/view/functions.h"

#include <inttypes.h>
#include <string.h>

#include "psprocess/symbols/function_name.h"
#include "psprof/text.h"

#define SUGGESTIONS 3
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
        const char *build = module->build_id ? module->build_id : "?";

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
                return names_printf(names, "%s (%s, build %.*s)", name, module_name,
                                    BUILD_ID_DIGITS, build);
        case MARK_START:
                return function->size
                               ? names_printf(names, "%s (%s+0x%" PRIx64 ")", name, module_name,
                                              function->start)
                               : names_printf(names, "%s (inlined from %s:%" PRIu32 ")", name,
                                              file ? text_base_name(file) : "??", function->line);
        case MARK_EVERYTHING:
                break;
        }
        return names_printf(names, "%s (%s:%" PRIu32 ", %s+0x%" PRIx64 ", build %.*s)", name,
                            file ? file : "??", function->line, module->path, function->start,
                            BUILD_ID_DIGITS, build);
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

        report->function_labels = alloc_zeroed(count, sizeof(*report->function_labels));
        report->representatives = alloc_zeroed(count, sizeof(*report->representatives));
        join_copies(report);
        vec_each(location, &profile->locations)
                holds_address
                        [report->representatives[outermost_frame(profile, location)->function]] =
                                true;
        for (uint32_t i = 0; i < count; i++)
                if (report->representatives[i] == i)
                        *vec_push(&functions) = (struct labelled){
                                names_intern(&profile->names, profile->functions.items[i].name), i,
                                holds_address[i]};
        tell_apart(profile, &functions);

        GUARD(table_deinit)
        struct table by_label = table_empty(sizeof(const char *), sizeof(struct labelled));

        vec_each(function, &functions) {
                bool added;
                struct labelled *first = table_insert(&by_label, &function->label, &added);

                if (added)
                        first->function = function->function;
                report->function_labels[function->function] = function->label;
                report->representatives[function->function] = first->function;
        }
        for (size_t i = 0; i < count; i++) {
                report->representatives[i] = report->representatives[report->representatives[i]];
                report->function_labels[i] = report->function_labels[report->representatives[i]];
        }
}

/* The length of name before its parameters or a compiler's suffix: "ns::f" of "ns::f(int) const".
 * The parameters are the last bracketed part, since scopes and operators have brackets too. */
static size_t bare_length(const char *name)
{
        const char *close = strrchr(name, ')');
        size_t depth = 0;

        if (!close)
                return strstr(name, "+0x") ? strlen(name) : strcspn(name, ".");
        for (size_t i = (size_t)(close - name) + 1; i-- > 0;) {
                depth += name[i] == ')';
                if (name[i] == '(' && --depth == 0)
                        return i;
        }
        return strlen(name);
}

enum closeness { MATCH_LABEL, MATCH_NAME, MATCH_BARE, MATCH_UNSCOPED, MATCH_SHORT, MATCH_NONE };

/* Whether the first length bytes of name are wanted, after some scope or none. */
static bool ends_with_name(const char *name, size_t length, const char *wanted)
{
        size_t start = length - strlen(wanted);

        return strlen(wanted) <= length && text_starts_with(name + start, wanted) &&
               (start == 0 || strchr(": ", name[start - 1]));
}

static enum closeness match(const struct report *report, uint32_t index, const char *wanted)
{
        const struct function *function = &report->profile->functions.items[index];
        size_t bare = bare_length(function->name);

        if (strcmp(report->function_labels[index], wanted) == 0)
                return MATCH_LABEL;
        if (strcmp(function->name, wanted) == 0 || names_compare(function->symbol, wanted) == 0)
                return MATCH_NAME;
        if (ends_with_name(function->name, bare, wanted))
                return strlen(wanted) == bare ? MATCH_BARE : MATCH_UNSCOPED;

        const char *brief = function_short_name(&report->profile->names, function->name);

        return ends_with_name(brief, strlen(brief), wanted) ? MATCH_SHORT : MATCH_NONE;
}

struct near_name {
        size_t distance;
        const char *label;
};

static int compare_suggestions(const void *left, const void *right)
{
        const struct near_name *a = left;
        const struct near_name *b = right;

        return a->distance != b->distance ? COMPARE(a->distance, b->distance)
                                          : strcmp(a->label, b->label);
}

static size_t distance_to(struct names *names, const char *name, const char *wanted)
{
        const char *brief = function_short_name(names, function_source_name(names, name));
        const char *colon = strrchr(brief, ':');

        if (strcasestr(brief, wanted))
                return 1;
        return text_distance(colon && !strchr(wanted, ':') ? colon + 1 : brief, wanted);
}

static bool suggest(const struct report *report, const char *wanted, struct error *err)
{
        struct profile *profile = report->profile;
        AUTO_VEC VEC(struct near_name) suggestions = {0};
        AUTO_VEC text_buffer list = {0};

        for (uint32_t i = 0; i < profile->functions.count; i++)
                if (report->representatives[i] == i &&
                    profile->functions.items[i].module != NO_INDEX)
                        *vec_push(&suggestions) = (struct near_name){
                                distance_to(&profile->names, profile->functions.items[i].name,
                                            wanted),
                                report->function_labels[i]};
        vec_sort(&suggestions, compare_suggestions);
        for (size_t i = 0; i < suggestions.count && i < SUGGESTIONS; i++)
                text_printf(&list, "%s%s", i ? ", " : "", suggestions.items[i].label);
        error_set(err, "no sampled function is named %s", wanted);
        return list.count && error_advise(err, "the nearest names are %s", text_string(&list));
}

bool functions_find(const struct report *report, const char *name, index_vec *found,
                    struct error *err)
{
        AUTO_VEC labelled_vec matches = {0};
        enum closeness best = MATCH_SHORT;

        for (uint32_t i = 0; i < report->profile->functions.count; i++) {
                enum closeness closeness = match(report, i, name);

                if (closeness > best)
                        continue;
                if (closeness < best)
                        matches.count = 0;
                best = closeness;
                *vec_push(&matches) =
                        (struct labelled){report->function_labels[i], report->representatives[i]};
        }
        vec_sort(&matches, compare_labelled);
        vec_each(each, &matches)
                if (each == matches.items || each->function != each[-1].function)
                        *vec_push(found) = each->function;
        return matches.count || suggest(report, name, err);
}

/* Each function is as close to what the user typed as the first form of its name that matches. */
#include "psprocess/view/function_search.h"

#include <fnmatch.h>
#include <strings.h>

#include "psprocess/symbols/function_name.h"
#include "psprof/text.h"

#define SUGGESTIONS 3
#define SUGGESTION_BYTES_MAX 80

enum closeness {
        MATCH_LABEL,
        MATCH_NAME,
        MATCH_BARE,
        MATCH_UNSCOPED,
        MATCH_SHORT,
        MATCH_TYPED,
        MATCH_PLACE,
        MATCH_GLOB,
        MATCH_NONE,
};

/* What compilers put after a dot in the name of a function's copy, part or variant. */
#define COMPILERS_SUFFIX                                                                           \
        ".@(+([0-9])|cold|constprop|isra|part|llvm|lto_priv|__uniq|specialized|localalias|"        \
        "_omp_*|omp_outlined*|resolver|ifunc|default|arch_*|avx?([0-9]*)|?(s)sse[0-9]*|"           \
        "fma?(4))?(.*)"

/* Any other dot follows a scope, as in Go's "main.work". */
static size_t length_without_suffix(const char *name)
{
        const char *dot = strchr(name, '.');

        while (dot && fnmatch(COMPILERS_SUFFIX, dot, FNM_EXTMATCH) != 0)
                dot = strchr(dot + 1, '.');
        return dot ? (size_t)(dot - name) : strlen(name);
}

/* As function_typed_name, which would keep only the package of "main.work" or "main.(*T).Run". */
static const char *typed_with_scopes(struct names *names, const char *name)
{
        size_t first = strcspn(name, ".@:<([ "), length = length_without_suffix(name);

        return first && name[first] == '.' && first < length && !strstr(name, "+0x")
                       ? names_intern_bytes(names, name, length)
                       : function_typed_name(names, name);
}

/* The length of name before its parameters or a compiler's suffix: "ns::f" of "ns::f(int) const".
 * The parameters are the last bracketed part, since scopes and operators have brackets too. */
static size_t bare_length(const char *name)
{
        const char *close = strrchr(name, ')');
        size_t depth = 0;

        if (!close)
                return strstr(name, "+0x") ? strlen(name) : length_without_suffix(name);
        for (size_t i = (size_t)(close - name) + 1; i-- > 0;) {
                depth += name[i] == ')';
                if (name[i] == '(' && --depth == 0)
                        return i;
        }
        return strlen(name);
}

/* Whether the first length bytes of name are wanted, after some scope or none. */
static bool ends_with_name(const char *name, size_t length, const char *wanted)
{
        size_t start = length - strlen(wanted);

        return strlen(wanted) <= length && text_starts_with(name + start, wanted) &&
               (start == 0 || strchr(": ", name[start - 1]));
}

static bool is_typed_as(const char *typed, const char *wanted)
{
        size_t start = strlen(typed) - strlen(wanted);

        return strlen(wanted) <= strlen(typed) && strcasecmp(typed + start, wanted) == 0 &&
               (start == 0 || strchr(":.", typed[start - 1]));
}

/* Rust's "<Circle as Shape>::area" is Shape::area too. */
static bool is_trait_method(struct names *names, const char *name, const char *wanted)
{
        const char *trait = *name == '<' ? strstr(name, " as ") : NULL;

        return trait &&
               is_typed_as(function_typed_name(names,
                                               names_printf(names, "<%s", trait + strlen(" as "))),
                           wanted);
}

static const char *typed_name(struct profile *profile, const struct function *function)
{
        if (function->module != NO_INDEX &&
            profile->modules.items[function->module].kind == MODULE_JIT &&
            strpbrk(function->name, ":.( "))
                return function_jit_name(&profile->names, function->name);
        return typed_with_scopes(&profile->names, function->program ?: function->name);
}

static enum closeness match(const struct report *report, uint32_t index, const char *wanted)
{
        const struct function *function = &report->profile->functions.items[index];
        const char *name = function->name;
        size_t bare = bare_length(name);

        if (strcmp(report->full_labels[index], wanted) == 0 ||
            (strstr(wanted, " #") && strcmp(report->short_labels[index], wanted) == 0))
                return MATCH_LABEL;
        if (strcmp(name, wanted) == 0 || names_compare(function->symbol, wanted) == 0)
                return MATCH_NAME;
        if (ends_with_name(name, bare, wanted))
                return strlen(wanted) == bare ? MATCH_BARE : MATCH_UNSCOPED;

        const char *brief = function_short_name(&report->profile->names, name);

        if (ends_with_name(brief, strlen(brief), wanted))
                return MATCH_SHORT;

        const char *typed = typed_name(report->profile, function);

        /* glibc's memcpy and memmove are one piece of code. */
        if (is_typed_as(typed, wanted) || is_trait_method(&report->profile->names, name, wanted) ||
            strcmp(report->short_labels[index], wanted) == 0 ||
            (strcmp(wanted, "memcpy") == 0 && text_starts_with(name, "__memmove_")))
                return MATCH_TYPED;
        return strpbrk(wanted, "*?[") && function->module != NO_INDEX &&
                               (fnmatch(wanted, brief, 0) == 0 || fnmatch(wanted, typed, 0) == 0)
                       ? MATCH_GLOB
                       : MATCH_NONE;
}

bool functions_match_callee(struct names *names, const char *callee, const char *wanted)
{
        const char *typed = typed_with_scopes(names, callee);

        return strcmp(callee, wanted) == 0 || is_typed_as(typed, wanted) ||
               fnmatch(wanted, typed, 0) == 0;
}

static bool is_file(const char *path, const char *wanted)
{
        return path && text_ends_with(path, wanted) &&
               (strlen(path) == strlen(wanted) || path[strlen(path) - strlen(wanted) - 1] == '/');
}

/* The functions with a sample or a call on FILE:LINE. Without any, the last to begin before that
 * line that has one after it. */
static void match_place(const struct profile *profile, const char *wanted, enum closeness *matches)
{
        const char *colon = strrchr(wanted, ':');

        if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
                return;

        AUTO_FREE char *file = alloc_printf("%.*s", (int)(colon - wanted), wanted);
        unsigned long line = strtoul(colon + 1, NULL, 10);
        uint32_t start = 0;
        bool is_sampled = false;

        vec_each(frame, &profile->frames) {
                const struct function *function = &profile->functions.items[frame->function];

                if (frame->line < line || !is_file(frame->file, file))
                        continue;
                is_sampled |= frame->line == line;
                if (frame->file == function->file && function->line <= line &&
                    function->line > start)
                        start = function->line;
        }
        vec_each(frame, &profile->frames) {
                const struct function *function = &profile->functions.items[frame->function];

                if (matches[frame->function] > MATCH_PLACE && is_file(frame->file, file) &&
                    (is_sampled
                             ? frame->line == line
                             : start && function->line == start && function->file == frame->file))
                        matches[frame->function] = MATCH_PLACE;
        }
}

struct near_name {
        size_t distance;
        const char *name;
};

static int compare_suggestions(const void *left, const void *right)
{
        const struct near_name *a = left;
        const struct near_name *b = right;

        return COMPARE(a->distance, b->distance) ?: COMPARE(strlen(a->name), strlen(b->name))
               ?: strcmp(a->name, b->name);
}

static size_t distance_to(const char *name, const char *wanted)
{
        const char *colon = strrchr(name, ':');
        const char *last = colon && !strchr(wanted, ':') ? colon + 1 : name;
        size_t distance = text_distance(last, wanted);

        return distance > 2 && strcasestr(last, wanted) ? 2 : distance;
}

static bool suggest(const struct report *report, const char *wanted, struct error *err)
{
        struct profile *profile = report->profile;
        AUTO_VEC VEC(struct near_name) near = {0};
        AUTO_VEC text_buffer list = {0};
        size_t reach = strlen(wanted) < 4 ? 1 : 2 + strlen(wanted) / 8;
        size_t count = 0;

        vec_each(function, &profile->functions) {
                const char *name = typed_name(profile, function);

                if (function->module == NO_INDEX || strlen(name) > SUGGESTION_BYTES_MAX)
                        continue;

                size_t distance = distance_to(name, wanted);

                if (distance <= reach)
                        *vec_push(&near) = (struct near_name){distance, name};
        }
        vec_sort(&near, compare_suggestions);
        vec_each(each, &near)
                if ((each == near.items || each->name != each[-1].name) && count++ < SUGGESTIONS)
                        text_printf(&list, "%s%s", list.count ? ", " : "", each->name);
        error_set(err, "no sampled function is named %s", wanted);
        if (!count)
                return error_advise(err, "the Function Summary lists them");
        return error_advise(err, "the nearest %s %s", count == 1 ? "name is" : "names are",
                            text_string(&list));
}

static int compare_labels(const void *left, const void *right, void *context)
{
        const char **labels = context;

        return strcmp(labels[*(const uint32_t *)left], labels[*(const uint32_t *)right]);
}

bool functions_find(const struct report *report, const char *wanted, index_vec *found,
                    struct error *err)
{
        size_t count = report->profile->functions.count;
        AUTO_FREE enum closeness *matches = alloc_zeroed(count, sizeof(*matches));
        AUTO_VEC index_vec best = {0};
        enum closeness closest = MATCH_GLOB;

        for (uint32_t i = 0; i < count; i++)
                matches[i] = match(report, i, wanted);
        match_place(report->profile, wanted, matches);
        for (uint32_t i = 0; i < count; i++) {
                if (matches[i] > closest)
                        continue;
                if (matches[i] < closest)
                        best.count = 0;
                closest = matches[i];
                *vec_push(&best) = report->representatives[i];
        }
        vec_sort_with(&best, compare_labels, report->full_labels);
        vec_each(each, &best)
                if (each == best.items || *each != each[-1])
                        *vec_push(found) = *each;
        return best.count || suggest(report, wanted, err);
}

bool functions_find_each(const struct report *report, const string_vec *names, index_vec *found,
                         struct error *err)
{
        AUTO_FREE bool *is_found = alloc_zeroed(report->profile->functions.count, sizeof(bool));

        vec_each(name, names) {
                AUTO_VEC index_vec matches = {0};
                AUTO_VEC index_vec in_base = {0};

                if (!functions_find(report, *name, &matches, err) && !report->is_base &&
                    !(report->base && functions_find(report->base, *name, &in_base, ERROR_IGNORED)))
                        return false;
                vec_each(function, &matches) {
                        if (!is_found[*function])
                                *vec_push(found) = *function;
                        is_found[*function] = true;
                }
        }
        return true;
}

/* Labels without result types, template arguments and parameters, which still differ. */
#include "psprocess/view/short_labels.h"
#include "psprocess/symbols/function_name.h"
#include "psprof/text.h"

/* Namesakes whose full labels are no longer keep those, and the others get a number. */
#define BRIEF_LABEL_BYTES 60

struct short_label {
        const char *name;
        const char *full;
        uint32_t function;
        bool holds_address;
        const char *label; /* the result */
};

typedef VEC(struct short_label) short_label_vec;

static int compare_short_labels(const void *left, const void *right)
{
        const struct short_label *a = left, *b = right;

        return names_compare(a->name, b->name) ?: COMPARE(b->holds_address, a->holds_address)
               ?: strcmp(a->full, b->full);
}

/* Nobody writes the C++ libraries' inline namespaces. */
static const char *without_version(struct names *names, const char *name)
{
        if (text_starts_with(name, "std::__cxx11::") || text_starts_with(name, "std::__1::"))
                return names_printf(names, "std%s", strchr(name + strlen("std::"), ':'));
        return name;
}

/* A compiler's copy or part keeps its suffix, and a JIT's name without parameters all. */
static const char *shorten(struct names *names, const struct profile *profile,
                           const struct function *function, const char *name)
{
        const char *clone = strstr(name, " [clone ");

        if (function->module != NO_INDEX &&
            profile->modules.items[function->module].kind == MODULE_JIT &&
            !text_ends_with(name, ")") && !text_ends_with(name, ") const"))
                return names_intern(names, name);
        if (function->program && text_starts_with(name, "MAIN__"))
                return names_printf(names, "%s%s", function->program, name + strlen("MAIN__"));
        if (!strpbrk(name, "(<["))
                return names_intern(names, name);
        if (!clone)
                return without_version(names, function_short_name(names, name));

        AUTO_VEC text_buffer text = {0};

        text_printf(&text, "%s",
                    function_short_name(names,
                                        names_intern_bytes(names, name, (size_t)(clone - name))));
        for (; clone; clone = strstr(clone, " [clone ")) {
                clone += strlen(" [clone ");
                text_append(&text, clone, strcspn(clone, "]"));
        }
        return names_intern(names, text_string(&text));
}

static bool claim(struct table *taken, const char *label)
{
        bool added;

        table_insert(taken, &label, &added);
        return added;
}

/* As with full labels, functions that hold an address come first, whatever else was looked up. */
static void label_namesakes(struct names *names, struct short_label *first, size_t count,
                            struct table *taken)
{
        bool has_rival = count > 1 && first[1].holds_address == first->holds_address;
        unsigned number = 1;

        for (struct short_label *each = first; each < first + count; each++) {
                const char *label = each == first && !has_rival ? each->name : each->full;

                if ((label != each->name && strlen(label) > BRIEF_LABEL_BYTES) ||
                    !claim(taken, label))
                        do
                                label = names_printf(names, "%s #%u", each->name, number++);
                        while (!claim(taken, label));
                number += each == first && !has_rival && number == 1;
                each->label = label;
        }
}

static void label_all(struct names *names, short_label_vec *labels)
{
        GUARD(table_deinit) struct table taken = table_of_keys(const char *);

        vec_sort(labels, compare_short_labels);
        for (size_t first = 0, end = 0; first < labels->count; first = end) {
                while (end < labels->count && labels->items[end].name == labels->items[first].name)
                        end++;
                label_namesakes(names, &labels->items[first], end - first, &taken);
        }
}

void functions_label_briefly(struct report *report, const bool *holds_address)
{
        struct profile *profile = report->profile;
        size_t count = profile->functions.count;
        AUTO_VEC short_label_vec labels = {0};

        report->short_labels = alloc_zeroed(count, sizeof(*report->short_labels));
        for (uint32_t i = 0; i < count; i++) {
                const struct function *function = &profile->functions.items[i];

                if (report->representatives[i] == i)
                        *vec_push(&labels) = (struct short_label){
                                shorten(&profile->names, profile, function, function->name),
                                report->full_labels[i], i, holds_address[i]};
        }
        label_all(&profile->names, &labels);
        vec_each(each, &labels)
                report->short_labels[each->function] = each->label;
        for (size_t i = 0; i < count; i++)
                report->short_labels[i] = report->short_labels[report->representatives[i]];
}

struct paired_name {
        const char *full;
        const char *label;
};

void functions_pair_names(struct report *report)
{
        struct names *names = &report->profile->names;
        const struct profile *profiles[] = {report->base->profile, report->profile};
        TABLE(struct paired_name) known = {table_empty(sizeof(char *), sizeof(struct paired_name))};
        AUTO_VEC short_label_vec labels = {0};

        for (size_t side = 0; side < SIDE_COUNT; side++) {
                const char **name = report->paired_names[side] =
                        alloc_zeroed(profiles[side]->functions.count, sizeof(char *));

                vec_each(function, &profiles[side]->functions) {
                        *name = names_intern(names, function_source_name(names, function->name));
                        if (report->request->short_names &&
                            table_intern(&known.table, &(struct paired_name){*name}) ==
                                    labels.count)
                                *vec_push(&labels) = (struct short_label){
                                        shorten(names, profiles[side], function, *name), *name,
                                        (uint32_t)known.count - 1};
                        name++;
                }
        }
        label_all(names, &labels);
        vec_each(each, &labels)
                known.items[each->function].label = each->label;
        for (size_t side = 0; side < SIDE_COUNT && labels.count; side++)
                for (size_t i = 0; i < profiles[side]->functions.count; i++) {
                        const char **name = &report->paired_names[side][i];

                        *name = ((struct paired_name *)table_find(&known.table, name))->label;
                }
        table_deinit(&known.table);
}

/* Numbers a profile's parts by sorting them on their content. */
#include "psprocess/view/numbering.h"

#include <stdlib.h>

#include "psprocess/view/report.h"

struct number_order {
        const struct profile *profile;
        const struct numberings *numbers;
        const struct report *report;
};

/* Compares two indexes, given a struct number_order. */
typedef int index_order(const void *a, const void *b, void *keys);

static int compare_modules(const void *left, const void *right, void *context)
{
        const struct number_order *keys = context;
        const struct module *a = &keys->profile->modules.items[*(const uint32_t *)left];
        const struct module *b = &keys->profile->modules.items[*(const uint32_t *)right];

        return COMPARE(b->is_executable, a->is_executable)
               ?: names_compare(a->path, b->path)
               ?: names_compare(a->build_id, b->build_id);
}

static int compare_numbers(const struct numbering *numbering, uint32_t a, uint32_t b)
{
        return COMPARE(number_of(numbering, a), number_of(numbering, b));
}

static int compare_functions(const void *left, const void *right, void *context)
{
        const struct number_order *keys = context;
        const struct report *report = keys->report;
        uint32_t i = report->representatives[*(const uint32_t *)left];
        uint32_t j = report->representatives[*(const uint32_t *)right];
        const struct function *a = &keys->profile->functions.items[i];
        const struct function *b = &keys->profile->functions.items[j];

        return names_compare(report->function_labels[i], report->function_labels[j])
               ?: compare_numbers(&keys->numbers->modules, a->module, b->module)
               ?: names_compare(a->symbol, b->symbol)
               ?: names_compare(a->file, b->file)
               ?: COMPARE(a->line, b->line);
}

static int compare_frames(const struct number_order *keys, const struct frame *a,
                          const struct frame *b)
{
        return compare_numbers(&keys->numbers->functions, a->function, b->function)
               ?: names_compare(a->file, b->file)
               ?: COMPARE(a->line, b->line);
}

static int compare_locations(const void *left, const void *right, void *context)
{
        const struct number_order *keys = context;
        const struct profile *profile = keys->profile;
        const struct location *a = &profile->locations.items[*(const uint32_t *)left];
        const struct location *b = &profile->locations.items[*(const uint32_t *)right];
        int order = COMPARE(number_of_holder(keys->numbers, profile, *(const uint32_t *)left),
                            number_of_holder(keys->numbers, profile, *(const uint32_t *)right));

        if (!order)
                order = compare_numbers(&keys->numbers->modules, a->module, b->module);
        if (!order)
                order = COMPARE(a->address, b->address);
        if (!order)
                order = COMPARE(a->frame_count, b->frame_count);
        for (uint32_t i = 0; !order && i < a->frame_count; i++)
                order = compare_frames(keys, innermost_frame(profile, a) + i,
                                       innermost_frame(profile, b) + i);
        return order;
}

/* For stacks of one depth, whose parents have their numbers. */
static int compare_stacks(const void *left, const void *right, void *context)
{
        const struct number_order *keys = context;
        const struct stack *a = &keys->profile->stacks.items[*(const uint32_t *)left];
        const struct stack *b = &keys->profile->stacks.items[*(const uint32_t *)right];

        return compare_numbers(&keys->numbers->stacks, a->parent, b->parent)
                       ?: compare_numbers(&keys->numbers->locations, a->location, b->location);
}

static int compare_depths(const void *left, const void *right, void *context)
{
        const uint32_t *depths = context;

        return COMPARE(depths[*(const uint32_t *)left], depths[*(const uint32_t *)right]);
}

/* index_of starts as the list of all indexes, which number_range sorts and compacts. */
static void numbering_init(struct numbering *numbering, size_t count)
{
        numbering->number_of = alloc_zeroed(count, sizeof(uint32_t));
        numbering->index_of = alloc_zeroed(count, sizeof(uint32_t));
        for (size_t i = 0; i < count; i++)
                numbering->index_of[i] = (uint32_t)i;
}

static void numbering_deinit(struct numbering *numbering)
{
        free(numbering->number_of);
        free(numbering->index_of);
}

static void number_range(struct numbering *numbering, size_t start, size_t end,
                         index_order *compare, struct number_order *keys)
{
        uint32_t *indexes = numbering->index_of;

        qsort_r(indexes + start, end - start, sizeof(*indexes), compare, keys);
        for (size_t i = start; i < end; i++) {
                uint32_t index = indexes[i];

                if (i == start || compare(&indexes[numbering->count - 1], &index, keys) != 0)
                        indexes[numbering->count++] = index;
                numbering->number_of[index] = numbering->count - 1;
        }
}

static void number_all(struct numbering *numbering, size_t count, index_order *compare,
                       struct number_order *keys)
{
        numbering_init(numbering, count);
        number_range(numbering, 0, count, compare, keys);
}

static void number_stacks(struct numbering *numbering, struct number_order *keys)
{
        const struct stack *stacks = keys->profile->stacks.items;
        size_t count = keys->profile->stacks.count;
        AUTO_FREE uint32_t *depths = alloc_zeroed(count, sizeof(*depths));

        for (size_t i = 0; i < count; i++)
                depths[i] = stacks[i].parent == NO_INDEX ? 0 : depths[stacks[i].parent] + 1;
        numbering_init(numbering, count);
        qsort_r(numbering->index_of, count, sizeof(uint32_t), compare_depths, depths);
        for (size_t start = 0, end = 0; start < count; start = end) {
                uint32_t depth = depths[numbering->index_of[start]];

                while (end < count && depths[numbering->index_of[end]] == depth)
                        end++;
                number_range(numbering, start, end, compare_stacks, keys);
        }
}

void numberings_init(struct numberings *numbers, const struct report *report)
{
        const struct profile *profile = report->profile;
        struct number_order keys = {profile, numbers, report};

        *numbers = (struct numberings){0};
        number_all(&numbers->modules, profile->modules.count, compare_modules, &keys);
        number_all(&numbers->functions, profile->functions.count, compare_functions, &keys);
        for (uint32_t i = 0; i < numbers->functions.count; i++)
                numbers->functions.index_of[i] =
                        report->representatives[numbers->functions.index_of[i]];
}

void numberings_add_stacks(struct numberings *numbers, const struct profile *profile)
{
        struct number_order keys = {profile, numbers, NULL};

        number_all(&numbers->locations, profile->locations.count, compare_locations, &keys);
        number_stacks(&numbers->stacks, &keys);
}

void numberings_deinit(struct numberings *numbers)
{
        numbering_deinit(&numbers->modules);
        numbering_deinit(&numbers->functions);
        numbering_deinit(&numbers->locations);
        numbering_deinit(&numbers->stacks);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        (void)argument, (void)err;
        numberings_init(&report->numbers, report);
        return true;
}

const struct view numbers_view = {.build = build};

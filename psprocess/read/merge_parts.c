/* The parts that a launcher's tasks packed: none may come twice, and a missing one gets a note. */
#include <inttypes.h>

#include "psprocess/read/merge.h"

bool merge_part(struct merge *merge, struct packed_part part, struct error *err)
{
        struct profile *profile = merge->profile;

        vec_each(other, &profile->packed.parts) {
                if (other->list != part.list || other->first_file >= part.end_file ||
                    part.first_file >= other->end_file || part.first_file == part.end_file ||
                    other->first_file == other->end_file)
                        continue;
                error_set(err,
                          "part %" PRIu32 " of %" PRIu32
                          " holds documents that %s has too, as part %" PRIu32 " of %" PRIu32,
                          part.number, part.part_count, other->pack, other->number,
                          other->part_count);
                return error_advise(err, other->part_count == part.part_count
                                                 ? "leave one of the two out"
                                                 : "one is left from an earlier launch, so remove "
                                                   "that launch's parts");
        }
        *vec_push(&profile->packed.parts) = part;
        return true;
}

static int compare_parts(const void *left, const void *right)
{
        const struct packed_part *a = left, *b = right;

        return COMPARE(a->list, b->list) ?: COMPARE(a->part_count, b->part_count) ?: COMPARE(a->number, b->number);
}

/* A part with no files is not missed. */
static void diagnose_list(struct profile *profile, const struct packed_part *first,
                          const struct packed_part *end)
{
        AUTO_VEC rank_set all = {0};
        AUTO_VEC rank_set present = {0};
        AUTO_VEC rank_set missing = {0};
        AUTO_VEC text_buffer list = {0};
        uint64_t files = 0;

        for (const struct packed_part *part = first; part < end; part++) {
                files += part->end_file - part->first_file;
                if (part->part_count == first->part_count)
                        ranks_add(&present, part->number, part->number);
        }
        if (files >= first->list_files)
                return;
        ranks_add(&all, 0, (int64_t)first->part_count - 1);
        ranks_tidy(&present);
        ranks_subtract(&all, &present, &missing);

        bool is_one = ranks_count(&missing) == 1;

        text_printf(&list, "Part%s ", is_one ? "" : "s");
        ranks_print(&missing, &list);
        diagnose(profile, DIAG_PARTS_MISSING, text_string(&list), first->part_count,
                 is_one ? "is" : "are", first->list_files - files, first->list_files);
}

void merge_diagnose_parts(struct profile *profile)
{
        const struct packed_part *parts = profile->packed.parts.items;
        size_t count = profile->packed.parts.count;

        vec_sort(&profile->packed.parts, compare_parts);
        for (size_t first = 0, end = 0; first < count; first = end) {
                while (end < count && parts[end].list == parts[first].list)
                        end++;
                diagnose_list(profile, &parts[first], &parts[end]);
        }
}

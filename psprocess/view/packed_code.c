/* --pack: the errors, code and sources that a report would get from the binaries. */
#include "psprocess/code/source_text.h"
#include "psprocess/view/listings.h"

/* Of what the HTML report lists. Filters, and merging with other packs, bring others to the top. */
#define HOT_CODE_TIMES 2

/* Whoever reads the pack looks for a missing binary again, and works the last kinds out. */
static void keep_errors(struct report *report)
{
        struct profile *profile = report->profile;

        for (uint32_t module = 0; module < profile->modules.count; module++)
                for (uint32_t kind = 0;
                     profile->modules.items[module].binary && kind < SYMBOLS_STRIPPED; kind++) {
                        const char *detail = report->symbol_errors.items[module].details[kind];

                        if (detail && (kind == SYMBOLS_FROM_MEMORY || kind > SYMBOLS_UNREADABLE))
                                table_intern(&profile->packed.errors.table,
                                             &(struct packed_error){module, kind, detail});
                }
}

static void keep_listings(const struct profile *profile, const listing_vec *listings,
                          struct packed *kept)
{
        vec_each(listing, listings) {
                const struct function *function = &profile->functions.items[listing->function];

                if (listing->problem || !listing->instructions.count)
                        continue;
                table_intern(&kept->listings.table,
                             &(struct packed_listing){function->module, function->start,
                                                      listing->instruction_set,
                                                      (uint32_t)kept->instructions.count,
                                                      (uint32_t)listing->instructions.count});
                vec_append(&kept->instructions, &listing->instructions);
        }
}

static void keep_source(struct report *report, struct table *tried, struct packed_source source,
                        struct packed *kept)
{
        struct profile *profile = report->profile;
        GUARD(source_text_deinit) struct source_text text = {0};
        AUTO_VEC text_buffer joined = {0};
        bool is_new;

        table_insert(tried, &source, &is_new);
        if (!is_new || !source.file)
                return;
        source.problem = source_text_read(profile, &profile->modules.items[source.module],
                                          source.file, &report->request->source_paths, &text);
        vec_each(line, &text.lines)
                text_printf(&joined, "%s\n", *line);
        source.text = names_intern(&profile->names, text_string(&joined));
        if (text.lines.count)
                table_intern(&kept->sources.table, &source);
}

/* Whole files: those that hold the functions, and those of all that is sampled or called in them.
 */
static void keep_sources(struct report *report, const listing_vec *listings, struct packed *kept)
{
        const struct profile *profile = report->profile;
        GUARD(table_deinit) struct table tried = table_of_keys(uint64_t[2]);
        AUTO_FREE bool *is_listed = alloc_zeroed(profile->functions.count, sizeof(*is_listed));

        vec_each(listing, listings) {
                const struct function *function = &profile->functions.items[listing->function];
                const char *file = function->file
                                           ?: listing->instructions.count
                                              ? listing->instructions.items->file
                                              : NULL;

                is_listed[listing->function] = true;
                keep_source(report, &tried, (struct packed_source){function->module, file}, kept);
        }
        vec_each(location, &profile->locations)
                for (uint32_t i = 0; is_listed[outermost_frame(profile, location)->function] &&
                                     i < location->frame_count;
                     i++)
                        keep_source(
                                report, &tried,
                                (struct packed_source){location->module,
                                                       innermost_frame(profile, location)[i].file},
                                kept);
}

#define SWAP(a, b)                                                                                 \
        do {                                                                                       \
                __typeof__(a) first = (a);                                                         \
                                                                                                   \
                (a) = (b);                                                                         \
                (b) = first;                                                                       \
        } while (0)

static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct request *request = report->request;
        struct packed *packed = &report->profile->packed;
        GUARD(listings_deinit) listing_vec listings = {0};
        GUARD(packed_deinit) struct packed kept;

        (void)argument, (void)err;
        packed_init(&kept);
        keep_errors(report);
        listings_select_hot_code(report, &listings, HOT_CODE_TIMES);
        symbols_decode(report->profile, &request->symbols, &listings);
        keep_listings(report->profile, &listings, &kept);
        if (!request->without_sources)
                keep_sources(report, &listings, &kept);
        SWAP(packed->listings, kept.listings);
        SWAP(packed->instructions, kept.instructions);
        SWAP(packed->sources, kept.sources);
        packed->flags |= request->skid ? PACKED_WITH_SKID : 0;
        if (request->symbols.bfd_lines && !packed->places.count)
                packed->flags |= PACKED_WITH_BFD_LINES;
        return true;
}

const struct view packed_code_view = {.needs = NEEDS_ACTIVITIES | NEEDS_OWN_CODE | NEEDS_ALL_TIMES,
                                      .labels = LABEL_BIT(LABEL_DOCUMENT) | LABEL_BIT(LABEL_TASK) |
                                                LABEL_BIT(LABEL_LIFETIME),
                                      .build = build};

/* Gives the sampled locations of two profiles labels in common. */
#include "psprocess/view/pairing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/symbols/function_name.h"
#include "psprof/text.h"

/* Two ways to name a module, file or function: one that outlasts a rebuild, and one that is exact.
 */
struct name_pair {
        const char *lasting;
        const char *exact;
};

struct bearers {
        const char *lasting;
        const char *exact[SIDE_COUNT];
        bool ambiguous;
};

/* The line on which a function's definition begins; 0 on a side that has no samples there. */
struct opening {
        struct opening_key {
                const char *function;
                const char *file;
        } key;
        uint32_t lines[SIDE_COUNT];
        bool ambiguous;
};

struct pairer {
        const struct report *reports[SIDE_COUNT];
        struct names *names;
        const char *renamed; /* the base's executable, if the current one has another name */
        const char *new_name;
        struct table bearers[SUMMARY_LINE];
        struct table openings;
};

/* The base name of the profile's executable, if it has just one. */
static const char *sole_executable(const struct profile *profile)
{
        const char *name = NULL;

        vec_each(module, &profile->modules) {
                if (!module->is_executable)
                        continue;
                if (name && strcmp(name, text_base_name(module->path)) != 0)
                        return NULL;
                name = text_base_name(module->path);
        }
        return name;
}

static const char *lasting_module_name(struct pairer *pairer, enum side side, const char *path)
{
        const char *name = text_base_name(path);
        const char *version = strstr(name, ".so.");

        if (side == SIDE_BASE && pairer->new_name && names_compare(name, pairer->renamed) == 0)
                return names_intern(pairer->names, pairer->new_name);
        return names_intern_bytes(pairer->names, name,
                                  version ? (size_t)(version - name) + strlen(".so")
                                          : strlen(name));
}

const char *pairing_qualify(struct names *names, const char *name, const struct function *function,
                            const char *module)
{
        if (function->module == NO_INDEX)
                return name;
        return names_printf(names, "%s (%s%s%s)", name,
                            function->file ? text_base_name(function->file) : "",
                            function->file ? ", " : "", module);
}

static void name_location(struct pairer *pairer, enum side side, const struct location *location,
                          struct name_pair namings[SUMMARY_LINE])
{
        const struct report *report = pairer->reports[side];
        const struct profile *profile = report->profile;
        const struct function *function =
                &profile->functions.items[report->row_ids[SUMMARY_FUNCTION]
                                                         [location - profile->locations.items]];
        const char *path = profile->modules.items[location->module].path;
        const char *module = lasting_module_name(pairer, side, path);
        const char *file = innermost_frame(profile, location)->file;
        const char *name = pairer->reports[SIDE_CURRENT]
                                   ->paired_names[side][function - profile->functions.items];
        struct names *names = pairer->names;

        file = file ? file : "??";
        namings[SUMMARY_MODULE] = (struct name_pair){module, names_intern(names, path)};
        namings[SUMMARY_FILE] = (struct name_pair){names_intern(names, text_base_name(file)),
                                                   names_intern(names, file)};
        namings[SUMMARY_FUNCTION] =
                (struct name_pair){name, pairing_qualify(names, name, function, module)};
}

/* Records where the location's innermost function begins. NULL if that is unknown, or in another
 * file than the location's line. Valid until the next call. */
static const struct opening *meet_opening(struct pairer *pairer, enum side side,
                                          const struct location *location)
{
        const struct profile *profile = pairer->reports[side]->profile;
        const struct frame *frame = innermost_frame(profile, location);
        const struct function *function = &profile->functions.items[frame->function];

        if (!frame->line || !function->line || !frame->file || frame->file != function->file)
                return NULL;

        struct opening_key key = {function_source_name(pairer->names, function->name),
                                  names_intern(pairer->names, text_base_name(frame->file))};
        struct opening *opening = table_insert(&pairer->openings, &key, NULL);

        opening->ambiguous |= opening->lines[side] && opening->lines[side] != function->line;
        opening->lines[side] = function->line;
        return opening;
}

/* The location's line as the current side numbers it, and the base's number too if that differs. */
static const char *common_line(struct pairer *pairer, enum side side,
                               const struct location *location)
{
        const struct opening *opening = meet_opening(pairer, side, location);
        int64_t line = innermost_frame(pairer->reports[side]->profile, location)->line;
        int64_t shift = 0;

        if (opening && !opening->ambiguous && opening->lines[SIDE_BASE] &&
            opening->lines[SIDE_CURRENT] && line >= opening->lines[side])
                shift = (int64_t)opening->lines[SIDE_CURRENT] - opening->lines[SIDE_BASE];
        if (!shift)
                return names_printf(pairer->names, "%" PRId64, line);
        if (side == SIDE_BASE)
                line += shift;
        return names_printf(pairer->names, "%" PRId64 " (base: %" PRId64 ")", line, line - shift);
}

static void meet_bearer(struct pairer *pairer, enum side side, enum summary_kind kind,
                        const struct name_pair *naming)
{
        struct bearers *bearers = table_insert(&pairer->bearers[kind], &naming->lasting, NULL);

        if (bearers->exact[side] && bearers->exact[side] != naming->exact)
                bearers->ambiguous = true;
        bearers->exact[side] = naming->exact;
}

/* For each location, a naming of each kind but lines; zeroes for a location without samples. */
static struct name_pair *name_locations(struct pairer *pairer, enum side side)
{
        const struct profile *profile = pairer->reports[side]->profile;
        struct name_pair *all = alloc_zeroed(profile->locations.count * SUMMARY_LINE, sizeof(*all));

        result_each(sampled, pairer->reports[side]->by_location) {
                struct name_pair *namings = &all[(size_t)sampled->id * SUMMARY_LINE];

                name_location(pairer, side, &profile->locations.items[sampled->id], namings);
                meet_opening(pairer, side, &profile->locations.items[sampled->id]);
                for (enum summary_kind kind = 0; kind < SUMMARY_LINE; kind++)
                        meet_bearer(pairer, side, kind, &namings[kind]);
        }
        return all;
}

/* Puts one more of the path's folders before the lasting name. False if it has them all. */
static bool lengthen(struct names *names, struct name_pair *naming)
{
        const char *path = naming->exact, *end = strrchr(path, '/');

        for (const char *at = naming->lasting; end && *at; at++)
                if (*at == '/')
                        end = memrchr(path, '/', (size_t)(end - path));
        if (!end)
                return false;

        const char *slash = memrchr(path, '/', (size_t)(end - path));
        const char *folder = slash ? slash + 1 : path;

        naming->lasting =
                names_printf(names, "%.*s/%s", (int)(end - folder), folder, naming->lasting);
        return true;
}

/* Gives namesake modules or files a folder at a time, until no side has two of one name. */
static void part_namesakes(struct pairer *pairer, enum summary_kind kind,
                           struct name_pair *const all[SIDE_COUNT])
{
        for (bool grew = true; grew;) {
                grew = false;
                for (enum side side = 0; side < SIDE_COUNT; side++)
                        result_each(sampled, pairer->reports[side]->by_location) {
                                struct name_pair *naming =
                                        &all[side][(size_t)sampled->id * SUMMARY_LINE + kind];
                                const struct bearers *bearers =
                                        table_find(&pairer->bearers[kind], &naming->lasting);

                                if (bearers->ambiguous && lengthen(pairer->names, naming)) {
                                        meet_bearer(pairer, side, kind, naming);
                                        grew = true;
                                }
                        }
        }
}

static const char *common_label(const struct pairer *pairer, enum summary_kind kind,
                                const struct name_pair *naming)
{
        const struct bearers *bearers = table_find(&pairer->bearers[kind], &naming->lasting);

        if (bearers->ambiguous)
                return naming->exact;
        if (kind == SUMMARY_FUNCTION)
                return naming->lasting;
        return bearers->exact[bearers->exact[SIDE_CURRENT] ? SIDE_CURRENT : SIDE_BASE];
}

static void assign_rows(struct pairing *pairing, struct pairer *pairer, enum side side,
                        const struct name_pair *all)
{
        const struct profile *profile = pairer->reports[side]->profile;

        for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                pairing->row_of_location[kind][side] =
                        alloc_zeroed(profile->locations.count, sizeof(uint32_t));
        for (size_t location = 0; location < profile->locations.count; location++) {
                const struct name_pair *namings = &all[location * SUMMARY_LINE];
                const char *labels[SUMMARY_COUNT];

                if (!namings->lasting)
                        continue;
                for (enum summary_kind kind = 0; kind < SUMMARY_LINE; kind++)
                        labels[kind] = common_label(pairer, kind, &namings[kind]);
                labels[SUMMARY_LINE] = names_printf(
                        pairer->names, "%s:%s:%s", labels[SUMMARY_FUNCTION], labels[SUMMARY_FILE],
                        common_line(pairer, side, &profile->locations.items[location]));
                for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                        pairing->row_of_location[kind][side][location] =
                                table_intern(&pairing->labels[kind], &labels[kind]);
        }
}

static bool has_module_named(const struct profile *profile, const char *name)
{
        vec_each(module, &profile->modules)
                if (names_compare(text_base_name(module->path), name) == 0)
                        return true;
        return false;
}

void pairing_init(struct pairing *pairing, const struct report *base, const struct report *current)
{
        struct pairer pairer = {.reports = {base, current}, .names = &current->profile->names};

        pairer.renamed = sole_executable(base->profile);
        if (!has_module_named(current->profile, pairer.renamed))
                pairer.new_name = sole_executable(current->profile);
        for (size_t kind = 0; kind < SUMMARY_LINE; kind++)
                pairer.bearers[kind] = table_empty(sizeof(const char *), sizeof(struct bearers));
        pairer.openings = table_empty(sizeof(struct opening_key), sizeof(struct opening));
        for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                pairing->labels[kind] = table_of_keys(const char *);

        AUTO_FREE struct name_pair *base_namings = name_locations(&pairer, SIDE_BASE);
        AUTO_FREE struct name_pair *current_namings = name_locations(&pairer, SIDE_CURRENT);

        part_namesakes(&pairer, SUMMARY_MODULE,
                       (struct name_pair *[]){base_namings, current_namings});
        part_namesakes(&pairer, SUMMARY_FILE,
                       (struct name_pair *[]){base_namings, current_namings});
        assign_rows(pairing, &pairer, SIDE_BASE, base_namings);
        assign_rows(pairing, &pairer, SIDE_CURRENT, current_namings);
        for (size_t kind = 0; kind < SUMMARY_LINE; kind++)
                table_deinit(&pairer.bearers[kind]);
        table_deinit(&pairer.openings);
}

void pairing_deinit(struct pairing *pairing)
{
        for (size_t kind = 0; kind < SUMMARY_COUNT; kind++) {
                table_deinit(&pairing->labels[kind]);
                for (size_t side = 0; side < SIDE_COUNT; side++)
                        free(pairing->row_of_location[kind][side]);
        }
}

/* Asking BFD about one address after another. */
#include "psprocess/symbols/bfd_places.h"

#include "psprocess/symbols/dwarf_file.h"
#include "psprocess/symbols/workers.h"

/* BFD gives the innermost function first, and then each call's place with the function around it.
 */
static void add_scopes(struct places *places, struct source_place *place, struct names *names,
                       const struct binary *debug, const char *function)
{
        struct binary_line call;

        place->scope = (uint32_t)places->scopes.count;
        for (;; function = call.function) {
                struct scope *scope = vec_push(&places->scopes);

                *scope = (struct scope){NO_INDEX, names_intern(names, function)};
                if (!binary_find_inliner(debug, &call))
                        return;
                scope->parent = (uint32_t)places->scopes.count;
                scope->call_file = dwarf_source_path(names, NULL, call.file);
                scope->call_line = call.line;
        }
}

size_t places_ask_bfd(struct places *places, const struct search *search,
                      const struct binary *debug, enum place_detail detail)
{
        struct binary *shared = locate_shared_dwarf(search, debug);
        bool has_scopes = detail == PLACE_INLINED_CALLS && binary_has_dwarf(debug) &&
                          (shared || !binary_has_section(debug, ".gnu_debugaltlink"));
        size_t answers = 0;

        vec_each(place, &places->list) {
                struct binary_line found;

                worker_made_progress();
                if (place->file || !binary_find_line(debug, shared, place->address, &found))
                        continue;
                answers++;
                place->file = dwarf_source_path(search->names, NULL, found.file);
                place->line = found.line;
                if (has_scopes && place->scope == NO_INDEX)
                        add_scopes(places, place, search->names, debug, found.function);
        }
        binary_close(shared);
        return answers;
}

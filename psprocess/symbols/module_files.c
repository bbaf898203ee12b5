/* Bringing together a module's binary, its debug file and their symbols. */
#include "psprocess/symbols/module_files.h"

#include "psprocess/symbols/bfd_places.h"
#include "psprocess/symbols/dwarf_file.h"
#include "psprocess/symbols/workers.h"

bool module_files_open(struct module_files *files, const struct module *module,
                       const struct symbol_options *options)
{
        files->search = (struct search){module, options, &files->names, &files->errors};
        files->binary = locate_binary(&files->search);
        if (!files->binary)
                return false;
        files->debug = locate_debug_file(&files->search, files->binary);
        if (!files->debug && binary_has_section(files->binary, ELF_FROM_MEMORY_SECTION))
                files->errors.details[SYMBOLS_FROM_MEMORY] = "";
        files->has_go_table = !binary_has_dwarf(files->debug ?: files->binary) &&
                              go_table_init_from(&files->go, files->binary->elf);
        files->extents = extents_create(files->binary, files->debug,
                                        files->has_go_table ? &files->go : NULL, &files->names);
        worker_made_progress();
        return true;
}

void module_files_close(struct module_files *files)
{
        extents_destroy(files->extents);
        binary_close(files->debug);
        binary_close(files->binary);
        names_deinit(&files->names);
        *files = (struct module_files){0};
}

static void ask_go_table(struct module_files *files, struct places *places,
                         enum place_detail detail)
{
        vec_each(place, &places->list) {
                struct go_place found;

                if (!go_table_find(&files->go, place->address, &found))
                        continue;
                place->file = dwarf_source_path(&files->names, NULL, found.file);
                place->line = found.line;
                if (detail == PLACE_INLINED_CALLS)
                        files->errors.details[SYMBOLS_GO_TABLE_ONLY] = "";
        }
}

void module_files_find_places(struct module_files *files, struct places *places,
                              enum place_detail detail)
{
        const struct binary *debug = files->debug ?: files->binary;
        const char **details = files->errors.details;

        if (files->has_go_table)
                ask_go_table(files, places, detail);
        if (!binary_has_lines(debug))
                return;
        if (binary_has_strange_compression(debug)) {
                details[SYMBOLS_STRANGE_COMPRESSION] = "";
        } else if (files->search.options->bfd_lines) {
                binary_take_complaints();
                places_ask_bfd(places, &files->search, debug, detail);
                if (binary_take_complaints() && places_lack_any_line(places))
                        details[SYMBOLS_BFD_FAILED] = "";
                if (detail == PLACE_INLINED_CALLS && binary_names_split_dwarf(debug))
                        details[SYMBOLS_BFD_NO_SPLIT_DWARF] = "";
        } else if (!binary_has_dwarf(debug) ||
                   !places_find(places, &files->search, debug, detail) ||
                   binary_has_section(debug, ".stab")) {
                if (places_ask_bfd(places, &files->search, debug, detail) &&
                    !places_lack_any_line(places))
                        details[SYMBOLS_DWARF_UNREADABLE] = NULL;
        }
}

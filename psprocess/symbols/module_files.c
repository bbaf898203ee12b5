/* Bringing together a module's binary, its debug file and their symbols. */
#include "psprocess/symbols/module_files.h"

#include "psprocess/symbols/workers.h"

bool module_files_open(struct module_files *files, const struct module *module,
                       const struct symbol_options *options)
{
        files->search = (struct search){module, options, &files->names, &files->errors};
        files->binary = locate_binary(&files->search);
        if (!files->binary)
                return false;
        files->debug = locate_debug_file(&files->search, files->binary);
        files->extents = extents_create(files->binary, files->debug, &files->names);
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

void module_files_find_places(struct module_files *files, struct places *places,
                              enum place_detail detail)
{
        places_find(places, &files->search, files->debug ?: files->binary, detail);
}

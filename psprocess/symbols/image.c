/* Bringing together a module's binary, its debug file and their symbols. */
#include "psprocess/symbols/image.h"

#include "psprocess/symbols/workers.h"

bool image_open(struct image *image, const struct module *module,
                const struct symbol_options *options)
{
        image->search = (struct search){module, options, &image->names, &image->troubles};
        image->binary = locate_binary(&image->search);
        if (!image->binary)
                return false;
        image->debug = locate_debug_file(&image->search, image->binary);
        image->extents = extents_create(image->binary, image->debug, &image->names);
        worker_made_progress();
        return true;
}

void image_close(struct image *image)
{
        extents_destroy(image->extents);
        binary_close(image->debug);
        binary_close(image->binary);
        names_deinit(&image->names);
        *image = (struct image){0};
}

void image_find_places(struct image *image, struct places *places, enum place_detail detail)
{
        places_find(places, &image->search, image->debug ?: image->binary, detail);
}

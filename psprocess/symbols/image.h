/* A module's files, found and opened in a worker. */
#ifndef PSPROCESS_SYMBOLS_IMAGE_H
#define PSPROCESS_SYMBOLS_IMAGE_H

#include "psprocess/symbols/extents.h"
#include "psprocess/symbols/places.h"

/* All zeroes is closed. It points into itself, so it must not be copied. */
struct image {
        struct names names;
        struct troubles troubles;
        struct search search;
        struct binary *binary;
        struct binary *debug; /* NULL if there is no separate one */
        struct extents *extents;
};

/* On failure, the troubles tell why. Close the image either way. */
bool image_open(struct image *image, const struct module *module,
                const struct symbol_options *options);
void image_close(struct image *image);

void image_find_places(struct image *image, struct places *places, enum place_detail detail);

#endif

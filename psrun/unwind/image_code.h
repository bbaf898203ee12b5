/* An image's instructions, as a source for code_paths. */
#ifndef PSRUN_UNWIND_IMAGE_CODE_H
#define PSRUN_UNWIND_IMAGE_CODE_H

#include "psrun/space/image.h"
#include "psrun/unwind/code/paths.h"

#define CODE_WINDOW_BYTES 4096

/* Addresses are the ELF file's, or for code that has no file the process's. */
struct image_code {
        struct image *image;
        struct code_paths *paths;
        /* The part of a file that was read last: */
        uint64_t start;
        size_t size;
        unsigned char window[CODE_WINDOW_BYTES];
};

struct image_code *image_code_create(struct image *image, const struct abi *abi);
/* Takes NULL too. */
void image_code_destroy(struct image_code *code);

#endif

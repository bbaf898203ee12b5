/* Images: the pieces of code that processes map, each held once however many map it. */
#ifndef PSRUN_SPACE_IMAGE_H
#define PSRUN_SPACE_IMAGE_H

#include "psrun/space/mapped_file.h"

enum image_kind {
        IMAGE_FILE,      /* addresses are the ELF file's */
        IMAGE_LOST_FILE, /* it could not be opened: addresses are file offsets */
        IMAGE_VDSO,
        IMAGE_ANONYMOUS, /* one process's code that has no file: see jit.h */
        IMAGE_KERNEL,    /* run-time addresses */
        IMAGE_UNMAPPED,  /* the starts of regions */
        IMAGE_OUTSIDE,
};

struct image {
        struct images *set;
        enum image_kind kind;
        char *path;
        struct mapped_file file; /* its descriptor comes and goes: use image_descriptor */
        uint64_t mapped_device;  /* as the mapping record had them */
        uint64_t mapped_inode;
        size_t uses;     /* by mappings */
        uint32_t number; /* from 1 among those that this interval's samples touch; else 0 */
        struct jit *jit; /* of anonymous code */
        struct image_rules *unwinding; /* the unwinder's, which sets both when first needed */
        void (*destroy_unwinding)(struct image_rules *rules);
};

/* A place in the code. What address means depends on the image's kind. */
struct place {
        struct image *image;
        uint64_t address;
};

typedef VEC(struct place) place_vec;

/* Readers of documents fail on larger addresses. */
#define DOCUMENT_ADDRESS_MAX ((UINT64_C(1) << 63) - 1)

static inline uint64_t region_of(uint64_t run_address)
{
        return run_address & DOCUMENT_ADDRESS_MAX & ~(REGION_BYTES - 1);
}

/* It must not move once initialised. */
struct images {
        VEC(struct image *) all;
        struct image *kernel;
        struct image *unmapped;
        struct image *outside;
        size_t open_count;
        size_t open_limit;
};

void images_init(struct images *images);
void images_deinit(struct images *images);

/* The image that a mapping shows, or NULL if it is anonymous code. A file is opened at once and
 * stays open while it is mapped, so that it can still be read after it is rebuilt or deleted. */
struct image *images_get(struct images *images, int32_t pid, const struct mapping_record *mapping);
/* Takes over jit. */
struct image *images_add_anonymous(struct images *images, struct jit *jit);
/* Starts an interval: drops the images that nothing maps. */
void images_prune(struct images *images);

/* Adds change to an image's uses. Its type suits ranges_put. */
void image_count_use(void *image, int change);
/* A descriptor of the file as it was mapped, or -1. It is valid until the next call on the set. */
int image_descriptor(struct image *image);

#endif

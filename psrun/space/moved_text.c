/* A file's remaining mappings say where its code would be, and a comparison whether it is there. */
#include "psrun/space/moved_text.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "psrun/proc/maps.h"

/* Segments that are aligned for huge pages lie up to this far apart. */
#define GAP_BYTES_MAX (4 << 20)
#define PIECES_MAX 8
#define PROBE_BYTES 256
#define PROBE_COUNT 8

bool moved_text_may_be_in(const struct mapping_record *mapping)
{
        const char *path = mapping->path ?: "";

        return !*path || text_starts_with(path, "//") || text_starts_with(path, "[anon") ||
               text_starts_with(path, "/anon_hugepage") || text_ends_with(path, " (deleted)");
}

/* The loader and debuggers change a few bytes of code, so one probe may differ. */
static bool holds_the_same(int32_t pid, struct image *image, struct range range)
{
        uint64_t size = MIN(range.end - range.start, PROBE_BYTES);
        unsigned equal = 0;

        for (uint64_t probe = 0; probe < PROBE_COUNT; probe++) {
                uint64_t at = (range.end - range.start - size) / (PROBE_COUNT - 1) * probe;
                char loaded[PROBE_BYTES];
                char stored[PROBE_BYTES];

                equal += proc_read_memory(pid, range.start + at, loaded, size) &&
                         pread(image_descriptor(image), stored, size, (off_t)(range.offset + at)) ==
                                 (ssize_t)size &&
                         memcmp(loaded, stored, size) == 0;
        }
        return equal >= PROBE_COUNT - 1;
}

/* bias is a run-time address less its ELF address. */
static bool try_bias(int32_t pid, struct image *image, uint64_t bias,
                     const struct mapping_record *copy, range_vec *found)
{
        vec_each(code, &image->file.layout.segments) {
                uint64_t start = bias + code->address;
                struct range range = {MAX(start, copy->start),
                                      MIN(start + code->size, copy->start + copy->size), 0, image};

                range.offset = code->file_offset + (range.start - start);
                if (code->executable && range.start < range.end &&
                    holds_the_same(pid, image, range)) {
                        image_count_use(image, 1);
                        *vec_push(found) = range;
                        return true;
                }
        }
        return false;
}

/* A page of the file may belong to two segments, so each that the neighbour may show is tried. */
static bool try_neighbour(struct images *images, int32_t pid, const struct mapping_record *copy,
                          const struct mapping_record *neighbour, range_vec *found)
{
        struct image *image = images_get(images, pid, neighbour);
        bool is_found = false;

        if (!image || image->kind != IMAGE_FILE)
                return false;
        image_count_use(image, 1);
        vec_each(segment, &image->file.layout.segments)
                if (!is_found && segment->file_offset < neighbour->file_offset + neighbour->size &&
                    neighbour->file_offset < segment->file_offset + segment->size)
                        is_found = try_bias(pid, image,
                                            neighbour->start - neighbour->file_offset +
                                                    segment->file_offset - segment->address,
                                            copy, found);
        image_count_use(image, -1);
        return is_found;
}

static bool is_copy(const struct memory_area *area)
{
        return area->executable && moved_text_may_be_in(&area->mapping);
}

/* The nearest mapping of a file in one direction, past further copies; or NULL. */
static const struct mapping_record *find_neighbour(const struct address_space *space, size_t index,
                                                   int step)
{
        const struct memory_area *areas = space->areas.items;

        for (size_t next, passed = 0;
             (next = index + (size_t)step) < space->areas.count && passed++ < PIECES_MAX;
             index = next) {
                const struct mapping_record *low = &areas[MIN(index, next)].mapping;

                if (areas[MAX(index, next)].mapping.start - low->start - low->size > GAP_BYTES_MAX)
                        break;
                if (!is_copy(&areas[next]))
                        return areas[next].mapping.inode ? &areas[next].mapping : NULL;
        }
        return NULL;
}

void moved_text_find(struct images *images, int32_t pid, range_vec *found)
{
        GUARD(address_space_deinit) struct address_space space = {0};

        if (!address_space_read(&space, pid))
                return;
        for (size_t i = 0; i < space.areas.count; i++) {
                for (int step = -1; step <= 1 && is_copy(&space.areas.items[i]); step += 2) {
                        const struct mapping_record *neighbour = find_neighbour(&space, i, step);

                        if (neighbour && try_neighbour(images, pid, &space.areas.items[i].mapping,
                                                       neighbour, found))
                                break;
                }
        }
}

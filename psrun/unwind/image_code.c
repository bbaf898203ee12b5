/* Reading instructions from a file or from a process. */
#include "psrun/unwind/image_code.h"

#include <sys/param.h>

#include "psrun/space/jit.h"

static void move_window(struct image_code *code, uint64_t address)
{
        const struct elf_layout *layout = &code->image->file.layout;

        code->start = address;
        code->size = 0;
        vec_each(segment, &layout->segments) {
                uint64_t within = address - segment->address;
                size_t size = MIN(segment->size - within, sizeof(code->window));

                if (segment->executable && within < segment->size &&
                    elf_layout_read_bytes(layout, image_descriptor(code->image),
                                          (struct elf_address){address}, code->window, size))
                        code->size = size;
        }
}

static size_t read_file(void *owner, uint64_t address, unsigned char *bytes, size_t size)
{
        struct image_code *code = owner;

        if (address - code->start >= code->size || code->size - (address - code->start) < size)
                move_window(code, address);
        size = MIN(size, code->size - (address - code->start));
        memcpy(bytes, code->window + (address - code->start), size);
        return size;
}

static size_t read_process(void *jit, uint64_t address, unsigned char *bytes, size_t size)
{
        return jit_read_code(jit, address, bytes, size);
}

struct image_code *image_code_create(struct image *image, const struct abi *abi)
{
        struct image_code *code = alloc_zeroed(1, sizeof(*code));

        code->image = image;
        code->paths = code_paths_create(
                abi, image->jit ? (struct code_source){read_process, image->jit, .may_change = true}
                                : (struct code_source){read_file, code});
        return code;
}

void image_code_destroy(struct image_code *code)
{
        if (code)
                code_paths_destroy(code->paths);
        free(code);
}

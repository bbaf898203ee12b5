/* From the recorder's images to a document's modules. */
#include "psrun/record/modules.h"

#include "psprof/by_start.h"
#include "psrun/space/jit.h"
#include "psrun/space/vdso.h"

/* Stands for time in the kernel whose address was not sampled. */
#define SOMEWHERE_IN_KERNEL (DOCUMENT_ADDRESS_MAX - 1)

struct module_identity {
        uint64_t kind;
        const char *path;
        const struct image *image; /* NULL where several images share the module */
};

void module_maker_init(struct module_maker *maker, struct recorder *recorder,
                       struct profile *profile)
{
        *maker = (struct module_maker){recorder, profile};
        maker->modules = table_of_keys(struct module_identity);
        vec_each(image, &recorder->sampled_images)
                if ((*image)->kind == IMAGE_ANONYMOUS)
                        jit_update((*image)->jit);
}

static uint32_t add_location(struct module_maker *maker, struct module_identity key,
                             uint64_t address, struct code_name name)
{
        struct profile *profile = maker->profile;
        const struct mapped_file *file = key.image ? &key.image->file : NULL;

        key.path = names_intern(&profile->names, key.path);

        uint32_t index = table_intern(&maker->modules, &key);

        if (index == profile->modules.count)
                *vec_push(&profile->modules) = (struct module){
                        .path = key.path,
                        .build_id = file && file->layout.build_id[0] ? file->layout.build_id : NULL,
                        .kind = key.kind,
                        .size_bytes = file ? file->stamp.bytes : 0,
                        .modified_ns = file ? file->stamp.modified_ns : 0,
                };
        if (name.name)
                *vec_push(&profile->modules.items[index].symbols) = name;
        return profile_add_location(profile,
                                    (struct location){address & DOCUMENT_ADDRESS_MAX, index});
}

static uint32_t locate_anonymous(struct module_maker *maker, const struct image *image,
                                 uint64_t number)
{
        uint64_t address;
        struct code_name name = jit_name(image->jit, number, &address);

        if (name.name)
                return add_location(maker, (struct module_identity){MODULE_JIT, "[jit]", image},
                                    address, name);
        if (jit_refused_map(image->jit))
                diagnostics_add(&maker->profile->run_diagnostics, &maker->profile->names,
                                diagnostic_make(&maker->profile->names, DIAG_JIT_MAP_REFUSED));
        return add_location(maker, (struct module_identity){MODULE_ANONYMOUS, image->path},
                            region_of(address), name);
}

static struct code_name name_in_vdso(struct module_maker *maker, struct image *image,
                                     uint64_t address)
{
        if (maker->vdso != image) {
                maker->vdso = image;
                maker->vdso_functions.count = 0;
                vdso_list_functions(&image->file.layout, image_descriptor(image),
                                    &maker->vdso_functions, &maker->profile->names);
        }
        vec_each(function, &maker->vdso_functions)
                if (address - function->start < function->size)
                        return *function;
        return (struct code_name){0};
}

/* Reading the kernel's symbols is slow, so all the addresses are named in one pass. */
static uint32_t locate_in_kernel(struct module_maker *maker, const struct image *image,
                                 uint64_t run_address)
{
        struct kernel_address found = {
                0, image->path, SOMEWHERE_IN_KERNEL, {SOMEWHERE_IN_KERNEL, 1, image->path}};

        if (run_address && !maker->kernel.count) {
                vec_each(location, &maker->recorder->profile.locations)
                        if (location->module == image->number - 1 && location->address)
                                vec_push(&maker->kernel)->run_address = location->address;
                sort_by_start(BY_START(&maker->kernel), NULL);
                kernel_name_running(&maker->kernel, &maker->profile->names);
        }
        if (run_address)
                found = maker->kernel.items[count_up_to(BY_START(&maker->kernel), run_address) - 1];
        return add_location(maker,
                            found.module
                                    ? (struct module_identity){MODULE_KERNEL, found.module}
                                    : (struct module_identity){MODULE_HIDDEN_KERNEL, image->path},
                            found.address, found.name);
}

uint32_t module_maker_locate(void *context, const struct location *recorded)
{
        static const enum module_kind kinds[] = {
                [IMAGE_FILE] = MODULE_FILE,       [IMAGE_LOST_FILE] = MODULE_FILE,
                [IMAGE_VDSO] = MODULE_VDSO,       [IMAGE_UNMAPPED] = MODULE_UNMAPPED,
                [IMAGE_OUTSIDE] = MODULE_OUTSIDE,
        };
        struct module_maker *maker = context;

        if (recorded->cut)
                return profile_add_location(maker->profile, *recorded);

        struct image *image = maker->recorder->sampled_images.items[recorded->module];

        if (image->kind == IMAGE_ANONYMOUS)
                return locate_anonymous(maker, image, recorded->address);
        if (image->kind == IMAGE_KERNEL)
                return locate_in_kernel(maker, image, recorded->address);
        return add_location(maker, (struct module_identity){kinds[image->kind], image->path, image},
                            recorded->address,
                            image->kind == IMAGE_VDSO
                                    ? name_in_vdso(maker, image, recorded->address)
                                    : (struct code_name){0});
}

void module_maker_finish(struct module_maker *maker)
{
        vec_each(module, &maker->profile->modules) {
                code_name_vec *symbols = &module->symbols;
                size_t count = 0;

                sort_by_start(BY_START(symbols), NULL);
                vec_each(symbol, symbols)
                        if (count == 0 || symbol->start != symbols->items[count - 1].start)
                                symbols->items[count++] = *symbol;
                symbols->count = count;
        }
        table_deinit(&maker->modules);
        vec_deinit(&maker->kernel);
        vec_deinit(&maker->vdso_functions);
}

/* Choosing, naming and numbering what goes into one document. */
#include "psrun/record/layout.h"

#include <string.h>

#include "psrun/proc/kallsyms.h"
#include "psrun/space/jit.h"
#include "psrun/space/vdso.h"

#define LEFT_OUT UINT32_MAX
/* Stands for time in the kernel whose address was not sampled. */
#define SOMEWHERE_IN_KERNEL (DOCUMENT_ADDRESS_MAX - 1)

/* One distinct place of the recorder's, and what the document calls it. */
struct located {
        struct place place;
        uint32_t module;
        uint64_t address;
};

struct builder {
        struct layout *layout;
        struct recorder *recorder;
        struct table places;        /* of struct located */
        VEC(uint32_t) task_numbers; /* by the recorder's index, or LEFT_OUT */
        VEC(uint32_t) call_numbers;
};

static void builder_deinit(struct builder *builder)
{
        table_deinit(&builder->places);
        vec_deinit(&builder->task_numbers);
        vec_deinit(&builder->call_numbers);
}

static void choose_tasks(struct builder *builder, struct document_scope scope, bool only_sampled)
{
        vec_each(each, &builder->recorder->tasks.threads) {
                const struct thread *thread = *each;
                bool chosen = scope_holds(scope, thread->process->pid, thread->tid) &&
                              (thread->samples > 0 || !only_sampled);

                *vec_push(&builder->task_numbers) =
                        chosen ? (uint32_t)builder->layout->tasks.count : LEFT_OUT;
                if (chosen)
                        *vec_push(&builder->layout->tasks) = thread;
        }
}

/* Gathers the places of the chosen tasks' samples and callers, and marks those calls with 0. */
static void choose_places(struct builder *builder)
{
        const struct recorder *recorder = builder->recorder;

        for (size_t i = 0; i < recorder->calls.nodes.count; i++)
                *vec_push(&builder->call_numbers) = LEFT_OUT;
        for (size_t i = 0; i < recorder->tallies.count; i++) {
                const struct tally *tally = table_at(&recorder->tallies, i);
                uint32_t index = tally->key.caller;

                if (builder->task_numbers.items[tally->key.thread] == LEFT_OUT)
                        continue;
                table_insert(&builder->places, &tally->key.place, NULL);
                while (index != NO_CALL && builder->call_numbers.items[index] == LEFT_OUT) {
                        const struct call *call = table_at(&recorder->calls.nodes, index);

                        if (call->place.image)
                                table_insert(&builder->places, &call->place, NULL);
                        builder->call_numbers.items[index] = 0;
                        index = call->parent;
                }
        }
}

static void assign(struct layout *layout, struct located *located, struct layout_module module,
                   uint64_t address, struct code_name name)
{
        module.kind = names_intern(&layout->names, module.kind);
        module.path = names_intern(&layout->names, module.path);
        located->module =
                table_index_of(&layout->modules, table_insert(&layout->modules, &module, NULL));
        located->address = address & DOCUMENT_ADDRESS_MAX;
        if (name.name)
                *vec_push(&layout->symbols) = (struct layout_symbol){located->module, name};
}

static void locate_anonymous(struct layout *layout, struct located *located)
{
        const struct image *image = located->place.image;
        uint64_t address;
        struct code_name name = jit_name(image->jit, located->place.address, &address);

        if (name.name)
                assign(layout, located, (struct layout_module){"jit", "[jit]", image}, address,
                       name);
        else
                assign(layout, located, (struct layout_module){"anonymous", image->path},
                       region_of(address), name);
}

static void locate_in_vdso(struct builder *builder, struct image *image)
{
        AUTO_VEC code_name_vec functions = {0};

        for (size_t i = 0; i < builder->places.count; i++) {
                struct located *located = table_at(&builder->places, i);
                struct code_name name = {0};

                if (located->place.image != image)
                        continue;
                if (functions.count == 0)
                        vdso_list_functions(&image->file.binary, image_descriptor(image),
                                            &functions, &builder->layout->names);
                vec_each(function, &functions) {
                        if (!name.name && located->place.address - function->start < function->size)
                                name = *function;
                }
                assign(builder->layout, located, (struct layout_module){"vdso", image->path, image},
                       located->place.address, name);
        }
}

static int compare_run_addresses(const void *a, const void *b)
{
        return COMPARE(((const struct kernel_address *)a)->run_address,
                       ((const struct kernel_address *)b)->run_address);
}

static void locate_in_kernel(struct builder *builder, struct image *image)
{
        AUTO_VEC kernel_address_vec addresses = {0};

        for (size_t i = 0; i < builder->places.count; i++) {
                const struct located *located = table_at(&builder->places, i);

                if (located->place.image == image && located->place.address != 0)
                        vec_push(&addresses)->run_address = located->place.address;
        }
        vec_sort(&addresses, compare_run_addresses);

        FILE *kallsyms = addresses.count > 0 ? fopen("/proc/kallsyms", "re") : NULL;

        if (kallsyms) {
                kernel_name_addresses(kallsyms, &addresses, &builder->layout->names);
                fclose(kallsyms);
        }
        *vec_push(&addresses) = (struct kernel_address){
                0, image->path, SOMEWHERE_IN_KERNEL, {image->path, SOMEWHERE_IN_KERNEL, 1}};
        vec_each(address, &addresses) {
                struct located *located =
                        table_find(&builder->places, &(struct place){image, address->run_address});
                struct layout_module module = {"kernel", address->module};

                if (!address->module)
                        module = (struct layout_module){"hidden-kernel", image->path};
                if (located)
                        assign(builder->layout, located, module, address->address, address->name);
        }
}

static void locate_places(struct builder *builder)
{
        static const char *const plain_kinds[] = {
                [IMAGE_FILE] = "file",
                [IMAGE_LOST_FILE] = "file",
                [IMAGE_UNMAPPED] = "unmapped",
                [IMAGE_OUTSIDE] = "outside",
        };

        vec_each(image, &builder->recorder->images.all) {
                if ((*image)->kind == IMAGE_ANONYMOUS)
                        jit_update((*image)->jit);
                else if ((*image)->kind == IMAGE_VDSO)
                        locate_in_vdso(builder, *image);
                else if ((*image)->kind == IMAGE_KERNEL)
                        locate_in_kernel(builder, *image);
        }
        for (size_t i = 0; i < builder->places.count; i++) {
                struct located *located = table_at(&builder->places, i);
                const struct image *image = located->place.image;

                if (image->kind == IMAGE_ANONYMOUS)
                        locate_anonymous(builder->layout, located);
                else if (plain_kinds[image->kind])
                        assign(builder->layout, located,
                               (struct layout_module){plain_kinds[image->kind], image->path, image},
                               located->place.address, (struct code_name){0});
        }
}

static int compare_symbols(const void *left, const void *right)
{
        const struct layout_symbol *a = left;
        const struct layout_symbol *b = right;

        return COMPARE(a->module, b->module) ?: COMPARE(a->name.start, b->name.start);
}

static void order_symbols(struct layout *layout)
{
        size_t count = 0;

        vec_sort(&layout->symbols, compare_symbols);
        vec_each(symbol, &layout->symbols) {
                if (count == 0 || compare_symbols(symbol, &layout->symbols.items[count - 1]) != 0)
                        layout->symbols.items[count++] = *symbol;
        }
        layout->symbols.count = count;
}

static uint32_t call_number(const struct builder *builder, uint32_t index)
{
        return index == NO_CALL ? NO_CALL : builder->call_numbers.items[index];
}

static void number_calls(struct builder *builder)
{
        struct layout *layout = builder->layout;

        for (size_t i = 0; i < builder->call_numbers.count; i++) {
                const struct call *call = table_at(&builder->recorder->calls.nodes, i);
                struct layout_site site = {.module = NO_MODULE, .cut = call->cut};

                if (builder->call_numbers.items[i] == LEFT_OUT)
                        continue;
                if (call->place.image) {
                        const struct located *located = table_find(&builder->places, &call->place);

                        site = (struct layout_site){located->address, located->module};
                }
                builder->call_numbers.items[i] = (uint32_t)layout->calls.count;
                *vec_push(&layout->calls) = (struct layout_call){
                        call_number(builder, call->parent),
                        table_index_of(&layout->sites, table_insert(&layout->sites, &site, NULL))};
        }
}

static int compare_samples(const void *left, const void *right)
{
        const struct layout_sample *a = left;
        const struct layout_sample *b = right;
        int orders[] = {
                COMPARE(a->event, b->event),
                COMPARE(a->module, b->module),
                COMPARE(a->task, b->task),
                COMPARE(a->state, b->state),
                a->system_call == b->system_call ? 0
                                                 : names_compare(a->system_call, b->system_call),
                COMPARE(a->address, b->address),
        };

        for (size_t i = 0; i < ARRAY_COUNT(orders); i++) {
                if (orders[i] != 0)
                        return orders[i];
        }
        return COMPARE(a->caller, b->caller);
}

static void order_samples(struct builder *builder)
{
        struct layout *layout = builder->layout;
        size_t count = 0;

        for (size_t i = 0; i < builder->recorder->tallies.count; i++) {
                const struct tally *tally = table_at(&builder->recorder->tallies, i);
                const struct located *located = table_find(&builder->places, &tally->key.place);
                uint32_t task = builder->task_numbers.items[tally->key.thread];

                if (task != LEFT_OUT)
                        *vec_push(&layout->samples) = (struct layout_sample){
                                .event = tally->key.event,
                                .module = located->module,
                                .task = task,
                                .state = tally->key.state,
                                .system_call = tally->key.system_call,
                                .address = located->address,
                                .caller = call_number(builder, tally->key.caller),
                                .samples = tally->samples,
                        };
        }
        /* Code that has no name falls together into regions. */
        vec_sort(&layout->samples, compare_samples);
        vec_each(sample, &layout->samples) {
                if (count > 0 && compare_samples(sample, &layout->samples.items[count - 1]) == 0)
                        layout->samples.items[count - 1].samples += sample->samples;
                else
                        layout->samples.items[count++] = *sample;
        }
        layout->samples.count = count;
}

void layout_init(struct layout *layout, struct recorder *recorder, struct document_scope scope,
                 bool only_sampled)
{
        GUARD(builder_deinit) struct builder builder = {layout, recorder};

        *layout = (struct layout){0};
        table_init(&layout->modules, sizeof(struct layout_module), sizeof(struct layout_module));
        table_init(&layout->sites, sizeof(struct layout_site), sizeof(struct layout_site));
        table_init(&builder.places, sizeof(struct place), sizeof(struct located));
        choose_tasks(&builder, scope, only_sampled);
        choose_places(&builder);
        locate_places(&builder);
        order_symbols(layout);
        number_calls(&builder);
        order_samples(&builder);
}

void layout_deinit(struct layout *layout)
{
        vec_deinit(&layout->tasks);
        table_deinit(&layout->modules);
        vec_deinit(&layout->symbols);
        table_deinit(&layout->sites);
        vec_deinit(&layout->calls);
        vec_deinit(&layout->samples);
        names_deinit(&layout->names);
}

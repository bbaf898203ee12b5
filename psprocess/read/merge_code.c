/* Packs that have one build of a module say the same of it, so the first to say a thing is kept. */
#include "psprocess/read/merge_code.h"

uint32_t code_merge_module(struct code_merge *code, uint32_t module)
{
        if (!code->modules.items[module])
                code->modules.items[module] =
                        merge_module(code->merge, code->pack->modules.items[module]) + 1;
        return code->modules.items[module] - 1;
}

static uint32_t merge_function(struct code_merge *code, uint32_t index)
{
        struct packed *packed = &code->merge->profile->packed;

        if (code->functions.items[index])
                return code->functions.items[index] - 1;

        struct function *function = vec_push(&packed->functions);
        const char **strings[] = {&function->name,    &function->symbol,   &function->file,
                                  &function->program, &function->producer, &function->twins};

        *function = code->pack->functions.items[index];
        for (size_t i = 0; i < ARRAY_COUNT(strings); i++)
                *strings[i] = merge_intern(code->merge, *strings[i]);
        code->functions.items[index] = (uint32_t)packed->functions.count;
        return code->functions.items[index] - 1;
}

static void merge_place(struct code_merge *code, const struct location *stated,
                        struct location *location)
{
        struct packed *packed = &code->merge->profile->packed;

        if (!location->packed) {
                *vec_push(&packed->places) = (struct packed_place){
                        (uint32_t)packed->frames.count, stated->frame_count, stated->unknown};
                location->packed = (uint32_t)packed->places.count;
                for (uint32_t i = 0; i < stated->frame_count; i++) {
                        const struct frame *frame =
                                &code->pack->frames.items[stated->first_frame + i];

                        *vec_push(&packed->frames) =
                                (struct frame){merge_function(code, frame->function),
                                               merge_intern(code->merge, frame->file), frame->line};
                }
        }
        /* Only a pack in which some stack goes on from here has looked for the callee. */
        if (stated->callee)
                packed->places.items[location->packed - 1].callee =
                        merge_intern(code->merge, stated->callee);
}

static uint32_t merge_location(void *context, const struct location *stated)
{
        struct code_merge *code = context;
        struct profile *profile = code->merge->profile;
        uint32_t index = profile_add_location(
                profile,
                (struct location){stated->address,
                                  stated->cut ? NO_INDEX : code_merge_module(code, stated->module),
                                  stated->cut, stated->given_function, stated->given_file,
                                  stated->given_line, stated->given_unknown});

        if (stated->frame_count)
                merge_place(code, stated, &profile->locations.items[index]);
        return index;
}

void code_merge_init(struct code_merge *code, struct merge *merge, const struct pack *pack)
{
        *code = (struct code_merge){merge, pack};
        code->tree.locations.items = pack->locations.items;
        code->tree.locations.count = pack->locations.count;
        code->tree.stacks.items = pack->stacks.items;
        code->tree.stacks.count = pack->stacks.count;
        code->stacks = (struct stack_copier){&code->tree, merge->profile, merge_location, code};
        vec_extend(&code->modules, pack->modules.count);
        vec_extend(&code->functions, pack->functions.count);
}

void code_merge_deinit(struct code_merge *code)
{
        stack_copier_deinit(&code->stacks);
        vec_deinit(&code->modules);
        vec_deinit(&code->functions);
}

uint32_t code_merge_stack(struct code_merge *code, uint32_t stack)
{
        return stack_copier_copy(&code->stacks, stack);
}

static void merge_listing(struct code_merge *code, struct packed_listing listing)
{
        struct packed *packed = &code->merge->profile->packed;
        const struct instruction *stated =
                &code->pack->instructions.items[listing.first_instruction];

        listing.module = code->modules.items[listing.module] - 1;
        listing.first_instruction = (uint32_t)packed->instructions.count;
        if (table_find(&packed->listings.table, &listing))
                return;
        table_intern(&packed->listings.table, &listing);
        for (uint32_t i = 0; i < listing.instruction_count; i++) {
                struct instruction *instruction = vec_push(&packed->instructions);

                *instruction = stated[i];
                instruction->text = merge_intern(code->merge, instruction->text);
                instruction->shape = merge_intern(code->merge, instruction->shape);
                instruction->file = merge_intern(code->merge, instruction->file);
        }
}

void code_merge_finish(struct code_merge *code)
{
        struct packed *packed = &code->merge->profile->packed;
        const struct pack *pack = code->pack;
        const uint32_t *modules = code->modules.items;

        vec_each(error, &pack->errors)
                if (modules[error->module])
                        table_intern(
                                &packed->errors.table,
                                &(struct packed_error){modules[error->module] - 1, error->kind,
                                                       merge_intern(code->merge, error->detail)});
        vec_each(listing, &pack->listings)
                if (modules[listing->module] && listing->instruction_count)
                        merge_listing(code, *listing);
        vec_each(source, &pack->sources)
                if (modules[source->module])
                        table_intern(
                                &packed->sources.table,
                                &(struct packed_source){modules[source->module] - 1,
                                                        merge_intern(code->merge, source->file),
                                                        merge_intern(code->merge, source->problem),
                                                        merge_intern(code->merge, source->text)});
        vec_each(variable, &pack->variables)
                if (modules[variable->module])
                        table_intern(&packed->variables.table,
                                     &(struct packed_variable){
                                             modules[variable->module] - 1,
                                             merge_intern(code->merge, variable->address),
                                             merge_intern(code->merge, variable->name)});
}

/* Decoding listings: one job for each module that has any. */
#include "psprocess/symbols/disassembler.h"
#include "psprocess/symbols/workers.h"
#include "psprof/by_start.h"

struct wanted {
        const struct function *function;
        struct listing *listing;
};

struct decoding {
        const struct module *module;
        const struct symbol_options *options;
        VEC(struct wanted) functions;
};

static void put_listing(struct worker_message *answer, const struct listing *listing,
                        const struct places *places)
{
        message_put_string(answer, listing->problem);
        message_put(answer, listing->instruction_set);
        message_put(answer, listing->instructions.count);
        vec_each(instruction, &listing->instructions) {
                const struct source_place *place = places_at(places, instruction->address);

                message_put(answer, instruction->address);
                message_put(answer, instruction->size);
                for (unsigned i = 0; i < instruction->size; i++)
                        message_put(answer, instruction->bytes[i]);
                message_put_string(answer, instruction->text);
                message_put_string(answer, instruction->shape);
                message_put(answer, instruction->flow);
                message_put(answer, instruction->target);
                message_put(answer, instruction->accesses_memory);
                message_put(answer, instruction->is_padding);
                message_put_string(answer, place->file);
                message_put(answer, place->line);
        }
}

static void take_listing(struct worker_message *answer, struct names *names,
                         struct listing *listing)
{
        listing->problem = message_take_string(answer, names);
        listing->instruction_set = (enum instruction_set)message_take(answer);
        for (uint64_t count = message_take(answer); count > 0; count--) {
                struct instruction *instruction = vec_push(&listing->instructions);

                instruction->address = message_take(answer);
                instruction->size = (unsigned)message_take(answer);
                for (unsigned i = 0; i < instruction->size && i < INSTRUCTION_BYTES_MAX; i++)
                        instruction->bytes[i] = (unsigned char)message_take(answer);
                instruction->text = message_take_string(answer, names);
                instruction->shape = message_take_string(answer, names);
                instruction->flow = (enum flow)message_take(answer);
                instruction->target = message_take(answer);
                instruction->accesses_memory = message_take(answer);
                instruction->is_padding = message_take(answer);
                instruction->file = message_take_string(answer, names);
                instruction->line = (uint32_t)message_take(answer);
        }
}

/* The listings that this fills in are the worker's own copies. */
static void decode_module(const void *input, struct worker_message *answer)
{
        const struct decoding *decoding = input;
        GUARD(module_files_close) struct module_files files = {0};
        GUARD(places_deinit) struct places places = {0};
        bool opened = module_files_open(&files, decoding->module, decoding->options);

        vec_each(wanted, &decoding->functions) {
                if (opened)
                        disassemble(&files, wanted->function, wanted->listing);
                else if (decoding->module->packed_binary)
                        wanted->listing->problem = "The pack holds the code of its hottest "
                                                   "functions only, and the binary is not here. "
                                                   "Give its folder with --search-path DIR.";
                else
                        wanted->listing->problem = "The binary changed while it was being read.";
                vec_each(instruction, &wanted->listing->instructions)
                        places_add(&places, instruction->address);
                worker_made_progress();
        }
        sort_by_start(BY_START(&places.list), NULL);
        if (opened)
                module_files_find_places(&files, &places, PLACE_LINES);
        vec_each(wanted, &decoding->functions)
                put_listing(answer, wanted->listing, &places);
}

static const char *why_no_code(const struct profile *profile, const struct function *function)
{
        const struct module *module =
                function->module == NO_INDEX ? NULL : &profile->modules.items[function->module];

        if (!module)
                return "This stands for samples whose place is not known.";
        if (module->is_mapped)
                return "A mapped profile has no addresses. Use the document that psrun wrote.";
        if (module->kind != MODULE_FILE)
                return "This code is in no file: the document keeps only its name.";
        if (!module->binary)
                return "The binary is missing, changed or unreadable: see the notes.";
        if (function->size == 0 && function->symbol)
                return "It was sampled only where it is inlined. Name the function that holds it, "
                       "as the report without --inline does.";
        return function->size == 0 ? "The bounds of this code are not known." : NULL;
}

static void take_answer(struct profile *profile, struct worker_job *job, const char *failure)
{
        const struct decoding *decoding = job->input;

        vec_each(wanted, &decoding->functions) {
                if (failure)
                        wanted->listing->problem = names_printf(
                                &profile->names, "The code could not be decoded: %s.", failure);
                else
                        take_listing(&job->answer, &profile->names, wanted->listing);
        }
}

static bool take_packed(const struct packed *packed, const struct function *function,
                        struct listing *listing)
{
        const struct packed_listing *found =
                table_find(&packed->listings.table,
                           &(struct packed_listing){function->module, function->start});

        for (uint32_t i = 0; found && i < found->instruction_count; i++)
                *vec_push(&listing->instructions) =
                        packed->instructions.items[found->first_instruction + i];
        if (found)
                listing->instruction_set = found->instruction_set;
        return found;
}

void symbols_decode(struct profile *profile, const struct symbol_options *options,
                    listing_vec *listings)
{
        AUTO_FREE struct decoding *all = alloc_zeroed(profile->modules.count, sizeof(*all));
        GUARD(jobs_deinit) job_vec jobs = {0};
        struct error err;

        vec_each(listing, listings) {
                const struct function *function = &profile->functions.items[listing->function];

                if ((listing->problem = why_no_code(profile, function)) ||
                    take_packed(&profile->packed, function, listing))
                        continue;
                struct decoding *decoding = &all[function->module];

                if (!decoding->module)
                        *vec_push(&jobs) = (struct worker_job){decode_module, decoding};
                decoding->module = &profile->modules.items[function->module];
                decoding->options = options;
                *vec_push(&decoding->functions) = (struct wanted){function, listing};
        }
        bool ran = workers_run(&jobs, WORKER_PATIENCE_MS, &err);

        vec_each(job, &jobs)
                take_answer(profile, job, !ran ? err.message : job->failure);
        for (size_t i = 0; i < profile->modules.count; i++)
                vec_deinit(&all[i].functions);
}

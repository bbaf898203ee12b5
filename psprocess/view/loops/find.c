/* A sample counts for the loop that holds its instruction, or its call of a system library. */
#include "psprocess/view/attribution.h"
#include "psprocess/view/listings.h"
#include "psprocess/view/loops/loops.h"
#include "psprof/text.h"

/* The samples of one stack. */
struct loop_part {
        uint32_t function;
        uint64_t address;
        const struct frame *frame; /* its line */
        const char *callee;        /* NULL for the loop's own instruction */
        const struct weight *weights;
};

typedef VEC(struct loop_part) loop_part_vec;

/* A line or a callee, with its amount. */
struct contender {
        const char *name;
        uint64_t line;
        uint64_t amount;
};

typedef TABLE(struct contender) contender_table;

static void gather_parts(struct report *report, loop_part_vec *parts)
{
        const struct profile *profile = report->profile;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_ACTIVITY,
                                         report->request->activities ?: 1U << ACTIVITY_COMPUTE);
        const struct result *result = report_query(report, (struct query){BY_STACK, .sets = sets});

        result_each(row, result) {
                const struct stack_context *context = &profile->contexts.items[row->id];

                if (context->owner == NO_INDEX)
                        continue;

                const struct location *location = stack_location(profile, context->owner);

                *vec_push(parts) = (struct loop_part){
                        outermost_frame(profile, location)->function, location->address,
                        report->own_places[row->id].node == context->owner ? own_frame(report, row->id)
                                                                           : innermost_frame(profile, location),
                        context->owner == row->id ? NULL : context->call ?: location->callee ?: "a system library", row->weights};
        }
}

static struct contender leader_of(contender_table *contenders)
{
        struct contender best = {0};

        vec_each(each, contenders)
                if ((COMPARE(each->amount, best.amount) ?: COMPARE(best.line, each->line)
                     ?: names_compare(best.name, each->name)) > 0)
                        best = *each;
        return best;
}

static void add_amount(contender_table *contenders, const char *name, uint64_t line,
                       uint64_t amount)
{
        ((struct contender *)table_insert(&contenders->table, &(struct contender){name, line},
                                          NULL))
                ->amount += amount;
}

static const char *name_of(const struct report *report, const struct hot_loop *loop,
                           const loop_part_vec *parts)
{
        const char *name = NULL;

        vec_each(part, parts)
                if (report->profile->functions.items[loop->function].is_library &&
                    part->frame->is_own && part->frame->file == loop->source.file &&
                    part->frame->line == loop->line &&
                    names_compare(report->short_labels[part->frame->function], name) > 0)
                        name = report->short_labels[part->frame->function];
        return name ?: report->short_labels[loop->function];
}

static void place_loop(struct report *report, const struct listing *listing, uint32_t index,
                       const loop_part_vec *parts, contender_table *lines, struct hot_loop *loop)
{
        struct profile *profile = report->profile;
        struct contender hottest = leader_of(lines);
        const struct module *module =
                &profile->modules.items[profile->functions.items[loop->function].module];

        loop->source.file = hottest.name;
        loop->line = (uint32_t)hottest.line;
        loop->place = hottest.name ? names_printf(&profile->names, "%s:%" PRIu32,
                                                  text_base_name(hottest.name), loop->line)
                                   : names_printf(&profile->names, "0x%" PRIx64 " in %s",
                                                  loop->address, text_base_name(module->path));
        loop->name = name_of(report, loop, parts);
        loop->label = names_printf(&profile->names, "%s at %s", loop->name, loop->place);
        vec_each(block, &listing->blocks)
                block_each(i,
                           block) if (block->loop == index && listing->instructions.items[i].line)
                        add_amount(lines, listing->instructions.items[i].file,
                                   listing->instructions.items[i].line, 0);
        vec_each(line, lines)
                if (hottest.name && line->name == hottest.name)
                        *vec_push(&loop->source.lines) =
                                (struct source_line){(uint32_t)line->line, .hot = line->amount > 0};
        vec_sort(&loop->source.lines, source_lines_compare);
}

static void add_loop(struct report *report, const struct routine_code *code, uint32_t index,
                     const loop_part_vec *parts)
{
        const struct listing *listing = code->listing;
        const struct block *first = &listing->blocks.items[listing->loops.items[index].first_block];
        struct hot_loop loop = {
                listing->function, listing->instructions.items[first->first].address,
                .weights = report_new_weights(report, 1), .facts = loop_facts_find(code, index)};
        contender_table lines = {
                table_empty(offsetof(struct contender, amount), sizeof(struct contender))};
        contender_table callees = lines;

        vec_each(part, parts) {
                weights_add(report->profile, loop.weights, part->weights);
                if (part->frame->file && part->frame->line)
                        add_amount(&lines, part->frame->file, part->frame->line,
                                   part->weights[0].amount);
                if (part->callee)
                        add_amount(&callees, part->callee, 0, part->weights[0].amount);
        }
        vec_each(callee, &callees)
                loop.called_share += (double)callee->amount / (double)loop.weights[0].amount;
        vec_each(other, &listing->loops)
                loop.has_inner_loops |= other->parent == index;
        loop.callee = leader_of(&callees).name;
        place_loop(report, listing, index, parts, &lines, &loop);
        hot_loop_diagnose(report, &loop);
        *vec_push(&report->loops.found) = loop;
        table_deinit(&lines.table);
        table_deinit(&callees.table);
}

/* A loop with others inside it counts if its own code has more samples than they do. Compilers nest
 * loops that the source does not, as for a continue. */
static void add_loops(struct report *report, const struct listing *listing,
                      const loop_part_vec *all, double min_amount)
{
        struct loop_load {
                loop_part_vec parts;
                double own, inner;
        };
        AUTO_FREE struct loop_load *loads = alloc_zeroed(listing->loops.count, sizeof(*loads));
        AUTO_VEC index_vec loop_of = {0};
        GUARD(routine_code_deinit) struct routine_code code;

        routine_code_init(&code, listing);
        vec_each(block, &listing->blocks)
                block_each(i, block) * vec_push(&loop_of) = block->loop;
        vec_each(part, all) {
                uint32_t at = part->function == listing->function
                                      ? listing_find_instruction(listing, part->address)
                                      : NO_INDEX;
                uint32_t loop = at < loop_of.count ? loop_of.items[at] : NO_INDEX;

                if (loop == NO_INDEX)
                        continue;
                *vec_push(&loads[loop].parts) = *part;
                loads[loop].own += (double)part->weights[0].amount;
                while ((loop = listing->loops.items[loop].parent) != NO_INDEX)
                        loads[loop].inner += (double)part->weights[0].amount;
        }
        for (uint32_t i = 0; i < listing->loops.count; i++) {
                if (loads[i].own >= min_amount && loads[i].own > loads[i].inner)
                        add_loop(report, &code, i, &loads[i].parts);
                vec_deinit(&loads[i].parts);
        }
}

static int compare_loops(const void *left, const void *right, void *context)
{
        const struct hot_loop *a = left, *b = right;

        return weights_compare(context, a->weights, b->weights) ?: strcmp(a->label, b->label)
               ?: COMPARE(a->address, b->address);
}

static unsigned least_vector_bits(const struct profile *profile)
{
        unsigned least = profile->machines.count ? UINT16_MAX : 0;

        vec_each(machine, &profile->machines)
                least = machine->vector_bits < least ? machine->vector_bits : least;
        return least;
}

void hot_loops_find(struct report *report, double min_share)
{
        const struct profile *profile = report->profile;
        AUTO_FREE double *amounts = alloc_zeroed(profile->functions.count, sizeof(*amounts));
        AUTO_VEC loop_part_vec parts = {0};
        GUARD(listings_deinit) listing_vec decoded = {0};
        double total = 0, unread = 0;

        if (report->loops.are_found)
                return;
        report->loops = (struct hot_loops){true, least_vector_bits(profile)};
        gather_parts(report, &parts);
        vec_each(part, &parts) {
                amounts[part->function] += (double)part->weights[0].amount;
                total += (double)part->weights[0].amount;
        }

        double min_amount = min_share * total;

        vec_each(listing, &report->listings)
                if (listing->instruction_set) {
                        if (amounts[listing->function] >= min_amount)
                                add_loops(report, listing, &parts, min_amount);
                        amounts[listing->function] = 0;
                }
        for (uint32_t i = 0; i < profile->functions.count; i++)
                if (amounts[i] > 0 && amounts[i] >= min_amount && profile->functions.items[i].size)
                        vec_push(&decoded)->function = i;
        listings_decode(report, &decoded);
        vec_each(listing, &decoded)
                if (listing->instruction_set) {
                        add_loops(report, listing, &parts, min_amount);
                        amounts[listing->function] = 0;
                }
        for (uint32_t i = 0; i < profile->functions.count; i++)
                unread += amounts[i] >= min_amount ? amounts[i] : 0;
        report->loops.unread_share = total > 0 ? unread / total : 0;
        vec_sort_with(&report->loops.found, compare_loops, report->profile);
}

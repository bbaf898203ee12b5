/* JSON: functions' instructions, loops, source and stalls. */
#include <inttypes.h>

#include "psprocess/format/json/parts.h"

/* Most instructions and lines have no samples, and would otherwise be mostly zeroes. */
static void write_heat(const struct json_report *out, const struct weight *weights, bool hot)
{
        if (weights && !weights_are_empty(out->report->profile, weights))
                json_report_weights(out, weights);
        if (hot)
                json_bool(out->json, "hot", true);
}

/* As text, since many readers of JSON keep only 53 bits of a number. */
static void write_address(struct json_writer *json, const char *key, uint64_t address)
{
        char text[sizeof("0x") + 16];

        snprintf(text, sizeof(text), "0x%" PRIx64, address);
        json_string(json, key, text);
}

static void write_instruction(const struct json_report *out, const struct instruction *instruction,
                              const char *function_file)
{
        static const char *const flows[] = {[FLOW_CALL] = "call",
                                            [FLOW_BRANCH] = "branch",
                                            [FLOW_JUMP] = "jump",
                                            [FLOW_INDIRECT_JUMP] = "indirect-jump",
                                            [FLOW_RETURN] = "return"};
        char bytes[2 * INSTRUCTION_BYTES_MAX + 1] = "";

        for (unsigned i = 0; i < instruction->size && i < INSTRUCTION_BYTES_MAX; i++)
                snprintf(&bytes[2 * i], sizeof("00"), "%02x", instruction->bytes[i]);
        json_open_object(out->json, NULL);
        write_address(out->json, "address", instruction->address);
        json_string(out->json, "bytes", bytes);
        json_string(out->json, "text", instruction->text);
        if (instruction->flow != FLOW_NEXT)
                json_string(out->json, "flow", flows[instruction->flow]);
        if (instruction->target)
                write_address(out->json, "target", instruction->target);
        if (instruction->file && instruction->file != function_file)
                json_string(out->json, "file", instruction->file);
        if (instruction->line)
                json_unsigned(out->json, "line", instruction->line);
        write_heat(out, instruction->weights, instruction->hot);
        if (instruction->called) {
                json_open_object(out->json, "called");
                json_report_weights(out, instruction->called);
                json_close_object(out->json);
        }
        json_close_object(out->json);
}

static void write_blocks_and_loops(const struct json_report *out, const struct listing *listing)
{
        struct json_writer *json = out->json;

        json_objects(json, "blocks", block, &listing->blocks) {
                json_unsigned(json, "first", block->first);
                json_unsigned(json, "count", block->count);
                json_report_index(out, "loop", block->loop);
                write_heat(out, block->weights, false);
        }
        json_objects(json, "loops", loop, &listing->loops) {
                json_unsigned(json, "first_block", loop->first_block);
                json_unsigned(json, "last_block", loop->last_block);
                json_report_index(out, "parent", loop->parent);
                json_unsigned(json, "depth", loop->depth);
                write_heat(out, loop->weights, false);
        }
}

void json_report_source(const struct json_report *out, const char *key,
                        const struct source_excerpt *source)
{
        json_open_object(out->json, key);
        json_string(out->json, "file", source->file);
        json_string(out->json, "problem", source->problem);
        json_objects(out->json, "lines", line, &source->lines) {
                json_unsigned(out->json, "number", line->number);
                json_string(out->json, "text", line->text);
                write_heat(out, line->weights, line->hot);
        }
        json_close_object(out->json);
}

static void write_costs(const struct json_report *out, const struct function_costs *costs)
{
        json_objects(out->json, "line_costs", cost, &costs->lines) {
                json_string(out->json, "file", cost->file);
                json_unsigned(out->json, "line", cost->line);
                json_report_inclusive(out, cost->inclusive);
                if (cost->self) {
                        json_report_weights(out, cost->self);
                        continue;
                }
                json_report_function(out, cost->callee);
                json_bool(out->json, "inlined", cost->is_inlined);
        }
        json_report_rows(out, "call_sites", &costs->sites);
}

static void write_account(struct json_writer *json, const char *key, const struct stalls *stalls,
                          const struct cycle_account *account)
{
        json_open_object(json, key);
        json_real(json, "cycles", account->cycles);
        json_real(json, "instructions", account->instructions);
        json_real(json, "executing", account->executing);
        json_array(json, "misses")
                for (size_t i = 0; i < stalls->kinds.count; i++)
                        json_real(json, NULL, account->misses[i]);
        json_real(json, "unexplained", account->unexplained);
        json_close_object(json);
}

static void write_stalls(struct json_writer *json, const struct stalls *stalls)
{
        json_open_object(json, "stalls");
        json_real(json, "issue_width", stalls->issue_width);
        json_objects(json, "kinds", kind, &stalls->kinds) {
                json_string(json, "label", kind->label);
                json_unsigned(json, "event", kind->event);
                json_real(json, "cost_cycles", kind->cost_cycles);
        }
        write_account(json, "whole", stalls, &stalls->whole);
        json_array(json, "blocks")
                vec_each(account, &stalls->blocks)
                        write_account(json, NULL, stalls, account);
        json_close_object(json);
}

static void write_pairs(const struct json_report *out, const struct listing *listing)
{
        const listing_vec *base_listings = &out->report->base->listings;

        json_report_index(out, "base_listing",
                          listing->base ? (uint32_t)(listing->base - base_listings->items)
                                        : NO_INDEX);
        json_objects(out->json, "pairs", pair, &listing->pairs) {
                json_report_index(out, "base_instruction", pair->base);
                json_report_index(out, "instruction", pair->current);
                json_real(out->json, "base", pair->base_amount);
                json_real(out->json, "new", pair->current_amount);
                json_bool(out->json, "real", pair->real);
        }
}

static void write_listing(const struct json_report *out, const struct listing *listing)
{
        const struct report *report = out->report;
        const struct function_costs *costs = report_costs_shown_with(report, listing);
        const char *file =
                report->profile->functions.items[report->representatives[listing->function]].file;

        json_open_object(out->json, NULL);
        json_report_function(out, listing->function);
        json_string(out->json, "problem", listing->problem);
        write_heat(out, listing->weights, false);
        json_array(out->json, "instructions")
                vec_each(instruction, &listing->instructions)
                        write_instruction(out, instruction, file);
        write_blocks_and_loops(out, listing);
        json_array(out->json, "sources")
                vec_each(source, &listing->sources)
                        json_report_source(out, NULL, source);
        if (costs)
                write_costs(out, costs);
        if (listing->stalls)
                write_stalls(out->json, listing->stalls);
        if (listing->pairs.count > 0)
                write_pairs(out, listing);
        json_close_object(out->json);
}

void json_report_listings(const struct json_report *out)
{
        json_array(out->json, "listings")
                vec_each(listing, &out->report->listings)
                        write_listing(out, listing);
}

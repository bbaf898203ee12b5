/* Each line as an instruction of one loop, for each CPU; and all of it as a producer. */
#include <string.h>

#include "psprocess/code/blocks.h"
#include "psprocess/code/loop_facts.h"
#include "psprocess/code/producer.h"
#include "psprof/text.h"
#include "tests/fuzz/target.h"

/* A line that begins with a digit branches back to that instruction. */
static void survey(struct names *names, const char *text, enum instruction_set set)
{
        static struct weight weight = {1, 1};
        GUARD(listings_deinit) listing_vec listings = {0};
        struct listing *listing = vec_push(&listings);
        uint64_t address = 0;
        GUARD(routine_code_deinit) struct routine_code code;

        listing->instruction_set = set;
        for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0') {
                uint64_t target = strtoul(line, NULL, 10);

                *vec_push(&listing->instructions) = (struct instruction){
                        ++address,
                        .size = 1,
                        .text = names_intern_bytes(names, line, strcspn(line, "\n")),
                        .flow = target         ? FLOW_BRANCH
                                : *line == '*' ? FLOW_INDIRECT_JUMP
                                               : FLOW_NEXT,
                        .target = target,
                        .weights = &weight};
        }
        listing_find_blocks(listing);
        listing_find_loops(listing);
        vec_each(block, &listing->blocks)
                block->weights = &weight;
        routine_code_init(&code, listing);
        for (uint32_t i = 0; i < listing->loops.count; i++)
                loop_facts_find(&code, i);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        GUARD(names_deinit) struct names names = {0};
        AUTO_VEC text_buffer text = {0};

        text_append(&text, (const char *)data, size);
        survey(&names, text_string(&text), INSTRUCTIONS_X86_64);
        survey(&names, text_string(&text), INSTRUCTIONS_AARCH64);
        producer_read(&names, text_string(&text));
        return 0;
}

/* Parsing what a report says of the code: images, their symbols, and the calling-context tree. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/read/parser.h"
#include "psprocess/read/read.h"

const char *attribute_build_id(struct parser *parser, const struct xml_tag *tag, const char *name)
{
        const char *stated = attribute_token(parser, tag, name);

        if (!stated || !*stated)
                return NULL;
        AUTO_FREE char *lower = alloc_string(stated);
        for (char *digit = lower; *digit; digit++)
                *digit = (char)tolower((unsigned char)*digit);
        return names_intern(&parser->report.names, lower);
}

static bool open_image(struct parser *parser, const struct xml_tag *tag)
{
        struct parsed_image *image = vec_push(&parser->report.images);

        image->module = (struct module){
                .path = attribute_string(parser, tag, "path"),
                .build_id = attribute_build_id(parser, tag, "buildid"),
                .kind = attribute_choice(parser, tag, "kind", module_kind_words, MODULE_FILE),
                .size_bytes = attribute_count(tag, "bytes", 0),
                .modified_ns = (int64_t)attribute_count(tag, "modified", 0),
        };
        image->merged_module = NO_INDEX;
        parser->listed_images++;
        return true;
}

/* Of symbols with one start, the shortest comes last, and so is found first. */
static int compare_symbols(const void *left, const void *right)
{
        const struct parsed_symbol *a = left;
        const struct parsed_symbol *b = right;

        return COMPARE(a->start, b->start) ?: COMPARE(b->length, a->length) ?: strcmp(b->name, a->name);
}

static bool close_image(struct parser *parser, const char *text)
{
        (void)text;
        vec_sort(&parser->report.images.items[parser->listed_images - 1].symbols, compare_symbols);
        return true;
}

static bool open_symbol(struct parser *parser, const struct xml_tag *tag)
{
        struct parsed_image *image = &parser->report.images.items[parser->listed_images - 1];
        struct parsed_symbol *symbol = vec_push(&image->symbols);

        symbol->name = attribute_string(parser, tag, "name");
        return parse_address(parser, "start", xml_tag_attribute(tag, "start"), &symbol->start) &&
               parse_address(parser, "length", xml_tag_attribute(tag, "length"), &symbol->length);
}

static bool open_stacks(struct parser *parser, const struct xml_tag *tag)
{
        (void)tag;
        parser->report.has_stacks = true;
        return true;
}

static bool open_site(struct parser *parser, const struct xml_tag *tag)
{
        static const char *const cuts[] = {"", "copy", "depth", "rules", "registers", NULL};
        const char *image = xml_tag_attribute(tag, "image");
        const char *pc = xml_tag_attribute(tag, "pc");
        struct parsed_site *parsed = vec_push(&parser->report.sites);
        struct site *site = &parsed->site;

        parsed->merged_site = NO_INDEX;
        site->cut = attribute_choice(parser, tag, "cut", cuts, CUT_NONE);
        if (site->cut ? image || pc : !image || !pc)
                return error_set(parser->err, "a site needs either image and pc, or cut");
        return parse_index(parser, "image", image, parser->listed_images, &site->module) &&
               (!pc || parse_address(parser, "pc", pc, &site->address));
}

static bool open_calls(struct parser *parser, const struct xml_tag *tag)
{
        return parse_index(parser, "call", xml_tag_attribute(tag, "from"),
                           parser->report.calls.count, &parser->chain_parent);
}

static bool add_call(struct parser *parser, uint32_t site)
{
        struct parsed_report *report = &parser->report;
        uint32_t parent = parser->chain_parent;
        uint32_t depth = parent == NO_INDEX ? 1 : report->calls.items[parent].depth + 1;

        if (depth > READ_STACK_DEPTH_MAX)
                return error_set(parser->err, "a stack is past the limit of %d frames",
                                 READ_STACK_DEPTH_MAX);
        if (report->calls.count == READ_CALLS_MAX)
                return error_set(parser->err, "the call tree is past the limit of %d nodes",
                                 READ_CALLS_MAX);
        parser->chain_parent = (uint32_t)report->calls.count;
        *vec_push(&report->calls) = (struct parsed_call){{parent, site}, depth, NO_INDEX};
        return true;
}

static bool close_calls(struct parser *parser, const char *text)
{
        static const char space[] = " \t\r\n";
        AUTO_FREE char *words = alloc_string(text);
        char *rest;
        uint32_t site;

        for (char *word = strtok_r(words, space, &rest); word; word = strtok_r(NULL, space, &rest))
                if (!parse_index(parser, "site", word, parser->report.sites.count, &site) ||
                    !add_call(parser, site))
                        return false;
        return true;
}

const struct element_reader code_elements[] = {
        {"ps:calls", open_calls, close_calls},
        {"ps:site", open_site},
        {"ps:symbol", open_symbol},
        {"ps:image", open_image, close_image},
        {"ps:stacks", open_stacks},
        {0},
};

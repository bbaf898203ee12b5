/* Parsing what a report says of the code: images, their symbols, and the calling-context tree. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/read/parser.h"
#include "psprocess/read/read.h"
#include "psprof/xml_rows.h"

const char *attribute_build_id(struct parser *parser, const struct xml_tag *tag, const char *name)
{
        const char *stated = attribute_token(parser, tag, name);

        if (!stated || !*stated)
                return NULL;
        AUTO_FREE char *lower = alloc_string(stated);
        for (char *digit = lower; *digit; digit++)
                *digit = (char)tolower((unsigned char)*digit);
        return parser_intern(parser, lower);
}

static bool open_image(struct parser *parser, const struct xml_tag *tag)
{
        *vec_push(&parser->report.profile.modules) = (struct module){
                .path = attribute_string(parser, tag, "path"),
                .build_id = attribute_build_id(parser, tag, "buildid"),
                .kind = attribute_choice(parser, tag, "kind", module_kind_words, MODULE_FILE),
                .size_bytes = attribute_count(tag, "bytes", 0),
                .modified_ns = (int64_t)attribute_count(tag, "modified", 0),
        };
        parser->listed_images++;
        return true;
}

/* Of symbols with one start, the shortest comes last, and so is found first. */
static int compare_symbols(const void *left, const void *right)
{
        const struct code_name *a = left;
        const struct code_name *b = right;

        return COMPARE(a->start, b->start) ?: COMPARE(b->size, a->size) ?: strcmp(b->name, a->name);
}

static code_name_vec *current_symbols(struct parser *parser)
{
        return &parser->report.profile.modules.items[parser->listed_images - 1].symbols;
}

static bool close_image(struct parser *parser, const char *text)
{
        (void)text;
        vec_sort(current_symbols(parser), compare_symbols);
        return true;
}

static bool open_symbol(struct parser *parser, const struct xml_tag *tag)
{
        struct code_name *symbol = vec_push(current_symbols(parser));

        symbol->name = attribute_string(parser, tag, "name");
        return parse_address(parser, "start", xml_tag_attribute(tag, "start"), &symbol->start) &&
               parse_address(parser, "length", xml_tag_attribute(tag, "length"), &symbol->size);
}

static bool open_stacks(struct parser *parser, const struct xml_tag *tag)
{
        (void)tag;
        parser->report.profile.has_stacks = true;
        return true;
}

static bool open_site_row(void *context, const uint64_t *values)
{
        struct parser *parser = context;

        if (values[0] >= parser->listed_images)
                return false;

        struct location *site = table_append(&parser->report.profile.locations.table);

        site->module = (uint32_t)values[0];
        site->address = values[1];
        return true;
}

static bool open_site(struct parser *parser, const struct xml_tag *tag)
{
        static const struct xml_rows rows = {{{"image"}, {"pc", true}}, open_site_row};
        const char *image = xml_tag_attribute(tag, "image");
        const char *pc = xml_tag_attribute(tag, "pc");
        struct location *site = table_append(&parser->report.profile.locations.table);

        if (!parser->observer)
                xml_expect_rows(tag, &rows);
        site->cut = attribute_choice(parser, tag, "cut", stack_cut_words, CUT_NONE);
        if (site->cut ? image || pc : !image || !pc)
                return error_set(parser->err, "a site needs either image and pc, or cut");
        return parse_index(parser, "image", image, parser->listed_images, &site->module) &&
               (!pc || parse_address(parser, "pc", pc, &site->address));
}

static bool add_call(struct parser *parser, uint32_t site)
{
        uint32_t parent = parser->chain_parent;
        uint32_t depth = parent == NO_INDEX ? 1 : parser->depths.items[parent] + 1;

        if (depth > READ_STACK_DEPTH_MAX)
                return error_set(parser->err, "a stack is past the limit of %d frames",
                                 READ_STACK_DEPTH_MAX);
        if (parser->depths.count == READ_CALLS_MAX)
                return error_set(parser->err, "the call tree is past the limit of %d nodes",
                                 READ_CALLS_MAX);
        parser->chain_parent = (uint32_t)parser->depths.count;
        *vec_push(&parser->depths) = depth;
        *(struct stack *)table_append(&parser->report.profile.stacks.table) =
                (struct stack){parent, site};
        return true;
}

static bool is_space(char byte)
{
        return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

/* Moves *text past a word, which is a site's number. */
static bool take_site(struct parser *parser, const char **text, uint32_t *site)
{
        size_t count = parser->report.profile.locations.count;
        const char *end = *text;
        uint64_t number = 0;

        for (; *end >= '0' && *end <= '9' && number < count; end++)
                number = 10 * number + (uint64_t)(*end - '0');
        if (number < count && (!*end || is_space(*end))) {
                *text = end;
                *site = (uint32_t)number;
                return true;
        }
        while (*end && !is_space(*end))
                end++;

        AUTO_FREE char *word = alloc_printf("%.*s", (int)(end - *text), *text);

        *text = end;
        return parse_index(parser, "site", word, count, site);
}

static bool close_calls(struct parser *parser, const char *text)
{
        for (uint32_t site; *text;) {
                if (is_space(*text))
                        text++;
                else if (!take_site(parser, &text, &site) || !add_call(parser, site))
                        return false;
        }
        return true;
}

static bool open_calls_row(void *context, const uint64_t *values)
{
        struct parser *parser = context;

        if (values[0] >= parser->depths.count)
                return false;
        parser->chain_parent = (uint32_t)values[0];
        return true;
}

static bool close_calls_row(void *context, const char *text)
{
        return close_calls(context, text);
}

static bool open_calls(struct parser *parser, const struct xml_tag *tag)
{
        static const struct xml_rows rows = {{{"from"}}, open_calls_row, close_calls_row};

        if (!parser->observer)
                xml_expect_rows(tag, &rows);
        return parse_index(parser, "call", xml_tag_attribute(tag, "from"), parser->depths.count,
                           &parser->chain_parent);
}

const struct element_reader code_elements[] = {
        {"ps:calls", open_calls, close_calls},
        {"ps:site", open_site},
        {"ps:symbol", open_symbol},
        {"ps:image", open_image, close_image},
        {"ps:stacks", open_stacks},
        {0},
};

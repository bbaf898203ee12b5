/* What the parts of the document parser share. Each part is a table of the elements it reads. */
#ifndef PSPROCESS_READ_PARSER_H
#define PSPROCESS_READ_PARSER_H

#include "psprocess/pack/parse.h"
#include "psprocess/read/parsed.h"

struct parser {
        report_sink *sink;
        void *sink_context;
        const struct xml_handler *observer;
        struct error *err;
        struct parsed_report report;
        const struct element_reader *childless; /* the open element's, until it has a child */
        unsigned depth;                         /* 1 in the root */
        bool in_pack;
        struct pack_parser pack;
        bool in_resources;
        bool in_machine;
        bool in_samples;

        bool has_thread_index; /* which outranks the thread element */
        uint64_t wall_ticks;
        size_t listed_images; /* a module that refers to none adds one of its own */
        uint32_t chain_parent;
        index_vec depths; /* of each stack */
        struct diagnostic diagnostic;
        size_t detail_count;
        bool has_amount; /* the next sample states its own */
        uint64_t period_scale;
        uint64_t series_total;
        uint64_t module_offset;
        struct parsed_batch batch; /* what the next sample belongs to */
        bool batch_started;
        struct parsed_sample sample; /* the next one */
        uint64_t sample_elements;    /* so far, without those of count 0 */
        uint64_t moment_us;          /* of the latest timed sample */
        uint32_t series_pid;
        unsigned unit_kb;        /* of the open amount of memory */
        const char *series_heap; /* the rest of its heap attribute, or NULL */
};

/* The schema has passed a tag before open sees it, and an element's text before close does.
 * Either may be NULL. A failure sets parser->err. A row of zeroes ends a table. */
struct element_reader {
        const char *name;
        bool (*open)(struct parser *parser, const struct xml_tag *tag);
        bool (*close)(struct parser *parser, const char *text);
        size_t text_at; /* instead of close: the string in struct document that gets the text, or 0
                         */
};

extern const struct element_reader run_elements[];
extern const struct element_reader resource_elements[];
extern const struct element_reader code_elements[];
extern const struct element_reader timeline_elements[];
extern const struct element_reader sample_elements[]; /* begins with sample */

/* Sets the document's date from one in ctime form. */
bool parse_date(struct parser *parser, const char *text);
/* Gives the samples so far to the sink. */
bool parser_flush(struct parser *parser, bool is_last);
/* Whether a tag is a sample that sample_elements checks as strictly as the schema would. */
bool parser_checks_sample(const struct parser *parser, const struct xml_tag *tag);

static inline const char *parser_intern(struct parser *parser, const char *string)
{
        return names_intern(&parser->report.profile.names, string);
}

/* An attribute's value in the report's pool, or NULL; a token loses its surrounding space. */
const char *attribute_string(struct parser *parser, const struct xml_tag *tag, const char *name);
const char *attribute_token(struct parser *parser, const struct xml_tag *tag, const char *name);
/* In lower case. */
const char *attribute_build_id(struct parser *parser, const struct xml_tag *tag, const char *name);
/* These are for values that the schema has checked. Each gives absent if there is no such one. */
uint64_t attribute_count(const struct xml_tag *tag, const char *name, uint64_t absent);
double attribute_real(const struct xml_tag *tag, const char *name, double absent);
int attribute_choice(struct parser *parser, const struct xml_tag *tag, const char *name,
                     const char *const *words, int absent);

/* These check the value. Space around it is allowed. */
bool parse_count(struct parser *parser, const char *what, const char *text, uint64_t *value);
bool parse_address(struct parser *parser, const char *what, const char *text, uint64_t *value);
/* One of count things that came earlier; NO_INDEX if text is NULL. */
bool parse_index(struct parser *parser, const char *what, const char *text, size_t count,
                 uint32_t *index);

#endif

/* Reading a pack's XML into its tables. */
#ifndef PSPROCESS_PACK_PARSE_H
#define PSPROCESS_PACK_PARSE_H

#include "psprocess/pack/pack.h"
#include "psprof/xml_read.h"

/* All zeroes is ready for the elements inside the root. */
struct pack_parser {
        struct pack pack;
        bool in_machine;
        const struct pack_table *table; /* these two are NULL where the name is unknown */
        const struct pack_column *column;
        size_t row; /* its next */
        uint64_t previous;
        VEC(uint64_t) lengths;
        text_buffer bytes;
};

void pack_parser_deinit(struct pack_parser *parser);

bool pack_parser_open(struct pack_parser *parser, const struct xml_tag *tag, struct error *err);
bool pack_parser_close(struct pack_parser *parser, const char *name, const char *text,
                       struct error *err);
/* After the last element. If this passes, the pack is whole and every index in it holds. */
bool pack_parser_finish(struct pack_parser *parser, struct error *err);

#endif

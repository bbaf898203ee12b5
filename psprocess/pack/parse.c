/* A cell first gets the number that the file stores. Once all tables are known, that is checked
 * against the column's limit and becomes the value. */
#include "psprocess/pack/parse.h"

#include <ctype.h>
#include <math.h>

#include "psprocess/pack/columns.h"

void pack_parser_deinit(struct pack_parser *parser)
{
        pack_deinit(&parser->pack);
        vec_deinit(&parser->lengths);
        vec_deinit(&parser->bytes);
}

static bool refuse_column(const struct pack_table *table, const struct pack_column *column,
                          const char *fault, struct error *err)
{
        return error_set(err, "the pack is damaged: column %s of its %s %s", column->name,
                         table->name, fault);
}

static bool end_column(struct pack_parser *parser, struct error *err)
{
        const struct pack_column *column = parser->column;

        parser->column = NULL;
        return !column || parser->row == pack_rows(&parser->pack, parser->table->offset)->count ||
               refuse_column(parser->table, column, "is too short", err);
}

static bool open_column(struct pack_parser *parser, const char *name, struct error *err)
{
        if (!parser->table || (parser->column && strcmp(parser->column->name, name) == 0))
                return true;
        if (!end_column(parser, err))
                return false;
        parser->row = parser->previous = 0;
        for (const struct pack_column *column = parser->table->columns; column->name; column++)
                if (strcmp(column->name, name) == 0)
                        parser->column = column;
        return true;
}

bool pack_parser_open(struct pack_parser *parser, const struct xml_tag *tag, struct error *err)
{
        const char *name = xml_tag_attribute(tag, "name") ?: "";

        if (parser->in_machine) {
                machine_read_open(&parser->pack.machines.items[parser->pack.machines.count - 1],
                                  tag);
        } else if (strcmp(tag->name, "machineinfo") == 0) {
                parser->in_machine = true;
                vec_push(&parser->pack.machines);
        } else if (strcmp(tag->name, "ps:table") == 0) {
                for (const struct pack_table *table = pack_tables; table->name; table++)
                        if (strcmp(table->name, name) == 0)
                                parser->table = table;
        } else if (strcmp(tag->name, "ps:column") == 0) {
                return open_column(parser, name, err);
        } else if (strcmp(tag->name, "ps:piece") == 0) {
                const char *value = xml_tag_attribute(tag, "value") ?: "";

                text_append(&parser->bytes, value, strlen(value));
        }
        return true;
}

/* Tools that rewrite XML may break a long text into lines. */
static inline bool has_number(const char **text)
{
        while (**text <= ' ' && isspace((unsigned char)**text))
                ++*text;
        return **text;
}

static bool take_numbers(struct pack_parser *parser, const char *text, struct error *err)
{
        const struct pack_table *table = parser->table;
        const struct pack_column *column = parser->column;
        any_rows *rows = pack_rows(&parser->pack, table->offset);
        uint64_t step;

        for (; has_number(&text); parser->row++) {
                if (!vlq_parse(&text, &step))
                        return refuse_column(table, column, "holds what is no number", err);
                parser->previous += step & 1 ? ~(step >> 1) : step >> 1;
                if (parser->previous > column_mask(column))
                        return refuse_column(table, column, "holds too great a number", err);
                if (parser->row == rows->count &&
                    (column != table->columns || rows->count == INT32_MAX))
                        return refuse_column(table, column, "is too long", err);
                if (parser->row == rows->count)
                        vec_grow(rows, table->row_size, 1);
                cell_store(rows->items + parser->row * table->row_size, column, parser->previous);
        }
        return true;
}

bool pack_parser_close(struct pack_parser *parser, const char *name, const char *text,
                       struct error *err)
{
        if (strcmp(name, "machineinfo") == 0) {
                parser->in_machine = false;
        } else if (parser->in_machine) {
                machine_read_close(&parser->pack.machines.items[parser->pack.machines.count - 1],
                                   name, text);
        } else if (strcmp(name, "ps:column") == 0) {
                return !parser->column || take_numbers(parser, text, err);
        } else if (strcmp(name, "ps:table") == 0) {
                bool is_whole = end_column(parser, err);

                parser->table = NULL;
                return is_whole;
        } else if (strcmp(name, "ps:lengths") == 0) {
                while (has_number(&text))
                        if (!vlq_parse(&text, vec_push(&parser->lengths)))
                                return error_set(
                                        err, "the pack is damaged: a string's length is no number");
        }
        return true;
}

/* Number 0 is NULL. */
static bool cut_strings(struct pack_parser *parser, string_vec *strings, struct error *err)
{
        const char *bytes = text_string(&parser->bytes);
        size_t done = 0;

        vec_push(strings);
        vec_each(length, &parser->lengths) {
                if (*length > parser->bytes.count - done)
                        return error_set(err, "the pack is damaged: its strings end too early");
                *vec_push(strings) = names_intern_bytes(&parser->pack.names, bytes + done, *length);
                done += *length;
        }
        return done == parser->bytes.count ||
               error_set(err, "the pack is damaged: its strings are longer than it says");
}

static bool settle_cell(const struct pack *pack, const string_vec *strings, unsigned char *row,
                        const struct pack_column *column)
{
        uint64_t stored = cell_load(row, column);
        double real;

        switch (column->kind) {
        case COLUMN_REAL:
                memcpy(&real, &stored, sizeof(real));
                return (real >= 0 && isfinite(real)) || (column->bias && real == -1);
        case COLUMN_TEXT:
                if (stored >= strings->count || (!stored && !column->bias))
                        return false;
                memcpy(row + column->offset, &strings->items[stored], sizeof(char *));
                return true;
        case COLUMN_INDEX:
                cell_store(row, column, stored - column->bias);
                return stored < pack_rows(pack, column->limit)->count + column->bias;
        case COLUMN_NUMBER:
                break;
        }
        cell_store(row, column, stored - column->bias);
        return stored <= column->limit;
}

bool pack_parser_finish(struct pack_parser *parser, struct error *err)
{
        AUTO_VEC string_vec strings = {0};

        if (!cut_strings(parser, &strings, err))
                return false;
        for (const struct pack_table *table = pack_tables; table->name; table++) {
                const any_rows *rows = pack_rows(&parser->pack, table->offset);

                for (size_t i = 0; i < rows->count; i++)
                        for (const struct pack_column *column = table->columns; column->name;
                             column++)
                                if (!settle_cell(&parser->pack, &strings,
                                                 rows->items + i * table->row_size, column))
                                        return refuse_column(table, column,
                                                             "holds an impossible value", err);
        }
        return pack_check(&parser->pack, err);
}

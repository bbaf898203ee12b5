/* Writing a pack's tables as XML. */
#include <sys/param.h>

#include "psprocess/pack/columns.h"
#include "psprof/version.h"
#include "psprof/xml_write.h"

/* Keeps a text well within what parsers take in one piece, even if all of it is escaped. */
#define PIECE_BYTES (128 << 10)
/* Too few to pass for a tag with very many attributes, whatever the strings hold. */
#define VALUE_BYTES (16 << 10)

struct pack_writer {
        struct xml_writer *xml;
        TABLE(const char *) strings;
        text_buffer text;
};

static uint64_t stored_number(struct pack_writer *writer, const unsigned char *row,
                              const struct pack_column *column)
{
        const char *string;

        if (column->kind == COLUMN_REAL)
                return cell_load(row, column);
        if (column->kind != COLUMN_TEXT)
                return (cell_load(row, column) + column->bias) & column_mask(column);
        memcpy(&string, row + column->offset, sizeof(string));
        if (!string && !column->bias)
                string = "";
        return string ? table_intern(&writer->strings.table, &string) + UINT64_C(1) : 0;
}

static void put_numbers(struct pack_writer *writer, const char *name)
{
        xml_open(writer->xml, "ps:column");
        xml_attribute(writer->xml, "name", name);
        xml_text(writer->xml, text_string(&writer->text));
        xml_close(writer->xml);
        writer->text.count = 0;
}

/* A column of zeroes is left out, unless it is the first, which tells how many rows there are. */
static void write_column(struct pack_writer *writer, const struct pack_table *table,
                         const struct pack_column *column, const any_rows *rows)
{
        bool is_wanted = column == table->columns;
        uint64_t previous = 0;

        for (size_t i = 0; !is_wanted && i < rows->count; i++)
                is_wanted = stored_number(writer, rows->items + i * table->row_size, column);
        for (size_t i = 0; is_wanted && i < rows->count; i++) {
                uint64_t number = stored_number(writer, rows->items + i * table->row_size, column);
                uint64_t step = number - previous;

                vlq_append(&writer->text, step >> 63 ? ~(step << 1) : step << 1);
                previous = number;
                if (writer->text.count >= PIECE_BYTES || i + 1 == rows->count)
                        put_numbers(writer, column->name);
        }
}

static void write_table(struct pack_writer *writer, const struct pack *pack,
                        const struct pack_table *table)
{
        const any_rows *rows = pack_rows(pack, table->offset);

        if (!rows->count)
                return;
        xml_open(writer->xml, "ps:table");
        xml_attribute(writer->xml, "name", table->name);
        for (const struct pack_column *column = table->columns; column->name; column++)
                write_column(writer, table, column, rows);
        xml_close(writer->xml);
}

static void write_strings(struct pack_writer *writer)
{
        AUTO_VEC text_buffer all = {0};

        xml_open(writer->xml, "ps:strings");
        vec_each(string, &writer->strings) {
                vlq_append(&writer->text, strlen(*string));
                text_append(&all, *string, strlen(*string));
                if (writer->text.count < PIECE_BYTES &&
                    string + 1 < writer->strings.items + writer->strings.count)
                        continue;
                xml_element(writer->xml, "ps:lengths", text_string(&writer->text));
                writer->text.count = 0;
        }
        for (size_t done = 0; done < all.count; done += VALUE_BYTES) {
                xml_open(writer->xml, "ps:piece");
                xml_attributef(writer->xml, "value", "%.*s",
                               (int)MIN(all.count - done, VALUE_BYTES), all.items + done);
                xml_close(writer->xml);
        }
        xml_close(writer->xml);
}

bool pack_write(const struct pack *pack, FILE *stream, struct error *err)
{
        struct pack_writer writer = {xml_writer_create(stream, PACK_ROOT), {table_of_keys(char *)}};

        xml_attribute(writer.xml, "generator", "psprocess " PSPROF_VERSION);
        xml_attributef(writer.xml, "ps:format", "%d", PSPROF_FORMAT_VERSION);
        vec_each(machine, &pack->machines)
                machine_write(machine, writer.xml);
        for (const struct pack_table *table = pack_tables; table->name; table++)
                write_table(&writer, pack, table);
        write_strings(&writer);
        table_deinit(&writer.strings.table);
        vec_deinit(&writer.text);
        return xml_writer_finish(writer.xml, err);
}

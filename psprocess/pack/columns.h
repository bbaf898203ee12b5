/* The description of a pack's tables. */
#ifndef PSPROCESS_PACK_COLUMNS_H
#define PSPROCESS_PACK_COLUMNS_H

#include "psprocess/pack/pack.h"

enum column_kind {
        COLUMN_NUMBER, /* up to limit */
        COLUMN_REAL,   /* a double's bits; finite and not negative, or with a bias -1 */
        COLUMN_TEXT,   /* a string's number, from 1; with a bias 0 stands for NULL */
        COLUMN_INDEX,  /* into the VEC that is at limit in struct pack; with a bias, or NO_INDEX */
};

struct pack_column {
        const char *name;
        size_t offset; /* in a row */
        size_t size;
        enum column_kind kind;
        uint64_t limit;
        uint64_t bias; /* is added to a number or an index to store it */
};

struct pack_table {
        const char *name;
        size_t offset; /* of its VEC in struct pack */
        size_t row_size;
        const struct pack_column *columns;
};

/* This list, and each table's columns, end with a row of zeroes. */
extern const struct pack_table pack_tables[];

typedef VEC(unsigned char) any_rows;

/* Its count is of rows, and not of bytes. */
static inline any_rows *pack_rows(const struct pack *pack, size_t offset)
{
        return (any_rows *)((char *)pack + offset);
}

static inline uint64_t column_mask(const struct pack_column *column)
{
        return UINT64_MAX >> (64 - 8 * column->size);
}

/* The bits of a cell, whatever its type. */
static inline uint64_t cell_load(const unsigned char *row, const struct pack_column *column)
{
        const unsigned char *cell = row + column->offset;
        uint64_t wide;
        uint32_t word;
        uint16_t half;

        switch (column->size) {
        case sizeof(wide):
                return *(uint64_t *)memcpy(&wide, cell, sizeof(wide));
        case sizeof(word):
                return *(uint32_t *)memcpy(&word, cell, sizeof(word));
        case sizeof(half):
                return *(uint16_t *)memcpy(&half, cell, sizeof(half));
        default:
                return *cell;
        }
}

static inline void cell_store(unsigned char *row, const struct pack_column *column, uint64_t bits)
{
        unsigned char *cell = row + column->offset;

        if (column->size == sizeof(uint64_t))
                memcpy(cell, &bits, sizeof(uint64_t));
        else if (column->size == sizeof(uint32_t))
                memcpy(cell, &(uint32_t){(uint32_t)bits}, sizeof(uint32_t));
        else if (column->size == sizeof(uint16_t))
                memcpy(cell, &(uint16_t){(uint16_t)bits}, sizeof(uint16_t));
        else
                *cell = (unsigned char)bits;
}

#endif

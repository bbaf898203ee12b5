/* The parser of perf-PID.map files. */
#include "psrun/space/jit_map.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define GENERATION_SHIFT 48
#define GENERATION_MAX 0x7fff
#define ADDRESS_LIMIT (UINT64_C(1) << GENERATION_SHIFT)

struct jit_function {
        size_t uses;
        uint64_t generation;
        uint64_t start;
        uint64_t size;
        char name[];
};

/* What later lines have left of a function. */
struct jit_piece {
        uint64_t start;
        uint64_t end;
        struct jit_function *function;
};

/* Pieces that overlap are equal, so a search finds one that the key overlaps. */
static int compare_pieces(const void *first, const void *second)
{
        const struct jit_piece *a = first;
        const struct jit_piece *b = second;

        return (a->start >= b->end) - (a->end <= b->start);
}

static struct jit_piece *find_piece(const struct jit_map *map, uint64_t start, uint64_t end)
{
        struct jit_piece **found =
                tfind(&(struct jit_piece){start, end}, &map->pieces, compare_pieces);

        return found ? *found : NULL;
}

static void add_piece(struct jit_map *map, struct jit_piece piece)
{
        struct jit_piece *copy = alloc_zeroed(1, sizeof(*copy));

        *copy = piece;
        piece.function->uses++;
        alloc_check(tsearch(copy, &map->pieces, compare_pieces));
}

static void free_piece(void *opaque)
{
        struct jit_piece *piece = opaque;

        if (--piece->function->uses == 0)
                free(piece->function);
        free(piece);
}

void jit_map_deinit(struct jit_map *map)
{
        tdestroy(map->pieces, free_piece);
        map->pieces = NULL;
        vec_deinit(&map->line);
}

/* Removes what overlaps start to end, and gives the generation of what may take its place. */
static uint64_t clear_range(struct jit_map *map, uint64_t start, uint64_t end)
{
        uint64_t generation = 0;

        for (struct jit_piece *piece; (piece = find_piece(map, start, end));) {
                if (piece->function->generation >= generation)
                        generation = piece->function->generation + 1;
                tdelete(piece, &map->pieces, compare_pieces);
                if (piece->start < start)
                        add_piece(map, (struct jit_piece){piece->start, start, piece->function});
                if (piece->end > end)
                        add_piece(map, (struct jit_piece){end, piece->end, piece->function});
                free_piece(piece);
        }
        return generation;
}

static void add_function(struct jit_map *map, uint64_t start, uint64_t size, const char *name)
{
        const struct jit_piece *earlier = find_piece(map, start, start + size);

        /* Some runtimes write their whole map again and again. */
        if (earlier && earlier->end - earlier->start == size && earlier->function->start == start &&
            earlier->function->size == size && strcmp(earlier->function->name, name) == 0)
                return;

        struct jit_function *function = alloc_zeroed(1, sizeof(*function) + strlen(name) + 1);

        function->generation = earlier ? clear_range(map, start, start + size) : 0;
        function->start = start;
        function->size = size;
        memcpy(function->name, name, strlen(name) + 1);
        add_piece(map, (struct jit_piece){start, start + size, function});
}

void jit_map_add(struct jit_map *map, uint64_t start, uint64_t size, const char *name)
{
        if (*name && size > 0 && start < ADDRESS_LIMIT && size <= ADDRESS_LIMIT - start)
                add_function(map, start, size, name);
}

static bool parse_number(char **text, uint64_t *value)
{
        *text += strspn(*text, " \t");
        if (!isxdigit((unsigned char)**text))
                return false;
        *value = strtoull(*text, text, 16);
        return isblank((unsigned char)**text) && *value < ADDRESS_LIMIT;
}

static void parse_line(struct jit_map *map, char *line)
{
        uint64_t start;
        uint64_t size;

        if (!parse_number(&line, &start) || !parse_number(&line, &size))
                return;
        jit_map_add(map, start, size, text_trim(line));
}

void jit_map_feed(struct jit_map *map, const char *bytes, size_t size)
{
        while (size > 0) {
                const char *newline = memchr(bytes, '\n', size);
                size_t length = newline ? (size_t)(newline - bytes) : size;
                size_t room = JIT_LINE_MAX - map->line.count;

                text_append(&map->line, bytes, length < room ? length : room);
                if (!newline)
                        return;
                text_string(&map->line);
                parse_line(map, map->line.items);
                map->line.count = 0;
                bytes += length + 1;
                size -= length + 1;
        }
}

bool jit_map_find(const struct jit_map *map, uint64_t run_address, uint64_t *address,
                  struct code_name *name)
{
        const struct jit_piece *piece =
                run_address < ADDRESS_LIMIT ? find_piece(map, run_address, run_address + 1) : NULL;
        const struct jit_function *function = piece ? piece->function : NULL;

        if (!function || function->generation > GENERATION_MAX)
                return false;

        uint64_t mark = function->generation << GENERATION_SHIFT;

        *address = mark | run_address;
        *name = (struct code_name){mark | function->start, function->size, function->name};
        return true;
}

/* The parser of perf-PID.map files. */
#include "psrun/record/naming/jit_map.h"

#include <ctype.h>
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

static void count_function_use(void *owner, int change)
{
        struct jit_function *function = owner;

        function->uses += (size_t)change;
        if (function->uses == 0)
                free(function);
}

void jit_map_deinit(struct jit_map *map)
{
        vec_each(range, &map->ranges)
                count_function_use(range->owner, -1);
        vec_deinit(&map->ranges);
        vec_deinit(&map->line);
}

static void add_function(struct jit_map *map, uint64_t start, uint64_t size, const char *name)
{
        uint64_t generation = 0;

        for (size_t i = ranges_seek(&map->ranges, start);
             i < map->ranges.count && map->ranges.items[i].start < start + size; i++) {
                const struct jit_function *earlier = map->ranges.items[i].owner;

                /* Some runtimes write their whole map again and again. */
                if (earlier->start == start && earlier->size == size &&
                    map->ranges.items[i].end - map->ranges.items[i].start == size &&
                    strcmp(earlier->name, name) == 0)
                        return;
                if (earlier->generation >= generation)
                        generation = earlier->generation + 1;
        }

        struct jit_function *function = alloc_zeroed(1, sizeof(*function) + strlen(name) + 1);

        function->generation = generation;
        function->start = start;
        function->size = size;
        memcpy(function->name, name, strlen(name) + 1);
        ranges_put(&map->ranges, (struct range){start, start + size, 0, function},
                   count_function_use);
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
        line = text_trim(line);
        if (*line && size > 0 && start + size <= ADDRESS_LIMIT)
                add_function(map, start, size, line);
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
        const struct range *range = ranges_find(&map->ranges, run_address);
        const struct jit_function *function = range ? range->owner : NULL;

        if (!function || function->generation > GENERATION_MAX)
                return false;

        uint64_t mark = function->generation << GENERATION_SHIFT;

        *address = mark | run_address;
        *name = (struct code_name){function->name, mark | function->start, function->size};
        return true;
}

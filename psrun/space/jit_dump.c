/* The parser of jitdump files. */
#include "psrun/space/jit_dump.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

#define DUMP_MAGIC 0x4a695444
enum { DUMP_CODE_LOAD, DUMP_CODE_MOVE };

struct dump_header {
        uint32_t magic;
        uint32_t version;
        uint32_t bytes;
        uint32_t machine, padding, pid;
        uint64_t time, flags;
};

struct dump_record {
        uint32_t kind;
        uint32_t bytes;
        uint64_t time;
};

/* Its name and its code follow. */
struct dump_load {
        struct dump_record record;
        uint32_t pid, tid;
        uint64_t address, code_address, code_bytes, index;
};

struct dump_move {
        struct dump_record record;
        uint32_t pid, tid;
        uint64_t address, old_code_address, code_address, code_bytes, index;
};

bool jit_dump_is_named(const char *path)
{
        return fnmatch("jit-[0-9]*.dump", text_base_name(path), 0) == 0;
}

static void take_load(struct jit_map *map, const char *bytes, size_t size)
{
        struct dump_load load;

        memcpy(&load, bytes, sizeof(load));

        AUTO_FREE char *name =
                alloc_check(strndup(bytes + sizeof(load), MIN(size - sizeof(load), JIT_LINE_MAX)));

        jit_map_add(map, load.code_address, load.code_bytes, name);
}

static void take_move(struct jit_map *map, const char *bytes)
{
        struct dump_move move;
        struct code_name old;
        uint64_t address;

        memcpy(&move, bytes, sizeof(move));
        if (!jit_map_find(map, move.old_code_address, &address, &old))
                return;

        AUTO_FREE char *name = alloc_string(old.name);

        jit_map_add(map, move.code_address, move.code_bytes, name);
}

/* These two give the bytes to move on by, or 0. */
static size_t take_header(struct jit_dump *dump, const char *bytes, size_t size)
{
        struct dump_header header;

        if (size < sizeof(header))
                return 0;
        memcpy(&header, bytes, sizeof(header));
        dump->is_damaged = header.magic != DUMP_MAGIC || header.bytes < sizeof(header);
        return dump->is_damaged ? 0 : header.bytes;
}

static size_t take_record(struct jit_dump *dump, struct jit_map *map, const char *bytes,
                          size_t size)
{
        struct dump_record record;

        if (size < sizeof(record))
                return 0;
        memcpy(&record, bytes, sizeof(record));
        /* A forked child may write its copy of the parent's buffer too. */
        if (record.kind == DUMP_MAGIC)
                return take_header(dump, bytes, size);
        dump->is_damaged = record.bytes < sizeof(record);
        if (dump->is_damaged || size < MIN(record.bytes, JIT_DUMP_PIECE_BYTES))
                return 0;
        if (record.kind == DUMP_CODE_LOAD && record.bytes > sizeof(struct dump_load))
                take_load(map, bytes, MIN(size, record.bytes));
        else if (record.kind == DUMP_CODE_MOVE && record.bytes >= sizeof(struct dump_move))
                take_move(map, bytes);
        return record.bytes;
}

bool jit_dump_feed(struct jit_dump *dump, struct jit_map *map, const char *bytes, size_t size)
{
        size_t done = 0;

        while (done < size && !dump->is_damaged) {
                size_t taken = dump->offset ? take_record(dump, map, bytes + done, size - done)
                                            : take_header(dump, bytes, size);

                if (taken == 0)
                        break;
                done += taken;
                dump->offset += taken;
        }
        return done > 0;
}

/* Following a process's perf-PID.map and jitdump file as they grow. */
#include "psrun/space/jit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psprof/file.h"
#include "psprof/names.h"
#include "psrun/proc/tasks.h"
#include "psrun/space/code_pages.h"
#include "psrun/space/jit_dump.h"
#include "psrun/space/mapped_file.h"

#define REREAD_NS (20 * NS_PER_MS)
#define PIECE_BYTES (2 * JIT_DUMP_PIECE_BYTES)
#define MAP_BYTES_MAX (UINT64_C(1) << 30)
/* Files are stamped by a coarse clock. */
#define STAMP_SLACK_NS (20 * NS_PER_MS)

struct jit_sample {
        struct jit_key {
                uint64_t address;
                uint64_t named_at_once;
        } key;
        uint64_t address;
        struct code_name name;
};

struct jit {
        int32_t pid;
        int32_t inner_pid; /* in its own PID namespace */
        uid_t owner;
        struct jit_origin origin;
        bool finished;
        bool refused_map;
        uint64_t read_ns;
        uint64_t read_bytes;
        uint64_t tail_hash; /* of the last of those */
        struct jit_map map;
        char *dump_path;
        struct jit_dump dump;
        struct code_pages pages;
        struct table samples;
        struct names names;
};

static void read_identity(struct jit *jit)
{
        char status[8192];

        jit->inner_pid = jit->pid;
        jit->owner = geteuid();
        if (!proc_read_thread_file(jit->pid, jit->pid, "status", status, sizeof(status)))
                return;

        const char *owner = strstr(status, "\nUid:");
        char *ids = strstr(status, "\nNSpid:");

        if (owner)
                jit->owner = (uid_t)strtoul(owner + strlen("\nUid:"), NULL, 10);
        for (char *at = ids ? ids + strlen("\nNSpid:") : NULL; at && *at == '\t';)
                jit->inner_pid = (int32_t)strtol(at + 1, &at, 10);
}

void jit_forget_samples(struct jit *jit)
{
        table_deinit(&jit->samples);
        names_deinit(&jit->names);
        jit->names = (struct names){0};
}

void jit_destroy(struct jit *jit)
{
        if (!jit)
                return;
        jit_forget_samples(jit);
        jit_map_deinit(&jit->map);
        code_pages_deinit(&jit->pages);
        free(jit->dump_path);
        free(jit);
}

/* Anyone can write to /tmp, and run-times leave their files behind. */
static bool is_own_file(const struct jit *jit, const struct stat *status)
{
        return (status->st_uid == jit->owner || status->st_uid == geteuid()) &&
               (uint64_t)file_stamp_of(status).modified_ns + STAMP_SLACK_NS >=
                       jit->origin.born_epoch_ns;
}

/* Opens a path as the process sees it. Gives -1 and a status of zeroes if nothing is there. */
static int open_own_file(const struct jit *jit, const char *path, struct stat *status)
{
        AUTO_FREE char *route = alloc_printf("/proc/%d/root%s", jit->pid, path);
        int fd = file_open_regular(route, ERROR_IGNORED);

        *status = (struct stat){0};
        if (fd < 0 && jit->inner_pid == jit->pid)
                fd = file_open_regular(path, ERROR_IGNORED);
        if (fd >= 0 && (fstat(fd, status) != 0 || !is_own_file(jit, status)))
                release_descriptor(&fd);
        return fd;
}

static uint64_t hash_tail(int fd, uint64_t end)
{
        char bytes[256];
        size_t size = end < sizeof(bytes) ? end : sizeof(bytes);

        return pread(fd, bytes, size, (off_t)(end - size)) == (ssize_t)size
                       ? hash_bytes(bytes, size)
                       : 0;
}

static void read_map_of(struct jit *jit, int32_t pid)
{
        AUTO_FREE char *path = alloc_printf("/tmp/perf-%d.map", pid);
        struct stat status;
        AUTO_CLOSE int fd = open_own_file(jit, path, &status);
        char bytes[PIECE_BYTES];

        jit->refused_map = fd < 0 && status.st_size > 0;
        if (fd < 0)
                return;
        /* Some run-times write the whole map anew. */
        if (hash_tail(fd, jit->read_bytes) != jit->tail_hash) {
                jit->read_bytes = 0;
                jit->map.line.count = 0;
        }
        while (jit->read_bytes < MAP_BYTES_MAX) {
                ssize_t size = pread(fd, bytes, sizeof(bytes), (off_t)jit->read_bytes);

                if (size <= 0)
                        break;
                jit_map_feed(&jit->map, bytes, (size_t)size);
                jit->read_bytes += (uint64_t)size;
        }
        jit->tail_hash = hash_tail(fd, jit->read_bytes);
}

/* The process may have ended before psrun saw it map its dump. Python's is in a known place. */
static void read_dump(struct jit *jit)
{
        AUTO_FREE char *usual = alloc_printf("/tmp/jit-%d.dump", jit->inner_pid);
        struct stat status;
        AUTO_CLOSE int fd = open_own_file(jit, jit->dump_path ?: usual, &status);
        char bytes[PIECE_BYTES];

        while (fd >= 0 && jit->dump.offset < MAP_BYTES_MAX) {
                ssize_t size = pread(fd, bytes, sizeof(bytes), (off_t)jit->dump.offset);

                if (size <= 0 || !jit_dump_feed(&jit->dump, &jit->map, bytes, (size_t)size))
                        break;
        }
}

static void read_map(struct jit *jit)
{
        jit->read_ns = clock_now_ns();
        read_map_of(jit, jit->inner_pid);
        read_dump(jit);
}

struct jit *jit_create(int32_t pid, struct jit_origin origin)
{
        struct jit *jit = alloc_zeroed(1, sizeof(*jit));

        jit->pid = pid;
        jit->origin = origin;
        jit->samples = table_empty(sizeof(struct jit_key), sizeof(struct jit_sample));
        code_pages_init(&jit->pages, pid);
        read_identity(jit);
        /* The functions that were running at the fork are in the parent's map alone. */
        if (origin.forked_from && jit->inner_pid == pid) {
                read_map_of(jit, origin.forked_from);
                jit->read_bytes = 0;
                jit->map.line.count = 0;
        }
        return jit;
}

void jit_follow_dump(struct jit *jit, const char *path)
{
        if (names_compare(jit->dump_path, path) == 0)
                return;
        free(jit->dump_path);
        jit->dump_path = alloc_string(path);
        jit->dump = (struct jit_dump){0};
        jit->read_ns = 0;
}

bool jit_refused_map(const struct jit *jit)
{
        return jit->refused_map;
}

uint64_t jit_note_sample(struct jit *jit, uint64_t run_address)
{
        struct jit_key key = {run_address};
        struct code_name name = {0};
        bool added;

        if (clock_now_ns() - jit->read_ns >= REREAD_NS)
                read_map(jit);
        key.named_at_once = jit_map_find(&jit->map, run_address, &key.address, &name);

        struct jit_sample *sample = table_insert(&jit->samples, &key, &added);

        if (added) {
                sample->address = key.address;
                sample->name = name;
                sample->name.name = names_intern(&jit->names, name.name);
        }
        return table_index_of(&jit->samples, sample);
}

const char *jit_name_at(struct jit *jit, uint64_t run_address)
{
        struct code_name name;
        uint64_t address;

        /* Python writes a function's line just before it first runs. */
        if (!jit_map_find(&jit->map, run_address, &address, &name) &&
            clock_now_ns() - jit->read_ns >= (jit->read_bytes ? NS_PER_MS : REREAD_NS))
                read_map(jit);
        return jit_map_find(&jit->map, run_address, &address, &name) ? name.name : NULL;
}

size_t jit_read_code(struct jit *jit, uint64_t run_address, unsigned char *bytes, size_t size)
{
        return code_pages_read(&jit->pages, run_address, bytes, size);
}

void jit_update(struct jit *jit)
{
        if (jit->finished)
                return;
        read_map(jit);
        for (size_t i = 0; i < jit->samples.count; i++) {
                struct jit_sample *sample = table_at(&jit->samples, i);

                if (!sample->name.name &&
                    jit_map_find(&jit->map, sample->key.address, &sample->address, &sample->name))
                        sample->name.name = names_intern(&jit->names, sample->name.name);
        }
}

void jit_finish(struct jit *jit)
{
        jit_update(jit);
        jit_map_deinit(&jit->map);
        code_pages_deinit(&jit->pages);
        jit->finished = true;
}

struct code_name jit_name(const struct jit *jit, uint64_t number, uint64_t *address)
{
        const struct jit_sample *sample = table_at(&jit->samples, number);

        *address = sample->address;
        return sample->name;
}

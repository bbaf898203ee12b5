/* Telling psrun of executable memory.
 *
 * The agent lists the regions that psrun has been told of. One region can be looked up through
 * /proc/self/map_files at a cost that doesn't depend on the others, which is how libraries are
 * announced and checked. Any other code is found by reading /proc/self/maps: all of it while that
 * takes a small share of the time, and otherwise only as far as the sampled address. */
#include "psrun/agent/maps.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "psprof/clock.h"
#include "psrun/agent/agent.h"

/* A library takes four of the 65,530 mappings that a process may have. */
#define REGIONS_MAX 16384
#define LINE_BYTES_MAX (PATH_MAX + 256)
#define CHEAP_SCAN_NS 500000
#define SCAN_COST_FACTOR 100

struct mapped_region {
        uint64_t start;
        uint64_t end;
        uint64_t identity; /* a checksum of its path and inode */
        uint32_t page;     /* the low bits of its offset in the file, in units of 4 KB */
        uint32_t checked;  /* the value of doubts when it was last seen mapped */
};

/* Writers hold the lock. Readers take none, and discard what they saw if edits has changed. */
static struct mapped_region regions[REGIONS_MAX]; /* by address */
static size_t region_count;
static _Atomic uint32_t lock;
static _Atomic uint32_t edits; /* odd during one */
static _Atomic uint32_t doubts;
static atomic_bool wants_scan = true;
static _Atomic uint64_t next_whole_scan_ns;
static char text[4 * LINE_BYTES_MAX];

/* The index of the first region that ends after address. */
static size_t seek(uint64_t address)
{
        size_t low = 0;
        size_t high = region_count;

        while (low < high) {
                size_t middle = (low + high) / 2;

                if (regions[middle].end <= address)
                        low = middle + 1;
                else
                        high = middle;
        }
        return low;
}

static struct mapped_region *find(uint64_t address)
{
        size_t index = seek(address);

        return index < region_count && regions[index].start <= address ? &regions[index] : NULL;
}

/* Drops the regions that overlap start to end, and puts region there unless it is NULL. */
static void replace(uint64_t start, uint64_t end, const struct mapped_region *region)
{
        size_t first = seek(start);
        size_t after = first;

        while (after < region_count && regions[after].start < end)
                after++;
        size_t added = region && region_count - (after - first) < REGIONS_MAX;

        edits++;
        if (after != first + added)
                memmove(&regions[first + added], &regions[after],
                        (region_count - after) * sizeof(*region));
        if (added)
                regions[first] = *region;
        region_count += first + added - after;
        edits++;
}

static uint64_t identify(const char *path, uint64_t inode)
{
        return channel_checksum(path, strlen(path)) ^ inode * CHANNEL_PROOF;
}

/* Nothing else executable is mapped from gap_start on. False if psrun could not be told. */
static bool take_region(struct agent_ring *ring, uint64_t gap_start,
                        const struct mapped_region *region, const char *line)
{
        const struct mapped_region *known = find(region->start);
        bool told =
                (known && memcmp(known, region, offsetof(struct mapped_region, checked)) == 0) ||
                ring_send(ring, MESSAGE_MAPPING, line, (uint32_t)strlen(line) + 1);

        replace(gap_start, region->end, told ? region : NULL);
        return told;
}

/* "START-END r-xp OFFSET MAJOR:MINOR INODE PATH". False unless the memory is executable. */
static bool parse_line(const char *line, struct mapped_region *region)
{
        char *at;

        region->start = strtoull(line, &at, 16);
        region->end = strtoull(at + 1, &at, 16);
        if (strnlen(at, sizeof(" r-xp")) < sizeof(" r-xp") || at[3] != 'x')
                return false;
        region->page = (uint32_t)(strtoull(at + strlen(" r-xp"), &at, 16) >> 12);
        uint64_t inode = strtoull(strchrnul(at + 1, ' '), &at, 10);

        region->identity = identify(at + strspn(at, " "), inode);
        return true;
}

/* Reads until it has passed last_address. False if psrun could not be told of everything. */
static bool read_maps(struct agent_ring *ring, int fd, uint64_t last_address,
                      struct message_reads *reads)
{
        struct mapped_region region = {.checked = doubts};
        uint64_t gap_start = 0;
        bool told = true;
        size_t held = 0;

        for (ssize_t got;
             reads->calls++, (got = kernel_read(fd, text + held, sizeof(text) - held)) > 0;) {
                char *line = text;
                char *end = text + held + got;

                reads->bytes += (uint64_t)got;
                for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line)));
                     line = stop + 1) {
                        *stop = '\0';
                        if (parse_line(line, &region)) {
                                told &= take_region(ring, gap_start, &region, line);
                                gap_start = region.end;
                        }
                }
                if (region.end > last_address)
                        return told;
                held = (size_t)(end - line);
                memmove(text, line, held);
        }
        replace(gap_start, UINT64_MAX, NULL);
        return told;
}

static bool whole_scan_is_due(void)
{
        return wants_scan && clock_now_ns() >= next_whole_scan_ns;
}

static void scan(struct agent_ring *ring, uint64_t address)
{
        bool whole = clock_now_ns() >= next_whole_scan_ns;
        uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        bool was_wanted = atomic_exchange(&wants_scan, !whole);
        struct message_reads reads = {0};
        /* /proc/self/maps is empty once the main thread has ended. */
        int fd = kernel_open("/proc/thread-self/maps", O_RDONLY);
        bool told = fd >= 0 ? read_maps(ring, fd, whole ? UINT64_MAX : address, &reads)
                            : !was_wanted || ring_send(ring, MESSAGE_MAPS_UNREADABLE, "", 0);

        if (fd >= 0) {
                kernel_close(fd);
                ring_send(ring, MESSAGE_AGENT_READS, &reads, sizeof(reads));
        }
        uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;

        if (whole && cost_ns > CHEAP_SCAN_NS)
                next_whole_scan_ns = clock_now_ns() + cost_ns * SCAN_COST_FACTOR;
        if (!told)
                wants_scan = true;
        /* The files may not be there for long. */
        ring_wake_psrun();
}

/* printf is not safe in a signal handler. */
static char *append_number(char *end, uint64_t number, unsigned base, char separator)
{
        char digits[20];
        size_t count = 0;

        do
                digits[count++] = "0123456789abcdef"[number % base];
        while (number /= base);
        while (count)
                *end++ = digits[--count];
        *end = separator;
        return end + 1;
}

/* The path of the file that is mapped at exactly these addresses, in the second half of text.
 * NULL if there is none, or if the file has lost that name. */
static const char *look_up(uint64_t start, uint64_t end, struct stat *file)
{
        char *path = text + sizeof(text) / 2;

        append_number(append_number(stpcpy(text, "/proc/self/map_files/"), start, 16, '-'), end, 16,
                      '\0');
        long length = kernel_call(SYS_readlinkat, AT_FDCWD, text, path, PATH_MAX);

        if (length <= 0 || memchr(path, '\n', (size_t)length))
                return NULL;
        path[length] = '\0';
        return kernel_call(SYS_newfstatat, AT_FDCWD, path, file) == 0 ? path : NULL;
}

static bool confirm(struct mapped_region *region)
{
        uint32_t seen = doubts;
        struct stat file = {0};

        if (region->checked == seen)
                return true;
        const char *path = look_up(region->start, region->end, &file);

        if (!path || identify(path, file.st_ino) != region->identity)
                return false;
        region->checked = seen;
        return true;
}

static bool is_covered(uint64_t address)
{
        uint32_t before = edits;
        const struct mapped_region *region = find(address);
        bool found = region && region->checked == doubts;

        atomic_thread_fence(memory_order_acquire);
        return found && before % 2 == 0 && edits == before && !whole_scan_is_due();
}

void maps_cover(struct agent_ring *ring, uint64_t address)
{
        if (is_covered(address))
                return;
        kernel_lock(&lock);
        struct mapped_region *region = find(address);

        if (!region || whole_scan_is_due() || !confirm(region))
                scan(ring, address);
        kernel_unlock(&lock);
}

static bool announce(struct agent_ring *ring, struct code_segment segment)
{
        struct mapped_region region = {segment.start, segment.end,
                                       .page = (uint32_t)(segment.file_offset >> 12),
                                       .checked = doubts};
        struct stat file = {0};
        const char *path = look_up(segment.start, segment.end, &file);

        if (!path)
                return false;
        char *end =
                append_number(append_number(text, segment.start, 16, '-'), segment.end, 16, ' ');

        end = append_number(stpcpy(end, "r-xp "), segment.file_offset, 16, ' ');
        end = append_number(append_number(end, major(file.st_dev), 16, ':'), minor(file.st_dev), 16,
                            ' ');
        stpcpy(append_number(end, file.st_ino, 10, ' '), path);
        region.identity = identify(path, file.st_ino);
        /* Even a known one is sent: a rebuilt plug-in often gets its old inode back. */
        replace(region.start, region.end, NULL);
        return take_region(ring, region.start, &region, text);
}

void maps_announce(struct agent_ring *ring, struct code_segment segment)
{
        kernel_lock(&lock);
        if (!announce(ring, segment))
                wants_scan = true;
        kernel_unlock(&lock);
        ring_wake_psrun();
}

void maps_doubt(void)
{
        doubts++;
}

void maps_want_scan(void)
{
        wants_scan = true;
}

void maps_forget(void)
{
        lock = LOCK_FREE;
        edits = 0;
        region_count = 0;
        next_whole_scan_ns = 0;
        wants_scan = true;
}

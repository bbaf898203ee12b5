/* Telling psrun of executable memory. */
#include "psrun/agent/maps.h"

#include <string.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/next.h"

#define REGIONS_MAX 8192
#define LINE_BYTES_MAX (PATH_MAX + 256)

struct region {
        uint64_t start;
        uint64_t end;
        uint64_t checksum; /* of its line */
};

struct regions {
        size_t count;
        struct region items[REGIONS_MAX]; /* by address */
};

/* Readers take no lock. They use lists[scans % 2], while a scan fills the other. */
static struct regions lists[2];
static _Atomic uint64_t scans;
static _Atomic uint32_t scan_lock;
static _Atomic uint64_t changes = 1;
static _Atomic uint64_t changes_scanned;

static const struct region *find(const struct regions *list, uint64_t address)
{
        size_t low = 0;
        size_t high = list->count;

        while (low < high) {
                size_t middle = (low + high) / 2;

                if (address < list->items[middle].start)
                        high = middle;
                else if (address >= list->items[middle].end)
                        low = middle + 1;
                else
                        return &list->items[middle];
        }
        return NULL;
}

static bool is_covered(uint64_t address)
{
        if (changes_scanned != changes)
                return false;
        uint64_t before = scans;
        bool found = find(&lists[before % 2], address);

        atomic_thread_fence(memory_order_acquire);
        return found && scans == before;
}

/* False if psrun could not be told. */
static bool take_line(struct ring *ring, const char *line, size_t length)
{
        struct regions *fresh = &lists[(scans + 1) % 2];
        const char *access = memchr(line, ' ', length);
        char *dash;

        if (!access || access + 3 >= line + length || access[3] != 'x')
                return true;
        struct region region = {.start = strtoull(line, &dash, 16)};
        const struct region *known = find(&lists[scans % 2], region.start);

        region.end = strtoull(dash + 1, NULL, 16);
        region.checksum = channel_checksum(line, length);
        if ((!known || known->checksum != region.checksum) &&
            !ring_send(ring, MESSAGE_MAPPING, line, (uint32_t)length + 1))
                return false;
        if (fresh->count < REGIONS_MAX)
                fresh->items[fresh->count++] = region;
        return true;
}

static bool scan(struct ring *ring, int fd)
{
        static char text[4 * LINE_BYTES_MAX];
        bool complete = true;
        size_t held = 0;

        lists[(scans + 1) % 2].count = 0;
        for (ssize_t got; (got = kernel_read(fd, text + held, sizeof(text) - held)) > 0;) {
                char *line = text;
                char *end = text + held + got;

                for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line)));
                     line = stop + 1) {
                        *stop = '\0';
                        complete &= take_line(ring, line, (size_t)(stop - line));
                }
                held = (size_t)(end - line);
                memmove(text, line, held);
        }
        scans++;
        return complete;
}

static void refresh(struct ring *ring)
{
        uint64_t seen = changes;
        /* /proc/self/maps is empty once the main thread has ended. */
        int fd = kernel_open("/proc/thread-self/maps", O_RDONLY);

        if (fd >= 0) {
                if (scan(ring, fd))
                        changes_scanned = seen;
                kernel_close(fd);
        } else if (changes_scanned != seen && ring_send(ring, MESSAGE_MAPS_UNREADABLE, "", 0)) {
                changes_scanned = seen;
        }
        /* The files may not be there for long. */
        ring_wake_psrun();
}

void maps_cover(struct ring *ring, uint64_t address)
{
        if (is_covered(address))
                return;
        kernel_lock(&scan_lock);
        if (!is_covered(address))
                refresh(ring);
        kernel_unlock(&scan_lock);
}

void maps_doubt(void)
{
        changes++;
}

void maps_forget(void)
{
        scan_lock = LOCK_FREE;
        lists[scans % 2].count = 0;
        maps_doubt();
}

/* The start-up code of every library calls this hook of gprof's, once the library is mapped and
 * before its constructors. Wrapping dlopen instead would change whose run path applies. */
EXPORTED void __gmon_start__(void);
EXPORTED void __gmon_start__(void)
{
        maps_doubt();
}

/* For the libraries that lack that start-up code, and for programs built with -pg. */
EXPORTED int dlclose(void *library)
{
        int result = next()->dlclose(library);

        maps_doubt();
        return result;
}

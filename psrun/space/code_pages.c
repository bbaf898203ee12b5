/* Reading a process's generated code, page by page. */
#include "psrun/space/code_pages.h"

#include <string.h>
#include <sys/param.h>

#include "psprof/clock.h"
#include "psrun/proc/maps.h"

#define PAGE_BYTES 4096
#define PAGES_MAX 2048
#define REREAD_NS (20 * NS_PER_MS)

struct code_page {
        uint64_t start;
        uint64_t tried_ns;
        bool is_filled;
        unsigned char bytes[PAGE_BYTES];
};

void code_pages_init(struct code_pages *pages, int32_t pid)
{
        *pages = (struct code_pages){pid, table_empty(sizeof(uint64_t), sizeof(struct code_page))};
}

void code_pages_deinit(struct code_pages *pages)
{
        table_deinit(&pages->pages);
}

static const struct code_page *page_at(struct code_pages *pages, uint64_t start)
{
        if (pages->pages.count > PAGES_MAX)
                code_pages_deinit(pages);

        struct code_page *page = table_insert(&pages->pages, &start, NULL);
        uint64_t now_ns = clock_now_ns();

        if (now_ns - page->tried_ns >= REREAD_NS) {
                page->tried_ns = now_ns;
                page->is_filled |= proc_read_memory(pages->pid, start, page->bytes, PAGE_BYTES);
        }
        return page->is_filled ? page : NULL;
}

size_t code_pages_read(struct code_pages *pages, uint64_t address, unsigned char *bytes,
                       size_t size)
{
        size_t copied = 0;

        while (copied < size) {
                uint64_t within = (address + copied) % PAGE_BYTES;
                const struct code_page *page = page_at(pages, address + copied - within);
                size_t part = MIN(size - copied, PAGE_BYTES - within);

                if (!page)
                        break;
                memcpy(bytes + copied, page->bytes + within, part);
                copied += part;
        }
        return copied;
}

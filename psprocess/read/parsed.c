/* A parsed report's lifetime and its embedded symbols. */
#include "psprocess/read/parsed.h"

/* How many earlier symbols are tried for one that encloses the nearest. */
#define NESTED_SYMBOLS_MAX 16

void parsed_report_deinit(struct parsed_report *report)
{
        vec_each(image, &report->images)
                vec_deinit(&image->symbols);
        vec_deinit(&report->remarks);
        vec_deinit(&report->tasks);
        vec_deinit(&report->images);
        vec_deinit(&report->sites);
        vec_deinit(&report->calls);
        vec_deinit(&report->series);
        vec_deinit(&report->batches);
        vec_deinit(&report->samples);
        document_deinit(&report->document);
        machine_deinit(&report->machine);
        names_deinit(&report->names);
        *report = (struct parsed_report){0};
}

const char *parsed_image_symbol(const struct parsed_image *image, uint64_t address)
{
        size_t low = 0;
        size_t high = image->symbols.count;

        while (low < high) {
                size_t middle = low + (high - low) / 2;

                if (image->symbols.items[middle].start <= address)
                        low = middle + 1;
                else
                        high = middle;
        }
        for (size_t back = 1; back <= low && back <= NESTED_SYMBOLS_MAX; back++) {
                const struct parsed_symbol *symbol = &image->symbols.items[low - back];

                if (address - symbol->start < symbol->length)
                        return symbol->name;
        }
        return NULL;
}

/* --stalls: how often each block ran, and where its cycles went. */
#include <inttypes.h>
#include <math.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/listing.h"
#include "psprof/text.h"

#define SHARE_WIDTH 11

static void put_assumptions(const struct report *report, const struct stalls *stalls, FILE *stream)
{
        layout_field(stream, "Assumed Issue Width", "%g (instructions a cycle)",
                     stalls->issue_width);
        vec_each(kind, &stalls->kinds) {
                AUTO_FREE char *label = alloc_printf("Assumed %s Miss", kind->label);

                layout_field(stream, label, "%g (cycles for each %s)", kind->cost_cycles,
                             report->event_labels[kind->event]);
        }
        fputs("\nThese are estimates, from samples and the costs above. A negative rest means "
              "that\n"
              "misses overlapped, or cost less than that.\n\n",
              stream);
}

static void put_titles(const struct stalls *stalls, FILE *stream)
{
        AUTO_VEC text_buffer titles = {0};

        vec_each(kind, &stalls->kinds)
                text_printf(&titles, " %*s", SHARE_WIDTH, kind->label);
        layout_line(stream, "%14s %8s %14s %7s %*s%s %*s  Block", "Cycles", "Func %", "Executions",
                    "CPI", SHARE_WIDTH, "Executing", text_string(&titles), SHARE_WIDTH,
                    "Unexplained");
        putc('\n', stream);
}

/* Gives the share as printed, so that the rest can make the row add up to exactly 100. */
static double put_share(double cycles, const struct cycle_account *account, FILE *stream)
{
        double percent = round(100 * percent_of(cycles, account->cycles)) / 100;

        if (account->cycles > 0)
                fprintf(stream, " %*.2f%%", SHARE_WIDTH - 1, percent + 0.0);
        else
                fprintf(stream, " %*s", SHARE_WIDTH, "-");
        return percent;
}

/* length is the block's, in instructions; 0 for the whole function. */
static void put_account(const struct stalls *stalls, const struct cycle_account *account,
                        uint32_t length, FILE *stream)
{
        fprintf(stream, "%14.0f %7.2f%%", account->cycles,
                percent_of(account->cycles, stalls->whole.cycles));
        if (length > 0 && account->instructions > 0)
                fprintf(stream, " %14.0f", account->instructions / length);
        else
                fprintf(stream, " %14s", "-");
        if (account->instructions > 0)
                fprintf(stream, " %7.2f", account->cycles / account->instructions);
        else
                fprintf(stream, " %7s", "-");
        double explained = put_share(account->executing, account, stream);

        for (size_t i = 0; i < stalls->kinds.count; i++)
                explained += put_share(account->misses[i], account, stream);
        put_share(account->cycles * (100 - explained) / 100, account, stream);
}

static void put_block(const struct function *function, const struct listing *listing,
                      uint32_t index, FILE *stream)
{
        const struct block *block = &listing->blocks.items[index];
        const struct instruction *first = &listing->instructions.items[block->first];
        AUTO_FREE char *tag = text_line_tag(function, first);

        put_account(listing->stalls, &listing->stalls->blocks.items[index], block->count, stream);
        fprintf(stream, "  %" PRIu32 ": +0x%" PRIx64 ", %" PRIu32 " instruction%s", index + 1,
                first->address - function->start, block->count, block->count == 1 ? "" : "s");
        if (block->loop != NO_INDEX)
                fprintf(stream, ", in loop %" PRIu32, block->loop + 1);
        layout_line(stream, "%s%s", *tag ? " " : "", tag);
}

void text_write_stalls(const struct report *report, FILE *stream)
{
        vec_each(listing, &report->listings) {
                text_put_listing_heading(report, listing, "Stalls in", stream);
                put_assumptions(report, listing->stalls, stream);
                put_titles(listing->stalls, stream);
                for (uint32_t i = 0; i < listing->blocks.count; i++) {
                        if (!weights_are_empty(report->profile, listing->blocks.items[i].weights))
                                put_block(&report->profile->functions.items[listing->function],
                                          listing, i, stream);
                }
                put_account(listing->stalls, &listing->stalls->whole, 0, stream);
                fputs("  (total)\n", stream);
                if (listing->problem)
                        layout_line(stream, "There are no blocks to show. %s", listing->problem);
        }
}

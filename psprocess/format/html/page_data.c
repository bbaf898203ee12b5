/* Fitting the page's data to its size. How many bytes a row or node takes depends on its names and
 * events, so a draft is written to memory and measured. If it is too large, the limits of its
 * largest parts fall in proportion, and it is written again. Most reports fit at once. */
#include "psprocess/format/html/page_data.h"

#include "psprocess/format/html/page_extras.h"
#include "psprocess/format/json/parts.h"
#include "psprocess/view/time/stretches.h"

/* Fine enough to draw. */
#define USAGE_BINS 1500
/* A draft aims at this much of the room, since parts do not shrink quite in proportion. */
#define AIM 0.9
/* Texts are cut to the first length before any row goes for them, and toward the second before a
 * list gets shorter than FEW. */
#define LONG_TEXT_BYTES 4096
#define SHORT_TEXT_BYTES 128
#define FEW 200

/* Past these the first view would be slow, however few bytes they take. */
static const size_t first_limits[PART_COUNT] = {
        [PART_ROWS] = 30000, [PART_TREE] = 200000, [PART_CODE] = 200000, [PART_TIMES] = 1000000};

struct draft {
        text_buffer text; /* all that was written, unless that is more than bytes_max */
        size_t bytes, bytes_max;
        size_t limits[PART_COUNT];
        size_t string_bytes_max;
        /* What the last writing found: */
        size_t part_bytes[PART_COUNT];
        size_t counts[PART_COUNT];
        size_t longest_string;
};

static ssize_t append_to_draft(void *cookie, const char *bytes, size_t size)
{
        struct draft *draft = cookie;

        if ((draft->bytes += size) <= draft->bytes_max)
                text_append(&draft->text, bytes, size);
        return (ssize_t)size;
}

/* Only ftello calls it. */
static int tell_in_draft(void *cookie, off64_t *offset, int whence)
{
        (void)whence;
        *offset = (off64_t)((const struct draft *)cookie)->bytes;
        return 0;
}

/* name_bytes went to listing functions for the rows and the tree, and are charged by their counts.
 */
static void measure_parts(struct draft *draft, const struct excerpt *excerpt, size_t name_bytes)
{
        const struct json_bounds *base = &excerpt->sides[SIDE_BASE].bounds;
        const struct json_bounds *current = &excerpt->sides[SIDE_CURRENT].bounds;

        for (enum page_part part = 0; part < PART_COUNT; part++) {
                draft->part_bytes[part] = base->bytes[part] + current->bytes[part];
                draft->counts[part] = MAX(base->counts[part], current->counts[part]);
        }
        name_bytes += base->name_bytes + current->name_bytes;

        size_t of_tree = name_bytes * draft->counts[PART_TREE] /
                         MAX(draft->counts[PART_TREE] + draft->counts[PART_ROWS], 1);

        draft->part_bytes[PART_TREE] += of_tree;
        draft->part_bytes[PART_ROWS] += name_bytes - of_tree;
}

static bool write_draft(struct draft *draft, const struct report *report,
                        const struct frame_keys *keys, const stretch_vec *usage, struct error *err)
{
        FILE *stream = fopencookie(
                draft, "w",
                (cookie_io_functions_t){.write = append_to_draft, .seek = tell_in_draft});

        if (!stream)
                return error_errno(err, "cannot lay out the page");

        struct json_writer json = {stream, .string_bytes_max = draft->string_bytes_max};
        GUARD(excerpt_deinit) struct excerpt excerpt;
        struct excerpt_side *current = &excerpt.sides[SIDE_CURRENT];

        draft->text.count = draft->bytes = 0;
        excerpt_init(&excerpt, report, keys, draft->limits);
        current->bounds.usage = excerpt.sides[SIDE_BASE].bounds.usage = usage;
        fputs("<script type=\"application/json\" id=\"report\">\n", stream);
        json_report_write(&json, &current->report, &current->bounds,
                          &excerpt.sides[SIDE_BASE].bounds);
        fputs("</script>\n<script type=\"application/json\" id=\"page\">\n", stream);

        off_t extras_start = ftello(stream);

        page_extras_write(&json, &excerpt, keys);
        fputs("</script>\n", stream);
        fclose(stream);
        measure_parts(draft, &excerpt, draft->bytes - (size_t)extras_start);
        draft->longest_string = json.longest_string;
        return true;
}

/* The most bytes that any part may have, if those with fewer keep theirs. */
static double fair_share(const struct draft *draft)
{
        double room = AIM * (double)draft->bytes_max, share = room / PART_COUNT;

        for (int turn = 0; turn < PART_COUNT; turn++) {
                double left = room;
                int large = 0;

                for (enum page_part part = 0; part < PART_COUNT; part++)
                        if ((double)draft->part_bytes[part] > share)
                                large++;
                        else
                                left -= (double)draft->part_bytes[part];
                share = large ? left / large : share;
        }
        return share;
}

static bool cut_texts(struct draft *draft, size_t bytes)
{
        size_t longest = MIN(draft->longest_string, draft->string_bytes_max ?: SIZE_MAX);

        if (longest <= bytes)
                return false;
        draft->string_bytes_max = bytes;
        return true;
}

/* False if nothing is left to lower. */
static bool lower_limits(struct draft *draft)
{
        double share = fair_share(draft);
        bool lowered = false;

        if (cut_texts(draft, LONG_TEXT_BYTES))
                return true;
        for (enum page_part part = 0; part < PART_COUNT; part++) {
                if ((double)draft->part_bytes[part] <= share)
                        continue;

                size_t count = MIN(draft->counts[part], draft->limits[part]);
                size_t fitting = (size_t)((double)count * share / (double)draft->part_bytes[part]);

                if (fitting < FEW &&
                    cut_texts(draft, MAX((draft->string_bytes_max ?: LONG_TEXT_BYTES) / 4,
                                         SHORT_TEXT_BYTES)))
                        return true;
                lowered |= MAX(fitting, 1) < draft->limits[part];
                draft->limits[part] = MAX(fitting, 1);
        }
        /* What is too large then hangs on another part's limit, as a timeline's threads do. */
        for (enum page_part part = 0; !lowered && part < PART_COUNT; part++)
                if (draft->limits[part] > 1) {
                        draft->limits[part] =
                                MAX(MIN(draft->counts[part], draft->limits[part]) / 2, 1);
                        lowered = true;
                }
        return lowered || cut_texts(draft, SHORT_TEXT_BYTES);
}

bool page_data_write(const struct report *report, size_t bytes_max, FILE *stream, struct error *err)
{
        GUARD(frame_keys_deinit) struct frame_keys keys = {0};
        AUTO_VEC stretch_vec usage = {0};
        struct draft draft = {.bytes_max = bytes_max};
        bool ok;

        memcpy(draft.limits, first_limits, sizeof(draft.limits));
        if (report->comparisons.items)
                frame_keys_init(&keys, report);
        if (report->axis.has_times && report->by_activity) {
                stretches_divide(&report->axis, USAGE_BINS, &usage);
                stretches_measure(report, &usage);
        }
        while ((ok = write_draft(&draft, report, report->comparisons.items ? &keys : NULL, &usage,
                                 err)) &&
               draft.bytes > draft.bytes_max)
                if (!lower_limits(&draft))
                        draft.bytes_max = SIZE_MAX;
        if (ok)
                fwrite(draft.text.items, 1, draft.text.count, stream);
        vec_deinit(&draft.text);
        return ok;
}

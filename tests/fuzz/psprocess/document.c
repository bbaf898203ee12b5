/* Any bytes as a document: it is refused, or gives a profile whose indexes and totals hold. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "psprocess/read/read.h"
#include "tests/fuzz/target.h"

static void require(bool condition)
{
        if (!condition)
                abort();
}

static void check(const struct profile *profile)
{
        struct weight sums[READ_SAMPLED_EVENTS_MAX] = {0};

        vec_each(document, &profile->documents)
                require(document->run < profile->runs.count &&
                        document->machine < profile->machines.count);
        vec_each(document, &profile->documents)
                vec_each(timed, &document->timeline.samples)
                        require(timed->sample < profile->samples.count &&
                                timed->event == profile->samples.items[timed->sample].event &&
                                timed->task < document->timeline.tasks.count &&
                                timed->start_us + timed->span_us <= TIMELINE_US_MAX);
        vec_each(location, &profile->locations)
                require(location->cut || location->module < profile->modules.count);
        vec_each(stack, &profile->stacks)
                require(stack->location < profile->locations.count &&
                        (stack->parent == NO_INDEX ||
                         stack->parent < stack - profile->stacks.items));
        vec_each(set, &profile->label_sets)
                for (enum label label = 0; label < LABEL_ACTIVITY; label++)
                        require(set->values[label] == NO_INDEX ||
                                set->values[label] < profile->labels[label].count);
        vec_each(sample, &profile->samples) {
                require(sample->stack < profile->stacks.count &&
                        sample->labels < profile->label_sets.count &&
                        sample->event < profile->events.count);
                weight_add(&sums[sample->event], sample->weight);
        }
        vec_each(subtotal, &profile->pool.subtotals)
                require(subtotal->event < profile->events.count &&
                        (subtotal->stack >= SUBTOTAL_ANY_REGION ||
                         subtotal->stack < profile->stacks.count));
        vec_each(location, &profile->locations)
                require(location->packed <= profile->packed.places.count);
        vec_each(frame, &profile->packed.frames)
                require(frame->function < profile->packed.functions.count);
        for (size_t i = 0; i < profile->events.count; i++)
                require(sums[i].samples == profile->events.items[i].total.samples &&
                        sums[i].amount == profile->events.items[i].total.amount);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        AUTO_CLOSE int fd = memfd_create("document", 0);
        AUTO_FREE char *path = alloc_printf("/proc/self/fd/%d", fd);
        string_vec files = {(const char *[]){path}, 1, 1};
        struct filter filter = {FILTER_THREAD, "0"};
        /* The size chooses the options, so that every input is still a plain document. */
        struct read_options options = {.labels = size % 2 ? LABEL_BIT(size % LABEL_COUNT) : ~0U,
                                       .splits_ranks = size % 5 == 0,
                                       .times = size % 7 ? TIMES_THINNED : TIMES_FOR_JOINING,
                                       .filters = {&filter, size % 3 == 0, 1}};
        GUARD(profile_deinit) struct profile profile = {0};
        struct error err;

        require(write(fd, data, size) == (ssize_t)size);
        if (read_documents(&files, &options, &profile, &err))
                check(&profile);
        return 0;
}

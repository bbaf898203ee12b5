/* The spool's records are numbers of seven bits a byte. */
#include "psprof/spool.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define MEMORY_BYTES_MAX (32 << 20)
#define NUMBER_BYTES_MAX 10

void spool_deinit(struct spool *spool)
{
        if (spool->file_bytes)
                close(spool->fd);
        vec_deinit(&spool->bytes);
        *spool = (struct spool){0};
}

static inline unsigned char *put(unsigned char *next, uint64_t number)
{
        for (; number >= 0x80; number >>= 7)
                *next++ = (unsigned char)(number | 0x80);
        *next++ = (unsigned char)number;
        return next;
}

static inline uint64_t take(const unsigned char **next)
{
        uint64_t number = 0;

        for (unsigned shift = 0;; shift += 7) {
                unsigned char byte = *(*next)++;

                number |= (uint64_t)(byte & 0x7f) << shift;
                if (byte < 0x80)
                        return number;
        }
}

/* Nearly every sample has the task and the period of the one before. */
struct usual {
        uint32_t task;
        uint64_t period;
};

static inline unsigned char *put_sample(unsigned char *next, struct usual *usual,
                                        struct spooled_sample sample)
{
        bool is_unusual = sample.task != usual->task ||
                          sample.weight.amount != sample.weight.samples * usual->period;

        next = put(put(next, 2 * (uint64_t)sample.sample + is_unusual), sample.weight.samples);
        if (!is_unusual)
                return next;
        *usual = (struct usual){sample.task, sample.weight.amount / sample.weight.samples};
        return put(put(next, sample.task), sample.weight.amount);
}

static inline struct spooled_sample take_sample(const unsigned char **next, struct usual *usual)
{
        uint64_t first = take(next);
        uint64_t samples = take(next);
        uint64_t amount = samples * usual->period;

        if (first % 2) {
                usual->task = (uint32_t)take(next);
                amount = take(next);
                usual->period = amount / samples;
        }
        return (struct spooled_sample){(uint32_t)(first / 2), usual->task, {samples, amount}};
}

static const char *temporary_folder(void)
{
        const char *folder = getenv("TMPDIR");

        return folder && *folder ? folder : P_tmpdir;
}

static bool refuse(struct error *err)
{
        error_errno(err, "cannot keep the ranks' samples in a temporary file in %s",
                    temporary_folder());
        return error_advise(err, "set TMPDIR to a folder with room");
}

static bool move_to_file(struct spool *spool, struct error *err)
{
        AUTO_FREE char *path = alloc_printf("%s/psprocess-XXXXXX", temporary_folder());

        if (!spool->file_bytes && ((spool->fd = mkostemp(path, O_CLOEXEC)) < 0 || unlink(path)))
                return refuse(err);
        for (size_t done = 0; done < spool->bytes.count;) {
                ssize_t count =
                        write(spool->fd, spool->bytes.items + done, spool->bytes.count - done);

                if (count < 0)
                        return refuse(err);
                done += (size_t)count;
                spool->file_bytes += (uint64_t)count;
        }
        spool->bytes.count = 0;
        return true;
}

bool spool_write(struct spool *spool, const spooled_sample_vec *samples,
                 const struct timeline *timeline, struct error *err)
{
        size_t numbers = 3 + 4 * samples->count + 6 * timeline->samples.count +
                         (3 + USAGE_KIND_COUNT) * timeline->usage.count;
        unsigned char *next = vec_extend(&spool->bytes, numbers * NUMBER_BYTES_MAX);
        struct usual usual = {0};

        next = put(next, samples->count);
        vec_each(sample, samples)
                next = put_sample(next, &usual, *sample);
        next = put(next, timeline->samples.count);
        vec_each(timed, &timeline->samples) {
                next = put_sample(
                        next, &usual,
                        (struct spooled_sample){timed->sample, timed->task, timed->weight});
                next = put(put(next, timed->start_us), timed->span_us);
        }
        next = put(next, timeline->usage.count);
        vec_each(span, &timeline->usage) {
                next = put(put(put(next, span->pid), span->start_us),
                           span->end_us - span->start_us);
                for (int kind = 0; kind < USAGE_KIND_COUNT; kind++)
                        next = put(next, span->values[kind]);
        }
        spool->bytes.count = (size_t)(next - spool->bytes.items);
        return spool->bytes.count < MEMORY_BYTES_MAX || move_to_file(spool, err);
}

static void take_record(const unsigned char *next, spooled_sample_vec *samples,
                        struct timeline *timeline)
{
        struct usual usual = {0};

        samples->count = timeline->samples.count = timeline->usage.count = 0;
        vec_extend(samples, take(&next));
        vec_each(sample, samples)
                *sample = take_sample(&next, &usual);
        vec_extend(&timeline->samples, take(&next));
        vec_each(timed, &timeline->samples) {
                struct spooled_sample sample = take_sample(&next, &usual);

                *timed = (struct timed_sample){
                        .sample = sample.sample, .task = sample.task, .weight = sample.weight};
                timed->start_us = take(&next);
                timed->span_us = take(&next);
        }
        vec_extend(&timeline->usage, take(&next));
        vec_each(span, &timeline->usage) {
                span->pid = (uint32_t)take(&next);
                span->start_us = take(&next);
                span->end_us = span->start_us + take(&next);
                for (int kind = 0; kind < USAGE_KIND_COUNT; kind++)
                        span->values[kind] = take(&next);
        }
}

/* A record lies wholly in the file, or wholly in memory. */
bool spool_read(const struct spool *spool, uint64_t offset, uint64_t size,
                spooled_sample_vec *samples, struct timeline *timeline, struct error *err)
{
        if (offset >= spool->file_bytes) {
                take_record(spool->bytes.items + (offset - spool->file_bytes), samples, timeline);
                return true;
        }

        AUTO_FREE unsigned char *record = alloc_resize(NULL, size, 1);

        if (pread(spool->fd, record, size, (off_t)offset) != (ssize_t)size)
                return refuse(err);
        take_record(record, samples, timeline);
        return true;
}

/* A document's time axis: when its samples were taken, and what its processes used meanwhile.
 *
 * The samples' totals are exact and have no times. Beside them stand timed samples: all of them
 * while they fit a budget, and then one of each thread's every `stride`, chosen at random, with the
 * weight of the others. Times are in microseconds from the document's start. */
#ifndef PSPROF_TIMELINE_H
#define PSPROF_TIMELINE_H

#include "psprof/table.h"
#include "psprof/text.h"
#include "psprof/weight.h"

/* Documents state times in ticks. */
#define TIMELINE_TICK_US 100
#define US_PER_SECOND 1e6
/* About 140 years. Sums of a few such times are exact as doubles. */
#define TIMELINE_US_MAX (UINT64_C(1) << 52)

static inline double seconds_of(uint64_t time_us)
{
        return (double)time_us / US_PER_SECOND;
}

/* A part of one of the profile's samples. */
struct timed_sample {
        uint64_t start_us;
        uint64_t span_us; /* over which its weight is spread, as a wait's is; 0 for an instant */
        uint32_t sample;  /* an index into the profile's */
        uint32_t event : 8;
        uint32_t task : 24; /* among the document's */
        struct weight weight;
};

typedef VEC(struct timed_sample) timed_sample_vec;

enum usage_kind {
        USAGE_RESIDENT_KB,
        USAGE_CPU_MS,
        USAGE_READ_BYTES,
        USAGE_WRITTEN_BYTES,
        USAGE_READ_CALLS,
        USAGE_WRITE_CALLS,
        USAGE_HEAP_KB, /* with psrun --heap; those before it are always there */
        USAGE_KIND_COUNT,
};
extern const char *const usage_kind_words[USAGE_KIND_COUNT];

/* Such a value is the most that was seen in its span. The others are sums. */
static inline bool usage_is_level(int kind)
{
        return kind == USAGE_RESIDENT_KB || kind == USAGE_HEAP_KB;
}

/* What one process used in a stretch of time. */
struct usage_span {
        uint32_t pid;
        uint64_t start_us;
        uint64_t end_us;
        uint64_t values[USAGE_KIND_COUNT];
};

typedef VEC(struct usage_span) usage_span_vec;

struct task_ids {
        uint32_t pid;
        uint32_t tid;
};

struct timeline {
        uint64_t stride;          /* 1 if no sample was dropped; 0 if the document has no times */
        timed_sample_vec samples; /* by start, until they are thinned further */
        usage_span_vec usage;     /* in a document, by process and start */
        /* Once merged: */
        uint64_t offset_us; /* of the document's start from its run's */
        VEC(struct task_ids) tasks;
};

void timeline_deinit(struct timeline *timeline);

/* The weight that falls in [from_us, to_us), where the sample's own times count from offset_us.
 * Parts of adjoining ranges add up exactly. */
struct weight timed_sample_part(const struct timed_sample *sample, uint64_t offset_us,
                                uint64_t from_us, uint64_t to_us);

/* In points: half the width of the 95% interval of a share, at worst, from so many timed samples.
 */
double timed_share_error(double count);

void timeline_sort(struct timeline *timeline);
/* The most that a sorted one takes in a document with so many sample elements, but for the curve
 * of the heap. */
size_t timeline_bytes(const struct timeline *timeline, size_t sample_elements);

/* Fills a timeline at its stride. A thread's samples form groups of that weight, each of which is
 * stood for by one of its members, with the chance of that member's share. */
struct thinner {
        struct timeline *timeline;
        struct table lanes; /* what it knows of each task and event */
        uint64_t seed;
        uint64_t random;
};

/* The timeline may have samples already, and must outlive the thinner. */
void thinner_init(struct thinner *thinner, struct timeline *timeline, uint64_t seed);
void thinner_deinit(struct thinner *thinner);
/* A span that begins within slack_us of the end of its thread's last, and is a part of the same
 * sample, lengthens that one. With no slack, none does. */
void thinner_add(struct thinner *thinner, struct timed_sample sample, uint64_t slack_us);
/* Doubles the stride until at most so many are left, or one of each event. Each event keeps its
 * total, and so does each thread unless most have too few samples for a group. */
void thinner_fit(struct thinner *thinner, size_t count);

/* Documents hold the numbers of a timeline as unsigned Base64 VLQs: five bits a character, least
 * significant first, with a sixth that says that more follow. */
#define VLQ_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
void vlq_append(text_buffer *text, uint64_t number);
/* Moves *text past the number. False at a wrong character, an early end, or an overflow. */
bool vlq_parse(const char **text, uint64_t *number);

#endif

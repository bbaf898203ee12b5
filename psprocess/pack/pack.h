/* A pack: a merged profile with its names, code and sources, as tables.
 *
 * XML with an element for each sample would be no quicker to read than the documents. So a table is
 * written by column, and a column as a text of numbers; schemas/psprof.xsd gives the encoding. One
 * description of each column serves to write it, to read it, and to check what was read. Rows are
 * the model's own structs where those fit. Indexes are into the pack's own tables. */
#ifndef PSPROCESS_PACK_PACK_H
#define PSPROCESS_PACK_PACK_H

#include <stdio.h>

#include "psprof/profile.h"

#define PACK_ROOT "packreport"

struct pack_header {
        unsigned flags; /* pack_flags */
        bool is_counting;
};

/* The rows of these tables belong to the documents in turn. */
enum document_table {
        PART_ARGUMENTS,
        PART_REMARKS,
        PART_TASKS, /* the first stands for the whole document */
        PART_SAMPLINGS,
        PART_COUNTS,
        PART_SAMPLES,
        PART_SUBTOTALS,
        PART_MOMENTS,
        PART_SPANS,
        PART_COUNT,
};

struct pack_document {
        struct document document; /* with none of its arrays */
        uint32_t rows[PART_COUNT];
};

struct pack_task {
        struct task task;
        uint32_t kind; /* its thread_kind, if it is pooled */
};

struct pack_labels {
        const char *texts[LABEL_COUNT]; /* the plain ones */
        uint32_t modules[LABEL_COUNT];  /* of those that lie in one, plus one */
        uint32_t run;                   /* these two count only for a pooled sample */
        uint32_t kind;
};

/* task counts within its document. */
struct pack_sample {
        uint32_t task;
        uint32_t labels;
        uint32_t event;
        uint32_t stack;
        struct weight weight;
};

struct pack_subtotal {
        struct pack_sample sample; /* its stack is NO_INDEX if it shows no region */
        bool seems_parallel;
        uint32_t activity;
        uint32_t use;
};

/* sample counts within its document's, or in a pooled document within the pool's. */
struct pack_moment {
        uint32_t task;
        uint32_t sample;
        uint64_t start_us;
        uint64_t span_us;
        struct weight weight;
};

struct pack {
        struct names names; /* of one that was read */
        VEC(struct machine) machines;
        VEC(struct pack_header) header; /* one row */
        VEC(struct packed_part) parts;
        VEC(struct skipped_file) skipped;
        VEC(struct run) runs;
        VEC(struct sampled_event) events;

        VEC(struct module) modules;
        VEC(struct packed_error) errors;
        VEC(struct function) functions;
        VEC(struct frame) frames;
        VEC(struct location) locations; /* those with no frames were not named from a binary */
        VEC(struct stack) stacks;
        VEC(struct packed_listing) listings;
        VEC(struct instruction) instructions;
        VEC(struct packed_source) sources;
        VEC(struct packed_variable) variables;

        VEC(struct pack_labels) labels;
        VEC(struct pack_document) documents;
        string_vec arguments;
        VEC(struct diagnostic) remarks;
        VEC(struct pack_task) tasks;
        VEC(struct sampling) samplings;
        VEC(struct counted_event) counts;
        VEC(struct pack_sample) samples;
        VEC(struct pack_subtotal) subtotals;
        VEC(struct pack_moment) moments;
        usage_span_vec spans;

        VEC(struct pack_sample) pooled;
        VEC(struct pool_spread) spreads;
        VEC(struct pool_usage) usage;
};

/* All zeroes is the empty pack. */
void pack_deinit(struct pack *pack);

/* From a profile that was read for a pack, has been symbolized, and has no spool left. Its packed
 * listings, sources and variables go in too. The pack points into the profile. */
void pack_fill(struct pack *pack, const struct profile *profile);
bool pack_write(const struct pack *pack, FILE *stream, struct error *err);
/* Whether what was read holds together, beyond what each column's own limit says. */
bool pack_check(const struct pack *pack, struct error *err);

#endif

/* The recorder's samples, numbered and ordered as one document states them. */
#ifndef PSRUN_RECORD_LAYOUT_H
#define PSRUN_RECORD_LAYOUT_H

#include "psrun/record/document.h"
#include "psrun/record/state.h"
#include "psrun/stream/code_name.h"

#define NO_MODULE UINT32_MAX

/* An image element. It is its own key. */
struct layout_module {
        const char *kind;
        const char *path;
        const struct image *image; /* NULL where several images share the element */
};

struct layout_symbol {
        uint64_t module;
        struct code_name name;
};

/* A site element. It is its own key. */
struct layout_site {
        uint64_t address;
        uint32_t module; /* NO_MODULE where it marks a cut */
        uint32_t cut;
};

struct layout_call {
        uint32_t parent;
        uint32_t site;
};

struct layout_sample {
        uint32_t event;
        uint32_t module;
        uint32_t task;
        uint32_t state;
        const char *system_call;
        uint64_t address;
        uint32_t caller;
        uint64_t samples;
};

struct layout {
        VEC(const struct thread *) tasks;
        struct table modules;
        VEC(struct layout_symbol) symbols; /* by module and start */
        struct table sites;
        VEC(struct layout_call) calls;     /* a parent before its children */
        VEC(struct layout_sample) samples; /* distinct, and sorted by their fields in order */
        struct names names;
};

/* With only_sampled, threads without samples are left out. */
void layout_init(struct layout *layout, struct recorder *recorder, struct document_scope scope,
                 bool only_sampled);
void layout_deinit(struct layout *layout);

#endif

/* All that psinv can report. */
#ifndef PSINV_INVENTORY_H
#define PSINV_INVENTORY_H

#include <stdio.h>

#include "psprof/event.h"
#include "psprof/machine.h"

struct component {
        const char *name;
        char version[160]; /* "" if unknown */
};

struct available_event {
        struct event event;
        bool sampled_by[CLASS_COUNT];
        bool needs_kernel; /* so it is sampled only with -d all */
};

struct class_check {
        bool works;
        struct event default_event;
        struct error reason;
};

/* The has_ flags say which parts are wanted, and inventory_take fills those in. */
struct inventory {
        bool has_machine;
        bool has_software;
        bool has_events;
        bool has_checks;
        struct machine machine;
        VEC(struct component) software;
        VEC(struct available_event) events;
        struct class_check checks[CLASS_COUNT];
};

/* root is as for machine_probe. */
void inventory_take(struct inventory *inventory, const char *root);
void inventory_deinit(struct inventory *inventory);

/* The formats. The caller checks the stream for failed writes. */
typedef bool inventory_writer(const struct inventory *inventory, FILE *stream, struct error *err);
inventory_writer inventory_write_text;
inventory_writer inventory_write_xml;
inventory_writer inventory_write_json;

#endif

/* The elements of a document that hold its measurements. */
#ifndef PSRUN_RECORD_ELEMENTS_H
#define PSRUN_RECORD_ELEMENTS_H

#include "psprof/xml_write.h"
#include "psrun/record/layout.h"

void write_seconds_attribute(struct xml_writer *writer, const char *name, uint64_t ns);

void write_tasks(struct xml_writer *writer, const struct layout *layout);
/* The images, the stacks if they were taken, and each event's samples. */
void write_profile(struct xml_writer *writer, const struct recorder *recorder,
                   const struct layout *layout);
void write_counts(struct xml_writer *writer, const struct recorder *recorder,
                  struct document_scope scope);

#endif

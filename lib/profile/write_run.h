/* The elements that raw and mapped documents share. */
#ifndef LIB_PROFILE_WRITE_RUN_H
#define LIB_PROFILE_WRITE_RUN_H

#include "psprof/profile_write.h"
#include "psprof/xml_write.h"

void write_origin(struct xml_writer *writer, const struct document *document);
/* From the date to the end of ps:run. diagnostics may be NULL. */
void write_execution(struct xml_writer *writer, const struct profile *profile,
                     const struct document *document, const diagnostic_list *diagnostics);
/* The attributes in ps:sampling. */
void write_sampling(struct xml_writer *writer, const struct sampled_event *event,
                    const struct sampling *sampling);
/* The rest of a sample or line element, which it closes. */
void write_weight(struct xml_writer *writer, struct weight weight, uint64_t period);

#endif

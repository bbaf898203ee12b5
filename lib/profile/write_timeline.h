/* Writing a document's timeline. */
#ifndef LIB_PROFILE_WRITE_TIMELINE_H
#define LIB_PROFILE_WRITE_TIMELINE_H

#include "psprof/timeline.h"
#include "psprof/xml_write.h"

/* written has the indexes of all the profile's samples, in the order of their elements. */
void write_timeline(struct xml_writer *writer, const struct timeline *timeline,
                    const index_vec *written);

#endif

/* The executable mappings of a running process. */
#ifndef PSRUN_PROC_MAPS_H
#define PSRUN_PROC_MAPS_H

#include "psprof/error.h"
#include "psrun/stream/record.h"

/* Parses one line of /proc/PID/maps, without its newline. False unless it is executable memory.
 * mapping->path points into line. */
bool proc_maps_parse(const char *line, struct mapping_record *mapping);

typedef void mapping_visitor(void *context, const struct mapping_record *mapping);
bool proc_maps_read(int32_t pid, mapping_visitor *visit, void *context, struct error *err);

#endif

/* Records of a process that is running already: its threads and its executable mappings. */
#ifndef PSRUN_PROC_MAPS_H
#define PSRUN_PROC_MAPS_H

#include "psprof/error.h"
#include "psrun/stream/record.h"

/* Parses one line of /proc/PID/maps, without its newline. False unless it is executable memory.
 * mapping->path points into line. */
bool proc_maps_parse(const char *line, struct mapping_record *mapping);

/* Gives the sink the mappings of a running process. */
bool proc_announce_mappings(int32_t pid, struct sink *sink, struct error *err);
/* Its threads and their names first, and then the same. */
bool proc_announce_process(int32_t pid, struct sink *sink, struct error *err);

#endif

/* Records of a process that is running already: its threads and its executable mappings. */
#ifndef PSRUN_PROC_MAPS_H
#define PSRUN_PROC_MAPS_H

#include "psprof/text.h"
#include "psrun/stream/record.h"

/* Parses one line of /proc/PID/maps, without its newline. False unless it is executable memory.
 * mapping->path points into line. */
bool proc_maps_parse(const char *line, struct mapping_record *mapping);

struct memory_area {
        struct mapping_record mapping;
        bool executable;
};

/* All of a process's mappings, in order. All zeroes is the empty one. */
struct address_space {
        VEC(struct memory_area) areas;
        text_buffer text; /* holds their paths */
};

bool address_space_read(struct address_space *space, int32_t pid);
void address_space_deinit(struct address_space *space);

/* False unless all the bytes could be read. */
bool proc_read_memory(int32_t pid, uint64_t address, void *bytes, size_t size);

/* Gives the sink the mappings of a running process. */
bool proc_announce_mappings(int32_t pid, struct sink *sink, struct error *err);
/* Its threads and their names first, and then the same. */
bool proc_announce_process(int32_t pid, struct sink *sink, struct error *err);

#endif

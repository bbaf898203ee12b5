/* The executable mappings of a running process. */
#include "psrun/proc/maps.h"

#include <inttypes.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "psprof/file.h"
#include "psrun/proc/tasks.h"

#define MAPS_BYTES_MAX (256 << 20)

bool proc_maps_parse(const char *line, struct mapping_record *mapping)
{
        uint64_t end;
        char access[5] = "";
        unsigned major_number;
        unsigned minor_number;
        int path_at = 0;

        *mapping = (struct mapping_record){0};
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
                   &mapping->start, &end, access, &mapping->file_offset, &major_number,
                   &minor_number, &mapping->inode, &path_at) != 7 ||
            access[2] != 'x' || end <= mapping->start)
                return false;
        mapping->size = end - mapping->start;
        mapping->device = makedev(major_number, minor_number);
        mapping->path = line + path_at;
        return true;
}

bool proc_maps_read(int32_t pid, mapping_visitor *visit, void *context, struct error *err)
{
        AUTO_FREE char *path = alloc_printf("/proc/%d/maps", pid);
        AUTO_VEC text_buffer text = {0};

        if (!proc_is_ours())
                return error_errno(err, "cannot read %s", path);
        if (!file_read(path, MAPS_BYTES_MAX, &text, err))
                return false;
        text_string(&text);
        for (char *rest = text.items, *line; (line = strsep(&rest, "\n"));) {
                struct mapping_record mapping;

                if (proc_maps_parse(line, &mapping))
                        visit(context, &mapping);
        }
        return true;
}

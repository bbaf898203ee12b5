/* The tasks never talk to each other: each works out the same division of the same list. */
#include "psprocess/part.h"

#include <inttypes.h>

#include "psprof/file.h"
#include "psprof/launcher.h"

#define RANK_MARK "%r"

static const char *name_part(const char *pattern, int32_t rank, struct names *names)
{
        AUTO_VEC text_buffer name = {0};

        for (const char *mark; (mark = strstr(pattern, RANK_MARK));
             pattern = mark + strlen(RANK_MARK))
                text_printf(&name, "%.*s%" PRId32, (int)(mark - pattern), pattern, rank);
        return names_printf(names, "%s%s", text_string(&name), pattern);
}

bool part_take(struct report_options *options, string_vec *files, struct names *names,
               struct error *err)
{
        int32_t rank, count;

        if (!options->output || !strstr(options->output, RANK_MARK))
                return true;
        launcher_find_rank(&rank, &count);
        if (rank >= 0 && !count)
                return error_set(err, "the launcher does not say how many tasks there are, so they "
                                      "cannot share the files; set PMI_SIZE to their number");
        options->reading.part = (struct packed_part){.number = rank < 0 ? 0 : (uint32_t)rank,
                                                     .part_count = rank < 0 ? 1 : (uint32_t)count};
        options->output = name_part(options->output, (int32_t)options->reading.part.number, names);
        read_take_part(files, &options->reading.part);

        const char *folder =
                names_intern_bytes(names, options->output,
                                   (size_t)(text_base_name(options->output) - options->output));

        return !*folder || file_make_folders(folder, 0777, err);
}

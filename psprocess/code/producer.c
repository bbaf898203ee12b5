/* A producer is the compiler's name and version, and then any flags. */
#include "psprocess/code/producer.h"

#include <string.h>

#include "psprof/assembly.h"
#include "psprof/text.h"

struct build_flags producer_read(struct names *names, const char *producer)
{
        struct build_flags flags = {0};
        AUTO_VEC text_buffer summary = {0};

        if (!producer)
                return flags;
        for (const char *word = producer; *word; word = assembly_next_word(word)) {
                bool is_first_flag = *word == '-' && !flags.optimisation;

                /* Flags without any -O mean none, but not those of an assembler or of Intel's
                 * compilers. */
                if (is_first_flag &&
                    (text_starts_with(producer, "GNU ") || strstr(producer, "clang version")))
                        flags.optimisation = OPTIMISATION_OFF;
                if (text_starts_with(word, "-O"))
                        flags.optimisation = assembly_is_one_of(word, "-O0") ? OPTIMISATION_OFF
                                                                             : OPTIMISATION_ON;
                if (assembly_is_one_of(word, "-O* -march=* -mcpu=* -ffast-math -fno-tree-vectorize "
                                             "-fno-vectorize") ||
                    (word - producer == (ptrdiff_t)(summary.count + (summary.count > 0)) &&
                     !strchr("-/(", *word)))
                        text_printf(&summary, "%s%.*s", summary.count ? " " : "",
                                    (int)strcspn(word, " \t"), word);
        }
        flags.summary = names_intern(names, text_string(&summary));
        return flags;
}

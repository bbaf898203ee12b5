/* The lines of a source file. */
#ifndef PSPROCESS_CODE_SOURCE_TEXT_H
#define PSPROCESS_CODE_SOURCE_TEXT_H

#include "psprof/profile.h"
#include "psprof/text.h"

struct source_text {
        text_buffer contents;
        string_vec lines;
};

/* Looks in the packs, under the folders, and at the path itself. It gives a sentence if the file
 * was not found, or is newer than the module; else NULL. */
const char *source_text_read(struct profile *profile, const struct module *module, const char *file,
                             const string_vec *folders, struct source_text *source);
void source_text_deinit(struct source_text *source);

#endif

/* Reading proc and sys files. */
#include "lib/machine/system_files.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/file.h"

#define SYSTEM_FILE_MAX_BYTES ((size_t)64 << 20)

char *system_file(const char *root, const char *path)
{
        AUTO_FREE char *full_path = alloc_printf("%s/%s", root ? root : "", path);
        AUTO_VEC text_buffer contents = {0};

        if (!file_read(full_path, SYSTEM_FILE_MAX_BYTES, &contents, ERROR_IGNORED))
                return alloc_string("");
        text_string(&contents);
        return alloc_string(text_trim(contents.items));
}

char *system_field(const char *lines, const char *key)
{
        for (const char *line = lines; line; line = strchr(line, '\n')) {
                line += *line == '\n';
                if (!text_starts_with(line, key))
                        continue;
                const char *colon = line + strlen(key) + strspn(line + strlen(key), " \t");

                if (*colon == ':') {
                        AUTO_FREE char *value =
                                alloc_printf("%.*s", (int)strcspn(colon + 1, "\n"), colon + 1);

                        return alloc_string(text_trim(value));
                }
        }
        return alloc_string("");
}

bool system_has_word(const char *lines, const char *key, const char *word)
{
        AUTO_FREE char *value = system_field(lines, key);
        AUTO_FREE char *words = alloc_printf(" %s ", value);
        AUTO_FREE char *wanted = alloc_printf(" %s ", word);

        return strstr(words, wanted);
}

double system_number(const char *lines, const char *key)
{
        AUTO_FREE char *value = system_field(lines, key);
        char *end;
        double number = strtod(value, &end);

        return end != value && number >= 0 && number < 1e18 ? number : -1;
}

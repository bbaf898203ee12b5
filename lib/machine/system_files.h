/* Values from the proc and sys files of this machine, or of a saved one. */
#ifndef LIB_MACHINE_SYSTEM_FILES_H
#define LIB_MACHINE_SYSTEM_FILES_H

#include "psprof/text.h"

#define SET_TEXT(array, ...) snprintf(array, sizeof(array), __VA_ARGS__)

/* The contents of root/path, trimmed, or "" if it cannot be read. root is NULL for this machine.
 * The caller frees the result. */
char *system_file(const char *root, const char *path);
/* The first value of key among "key: value" lines, or "". The caller frees it. */
char *system_field(const char *lines, const char *key);
/* Whether that value holds the word. */
bool system_has_word(const char *lines, const char *key, const char *word);
/* The number with which that value begins, in decimal or hex, or -1. */
double system_number(const char *lines, const char *key);

#endif

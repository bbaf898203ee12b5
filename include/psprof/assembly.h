/* Taking libopcodes' text apart. */
#ifndef PSPROF_ASSEMBLY_H
#define PSPROF_ASSEMBLY_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the first word of text is in the list. A listed word that ends in * is a prefix. */
bool assembly_is_one_of(const char *text, const char *list);
const char *assembly_next_word(const char *text);
/* x86's mnemonic, after any prefixes. */
const char *assembly_skip_prefixes(const char *text);

#define OPERANDS_MAX 6
#define OPERAND_BYTES 48

struct operand_texts {
        char items[OPERANDS_MAX][OPERAND_BYTES];
        size_t count;
};

/* Splits at the commas outside brackets, up to the comment's first character. It drops blanks, and
 * what does not fit. */
struct operand_texts assembly_split(const char *text, char comment);

#endif

/* Words and operands of an instruction's text. */
#include "psprof/assembly.h"

#include <string.h>

#define BLANKS " \t"

bool assembly_is_one_of(const char *text, const char *list)
{
        size_t size = strcspn(text, BLANKS);

        while (*list) {
                size_t listed = strcspn(list, " ");

                if (list[listed - 1] == '*' ? strncmp(text, list, listed - 1) == 0
                                            : size == listed && memcmp(text, list, size) == 0)
                        return true;
                list += listed + (list[listed] == ' ');
        }
        return false;
}

const char *assembly_next_word(const char *text)
{
        text += strcspn(text, BLANKS);
        return text + strspn(text, BLANKS);
}

const char *assembly_skip_prefixes(const char *text)
{
        while (assembly_is_one_of(text, "lock rep repz repnz bnd notrack cs ds es fs gs ss data16 "
                                        "addr32 addr16 rex* xacquire xrelease {*"))
                text = assembly_next_word(text);
        return text;
}

struct operand_texts assembly_split(const char *text, char comment)
{
        struct operand_texts operands = {0};
        size_t size = 0;
        int depth = 0;

        for (; *text && *text != comment && operands.count < OPERANDS_MAX; text++) {
                depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
                if (*text == ',' && depth == 0) {
                        operands.count++;
                        size = 0;
                } else if (!strchr(BLANKS, *text) && size + 1 < OPERAND_BYTES) {
                        operands.items[operands.count][size++] = *text;
                }
        }
        operands.count += size > 0;
        return operands;
}

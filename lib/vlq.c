/* Whole numbers as Base64 VLQs. */
#include <string.h>

#include "psprof/timeline.h"

#define DIGIT_BITS 5
#define MORE (1 << DIGIT_BITS)

void vlq_append(text_buffer *text, uint64_t number)
{
        char digits[64 / DIGIT_BITS + 1];
        size_t count = 0;

        for (; number >= MORE; number >>= DIGIT_BITS)
                digits[count++] = VLQ_DIGITS[number % MORE + MORE];
        digits[count++] = VLQ_DIGITS[number];
        text_append(text, digits, count);
}

bool vlq_parse(const char **text, uint64_t *number)
{
        static const char alphabet[] = VLQ_DIGITS;

        *number = 0;
        for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
                const char *found = memchr(alphabet, **text, sizeof(alphabet) - 1);
                uint64_t bits = found ? (uint64_t)(found - alphabet) % MORE : 0;

                if (!found || bits << shift >> shift != bits)
                        return false;
                ++*text;
                *number |= bits << shift;
                if (found - alphabet < MORE)
                        return true;
        }
        return false;
}

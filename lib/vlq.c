/* Whole numbers as Base64 VLQs. */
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

/* Each digit's value plus one, and 0 for any other byte. */
#define TWO(first, value) [first] = (value) + 1, [(first) + 1] = (value) + 2
#define EIGHT(first, value)                                                                        \
        TWO(first, value), TWO((first) + 2, (value) + 2), TWO((first) + 4, (value) + 4),           \
                TWO((first) + 6, (value) + 6)
static const unsigned char digit_values[256] = {
        EIGHT('A', 0),  EIGHT('I', 8), EIGHT('Q', 16), TWO('Y', 24), EIGHT('a', 26), EIGHT('i', 34),
        EIGHT('q', 42), TWO('y', 50),  EIGHT('0', 52), TWO('8', 60), ['+'] = 63,     ['/'] = 64};

bool vlq_parse(const char **text, uint64_t *number)
{
        const char *next = *text;
        uint64_t sum = 0;

        for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
                unsigned value = digit_values[(unsigned char)*next++];
                uint64_t bits = (value - 1) % MORE;

                if (!value || bits << shift >> shift != bits)
                        return false;
                sum |= bits << shift;
                if (value <= MORE) {
                        *text = next;
                        *number = sum;
                        return true;
                }
        }
        return false;
}

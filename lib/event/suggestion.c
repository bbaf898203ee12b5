/* The known name that is nearest to a misspelt one. */
#include "lib/event/suggestion.h"

#include <ctype.h>
#include <string.h>

#include "psprof/text.h"

static bool same_letters(const char *a, const char *b)
{
        int balance[256] = {0};

        for (; *a; a++)
                balance[tolower((unsigned char)*a)]++;
        for (; *b; b++)
                balance[tolower((unsigned char)*b)]--;
        for (size_t i = 0; i < ARRAY_COUNT(balance); i++)
                if (balance[i])
                        return false;
        return true;
}

void suggestion_consider(struct suggestion *suggestion, const char *name)
{
        const char *typed = suggestion->typed;
        bool lacks_prefix = text_starts_with(name, "PAPI_") && strncasecmp(typed, "PAPI", 4) != 0;
        const char *compared = lacks_prefix ? name + strlen("PAPI_") : name;
        size_t edits = text_distance(typed, compared);

        if (edits > strlen(typed) / 3 + 1)
                return;

        /* Many presets are one letter apart, so letters out of order count as the nearer slip. */
        size_t distance = edits > 0 && edits <= 2 && same_letters(typed, compared) ? 1 : 2 * edits;

        if (!suggestion->name[0] || distance < suggestion->distance) {
                snprintf(suggestion->name, sizeof(suggestion->name), "%s", name);
                suggestion->distance = distance;
        }
}

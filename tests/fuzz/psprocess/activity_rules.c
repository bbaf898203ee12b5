/* Any bytes as rules of activities, which are then matched against themselves. */
#include <string.h>

#include "psprocess/transform/rules.h"
#include "tests/fuzz/target.h"

/* fnmatch can take time that grows with both lengths. */
#define NAME_BYTES_MAX 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        AUTO_FREE char *text = alloc_printf("%.*s", (int)size, (const char *)data);
        GUARD(activity_rules_deinit) struct activity_rules rules = {0};

        activity_rules_parse(&rules, text, ERROR_IGNORED);
        for (char *rest, *word = strtok_r(text, " \n", &rest); word;
             word = strtok_r(NULL, " \n", &rest)) {
                if (strlen(word) > NAME_BYTES_MAX)
                        continue;

                const struct activity_rule *rule = activity_rules_find(&rules, ~0U, word);

                if ((rule &&
                     (rule->section >= SECTION_NONE || rule->section == ACTIVITY_RUNNABLE)) ||
                    activity_rules_waits(&rules, word) &
                            ~(1U << ACTIVITY_MPI | 1U << ACTIVITY_OPENMP))
                        abort();
        }
        return 0;
}

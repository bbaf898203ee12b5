/* The first names all get labels. A later one must earn its own by being waited for at length, and
 * the bar rises with each that does. So a million brief waits cannot crowd out one that matters. */
#include "psrun/record/waits.h"

#include "psprof/text.h"

#define FIRST_NAMES 500
#define LATE_NAMES 500
#define FOLDERS 100
#define LATE_SAMPLES_MIN 10
#define WAITING_MAX 8192

struct waiting_name {
        uint64_t hash;
        uint64_t samples;
};

/* Without adding its text to the profile's pool, which never shrinks. */
static uint32_t find_value(const struct profile *profile, enum label label,
                           struct label_value value)
{
        vec_each(known, &profile->labels[label])
                if (known->number == value.number && strcmp(known->text, value.text) == 0)
                        return (uint32_t)(known - profile->labels[label].items);
        return NO_INDEX;
}

static bool has_earned(struct wait_names *names, enum label label, struct label_value value,
                       uint64_t samples)
{
        uint64_t hash =
                hash_bytes(value.text, strlen(value.text)) + label + ((uint64_t)value.number << 8);

        if (names->waiting.count == 0 || names->waiting.count == WAITING_MAX) {
                table_deinit(&names->waiting);
                names->waiting = table_empty(sizeof(hash), sizeof(struct waiting_name));
        }

        struct waiting_name *waiting = table_insert(&names->waiting, &hash, NULL);

        waiting->samples += samples;
        return names->late[label] < LATE_NAMES &&
               waiting->samples >= LATE_SAMPLES_MIN * (1 + names->late[label]);
}

static uint32_t add_pool(struct wait_names *names, struct profile *profile, enum label label,
                         const char *text)
{
        if (label != LABEL_FILE)
                return profile_add_label(profile, label, (struct label_value){"(other locks)"});
        if (*text == '/') {
                AUTO_FREE char *folder =
                        alloc_printf("%.*s*", (int)(text_base_name(text) - text), text);
                struct label_value value = {folder};

                if (profile->labels[label].count - names->late[label] < FIRST_NAMES + FOLDERS ||
                    find_value(profile, label, value) != NO_INDEX)
                        return profile_add_label(profile, label, value);
        }
        return profile_add_label(profile, label, (struct label_value){"(other files)"});
}

uint32_t wait_names_add(struct wait_names *names, struct profile *profile, enum label label,
                        struct label_value value, uint64_t samples, bool *is_pooled)
{
        if (profile->labels[label].count < FIRST_NAMES || strcmp(value.text, NOT_A_LOCK) == 0 ||
            find_value(profile, label, value) != NO_INDEX)
                return profile_add_label(profile, label, value);
        if (has_earned(names, label, value, samples)) {
                names->late[label]++;
                return profile_add_label(profile, label, value);
        }
        *is_pooled = true;
        return add_pool(names, profile, label, value.text);
}

/* The profile's lifetime, its notes and the words for its enumerations. */
#include "psprocess/model/profile.h"

#include <stdarg.h>

#include "psprof/text.h"

const char *const module_kind_words[] = {
        "file", "vdso", "kernel", "jit", "anonymous", "unmapped", "hidden-kernel", "outside", NULL,
};
const char *const unknown_cause_words[] = {
        "",          "anonymous",    "binary-missing", "binary-changed", "binary-unreadable",
        "no-symbol", "mapping-lost", "kernel-hidden",  "outside",        NULL,
};
const char *const event_skid_words[] = {"next", "memory", "none", NULL};
const char *const ending_words[] = {"", "partial", "exited", "signaled", "detached", NULL};

void document_deinit(struct document *document)
{
        vec_deinit(&document->arguments);
        vec_deinit(&document->samplings);
        vec_deinit(&document->counts);
}

void profile_deinit(struct profile *profile)
{
        vec_each(document, &profile->documents)
                document_deinit(document);
        vec_each(machine, &profile->machines)
                machine_deinit(machine);
        vec_deinit(&profile->documents);
        vec_deinit(&profile->runs);
        vec_deinit(&profile->machines);
        vec_deinit(&profile->remarks);
        vec_deinit(&profile->events);
        vec_deinit(&profile->modules);
        vec_deinit(&profile->sites);
        vec_deinit(&profile->calls);
        vec_deinit(&profile->activities);
        vec_deinit(&profile->groups);
        vec_deinit(&profile->tallies);
        vec_deinit(&profile->functions);
        vec_deinit(&profile->frames);
        vec_deinit(&profile->notes);
        table_deinit(&profile->noted);
        names_deinit(&profile->names);
        *profile = (struct profile){0};
}

void profile_note(struct profile *profile, const char *format, ...)
{
        AUTO_VEC text_buffer text = {0};
        va_list arguments;
        bool added;

        va_start(arguments, format);
        text_vprintf(&text, format, arguments);
        va_end(arguments);
        const char *note = names_intern(&profile->names, text_string(&text));

        if (!profile->noted.key_size)
                table_init(&profile->noted, sizeof(note), sizeof(note));
        table_insert(&profile->noted, &note, &added);
        if (added)
                *vec_push(&profile->notes) = note;
}

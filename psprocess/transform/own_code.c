/* Telling the user's sources from those of the system and the compilers. */
#include "psprocess/transform/transform.h"
#include "psprof/text.h"

struct known_file {
        const char *path;
        bool is_own;
};

static bool lies_in(const char *path, const char *folder)
{
        size_t size = strlen(folder);

        while (size && folder[size - 1] == '/')
                size--;
        return strncmp(path, folder, size) == 0 && (path[size] == '/' || !path[size]);
}

static bool is_own_file(const char *path, const struct activity_rules *rules,
                        const string_vec *folders)
{
        vec_each(folder, folders)
                if (lies_in(path, *folder))
                        return true;
        return !folders->count && !activity_rules_find(rules, RULE_BIT(RULE_PATH), path);
}

/* A distribution's debug information has paths of any kind, so its libraries go by their own. */
static bool may_hold_own_code(const struct module *module, const struct activity_rules *rules)
{
        return module->kind == MODULE_FILE &&
               !activity_rules_find(rules, RULE_BIT(RULE_MODULE), text_base_name(module->path)) &&
               !activity_rules_find(rules, RULE_BIT(RULE_PATH), module->path);
}

void own_code_mark(struct profile *profile, const struct activity_rules *rules,
                   const string_vec *folders)
{
        AUTO_VEC string_vec spellings = {0};
        GUARD(table_deinit)
        struct table files = table_empty(sizeof(const char *), sizeof(struct known_file));

        /* The sources may be on another machine, or have been built through a link. */
        vec_each(folder, folders) {
                AUTO_FREE char *real = realpath(*folder, NULL);

                *vec_push(&spellings) = *folder;
                if (real)
                        *vec_push(&spellings) = names_intern(&profile->names, real);
        }
        vec_each(module, &profile->modules)
                module->is_system = !may_hold_own_code(module, rules);
        vec_each(location, &profile->locations) {
                for (uint32_t i = 0; !location->cut && i < location->frame_count; i++) {
                        struct frame *frame = &profile->frames.items[location->first_frame + i];
                        const struct module *module = &profile->modules.items[location->module];
                        bool added;

                        if (!frame->file ||
                            (!folders->count && module->is_system && module->kind != MODULE_JIT))
                                continue;

                        struct known_file *file = table_insert(&files, &frame->file, &added);

                        if (added)
                                file->is_own = is_own_file(frame->file, rules, &spellings);
                        frame->is_own = file->is_own;
                }
        }
        vec_each(function, &profile->functions)
                function->is_library =
                        function->module != NO_INDEX &&
                        (function->file || profile->modules.items[function->module].is_system);
        vec_each(frame, &profile->frames)
                profile->functions.items[frame->function].is_library &= !frame->is_own;
}

/* Following the references to outlined functions. */
#include "psprocess/symbols/outlined.h"

#include <string.h>
#include <sys/param.h>

#include "psprocess/symbols/arch.h"
#include "psprocess/symbols/workers.h"
#include "psprof/by_start.h"

#define REGION_NESTING_MAX 16

bool outlined_is_nameless(const char *symbol)
{
        return symbol && (text_starts_with(symbol, ".omp_") || text_starts_with(symbol, ".omp."));
}

/* The compiler puts a region soon after its function, so the search goes back first. 0 if none. */
static uint64_t find_reference(const struct arch *arch, const struct section_contents *code,
                               struct extent target)
{
        uint64_t start = target.start - code->address;

        if (start >= code->size)
                return 0;
        for (uint64_t at = start; at-- > 0;)
                if (arch->refers_to(code->bytes + at, code->size - at, code->address + at,
                                    target.start))
                        return code->address + at;
        for (uint64_t at = start + MIN(target.size, code->size); at < code->size; at++)
                if (arch->refers_to(code->bytes + at, code->size - at, code->address + at,
                                    target.start))
                        return code->address + at;
        return 0;
}

static struct region_owner follow_references(struct module_files *files, struct extent extent)
{
        const struct arch *arch = arch_of(files->binary);
        struct region_owner owner = {extent.start};
        struct section_contents code;

        if (!arch || !arch->refers_to || !elf_file_section(files->binary->elf, ".text", &code))
                return owner;
        for (int depth = 0; depth < REGION_NESTING_MAX; depth++) {
                uint64_t reference = find_reference(arch, &code, extent);

                worker_made_progress();
                if (!reference || !extents_find(files->extents, reference, &extent))
                        break;
                if (!outlined_is_nameless(extent.symbol))
                        return (struct region_owner){owner.start, reference, extent.symbol};
        }
        return owner;
}

/* The innermost function at the reference, unless that is defined after the region. */
static void look_into_inlined_calls(struct region_owner *owner, const struct places *references,
                                    const struct scope *region)
{
        const struct scope *scopes = references->scopes.items;

        for (uint32_t index = places_at(references, owner->reference)->scope;
             index != NO_INDEX && scopes[index].parent != NO_INDEX; index = scopes[index].parent) {
                const struct scope *scope = &scopes[index];

                if (!scope->symbol || outlined_is_nameless(scope->symbol) ||
                    (region && region->line &&
                     (scope->file != region->file || scope->line > region->line)))
                        continue;
                owner->symbol = scope->symbol;
                owner->name = scope->name;
                return;
        }
}

void outlined_find_owners(struct module_files *files, const struct places *places, bool use_debug,
                          region_owner_vec *owners)
{
        GUARD(places_deinit) struct places references = {0};
        AUTO_VEC VEC(const struct scope *) regions = {0};
        struct extent extent;

        if (!extents_any_symbol(files->extents, outlined_is_nameless))
                return;
        vec_each(place, &places->list) {
                if (!extents_find(files->extents, place->address, &extent) ||
                    !outlined_is_nameless(extent.symbol) || outlined_owner(owners, extent.start))
                        continue;
                *vec_push(owners) = follow_references(files, extent);
                *vec_push(&regions) = places_function_at(places, place);
                places_add(&references, owners->items[owners->count - 1].reference);
        }
        if (!use_debug || regions.count == 0)
                return;
        sort_by_start(BY_START(&references.list), NULL);

        /* What is missing at the references is not missing from the report. */
        struct symbol_errors errors = files->errors;

        module_files_find_places(files, &references, PLACE_INLINED_CALLS);
        files->errors = errors;
        for (size_t i = 0; i < regions.count; i++)
                look_into_inlined_calls(&owners->items[i], &references, regions.items[i]);
}

const struct region_owner *outlined_owner(const region_owner_vec *owners, uint64_t start)
{
        size_t next = count_up_to(BY_START(owners), start);

        return next && owners->items[next - 1].start == start ? &owners->items[next - 1] : NULL;
}

const char *outlined_name(struct names *names, const char *owner_name, const char *symbol)
{
        AUTO_VEC text_buffer suffix = {0};

        for (const char *at = symbol; *at; at++)
                if (*at != '.' || (at[1] && at[1] != '.' && at[1] != '_'))
                        text_append(&suffix, at, 1);
        if (strchr(owner_name, '('))
                return names_printf(names, "%s [clone %s]", owner_name, text_string(&suffix));
        return names_printf(names, "%s%s", owner_name, text_string(&suffix));
}

/* The worker's side of naming a module.
 *
 * The answer holds the binary's path and the errors. Then, for each location that the document
 * names, the readable name; and for each other that no pack has named, if there is a binary, its
 * function, its place, the calls that were inlined there, innermost first, and its callee. */
#include "psprocess/symbols/arch.h"
#include "psprocess/symbols/demangle.h"
#include "psprocess/symbols/fortran_name.h"
#include "psprocess/symbols/module_files.h"
#include "psprocess/symbols/naming.h"
#include "psprocess/symbols/outlined.h"
#include "psprocess/symbols/workers.h"
#include "psprof/text.h"

#define TWINS_NAMED_MAX 3

struct readable {
        const char *symbol;
        const char *name;
};

struct namer {
        struct module_files files;
        struct places places;
        struct table readable;
        struct worker_message *answer;
        region_owner_vec owners;
        bool uses_gfortran;
        /* Of the function of the latest place: */
        uint64_t last_start;
        const struct region_owner *owner;
        const char *twins;
};

static const char *readable_name(struct namer *namer, const char *symbol)
{
        bool added;
        struct readable *known = table_insert(&namer->readable, &symbol, &added);

        if (added && symbol)
                known->name = demangle_symbol(&namer->files.names, symbol);
        return known->name;
}

static const char *name_of(struct namer *namer, const char *symbol, const struct scope *scope)
{
        const struct region_owner *owner = namer->owner;

        if (scope && scope->name && symbol == scope->symbol)
                return scope->name;
        if (owner && owner->symbol && outlined_is_nameless(symbol))
                return outlined_name(&namer->files.names,
                                     owner->name ?: readable_name(namer, owner->symbol), symbol);
        if (symbol && fortran_is_ambiguous(symbol) &&
            (scope && scope->line ? scope->is_external : namer->uses_gfortran))
                return symbol;
        return readable_name(namer, symbol);
}

static void put_definition(struct namer *namer, const char *symbol, const struct scope *scope)
{
        message_put_string(namer->answer, symbol);
        message_put_string(namer->answer, name_of(namer, symbol, scope));
        message_put_string(namer->answer, scope ? scope->file : NULL);
        message_put(namer->answer, scope ? scope->line : 0);
}

/* A constructor's two symbols are no twins, nor are a function and its local alias. */
static const char *join_twins(struct namer *namer, struct extent extent, const struct scope *scope)
{
        struct names *names = &namer->files.names;
        AUTO_VEC string_vec symbols = {0};
        AUTO_VEC text_buffer list = {0};
        GUARD(table_deinit) struct table seen = table_of_keys(const char *);

        *vec_push(&symbols) = extent.symbol;
        extents_list_twins(namer->files.extents, extent, &symbols);
        if (symbols.count == 1 && scope && scope->twin && scope->symbol)
                *vec_push(&symbols) =
                        strstr(extent.symbol, scope->twin) ? scope->symbol : scope->twin;
        for (size_t i = 0; symbols.count > 1 && i < symbols.count; i++) {
                const char *name =
                        readable_name(namer, names_intern_bytes(names, symbols.items[i],
                                                                strcspn(symbols.items[i], ".")));
                bool added;

                table_insert(&seen, &name, &added);
                if (added && i > 0 && seen.count <= TWINS_NAMED_MAX + 1)
                        text_printf(&list, "%s%s", list.count ? ", " : "", name);
        }
        if (seen.count > TWINS_NAMED_MAX + 1)
                text_printf(&list, " and %zu more", seen.count - TWINS_NAMED_MAX - 1);
        return list.count ? names_intern(names, text_string(&list)) : NULL;
}

static void put_function(struct namer *namer, const struct source_place *place)
{
        const struct scope *scope = places_function_at(&namer->places, place);
        struct worker_message *answer = namer->answer;
        struct extent extent;

        if (!extents_find(namer->files.extents, place->address, &extent))
                extent = (struct extent){0};
        if (extent.start != namer->last_start) {
                namer->last_start = extent.start;
                namer->owner = outlined_owner(&namer->owners, extent.start);
                namer->twins = extent.symbol ? join_twins(namer, extent, scope) : NULL;
        }
        message_put(answer, extent.start);
        message_put(answer, extent.size);
        put_definition(namer, extent.symbol ?: scope ? scope->symbol : NULL, scope);
        message_put_string(answer, scope ? scope->program : NULL);
        message_put_string(answer, scope ? scope->producer : NULL);
        message_put_string(answer, namer->twins);
        message_put(answer,
                    !place->file && !extents_is_unwound(namer->files.extents, place->address));
}

static void put_place(struct namer *namer, const struct source_place *place)
{
        const struct scope *scopes = namer->places.scopes.items;
        struct worker_message *answer = namer->answer;
        unsigned depth = 0;

        put_function(namer, place);
        for (uint32_t index = place->scope; index != NO_INDEX && scopes[index].parent != NO_INDEX;
             index = scopes[index].parent)
                depth++;
        message_put_string(answer, place->file);
        message_put(answer, place->line);
        message_put(answer, depth);
        for (uint32_t index = place->scope; depth-- > 0; index = scopes[index].parent) {
                put_definition(namer, scopes[index].symbol, &scopes[index]);
                message_put_string(answer, scopes[index].call_file);
                message_put(answer, scopes[index].call_line);
        }
}

/* A function that ends with a tail call is on no stack, so the call itself is asked. */
static const char *find_callee(struct namer *namer, const struct location *location)
{
        struct module_files *files = &namer->files;
        const struct arch *arch = arch_of(files->binary);
        uint64_t return_address = location->address + 1;
        struct extent stub;

        if (!location->is_call || !arch || !arch->read_call)
                return NULL;

        AUTO_FREE unsigned char *code =
                binary_read_code(files->binary, return_address - CALL_BYTES, CALL_BYTES);
        uint64_t target = code ? arch->read_call(code, return_address) : 0;

        if (!target)
                return NULL;
        if (!extents_find(files->extents, target, &stub) || stub.start != target || !stub.symbol ||
            !text_ends_with(stub.symbol, "@plt"))
                return extents_slot_target(files->extents, target);
        return names_intern_bytes(&files->names, stub.symbol, strcspn(stub.symbol, "@"));
}

static void read_files(struct namer *namer, const struct module_naming *naming)
{
        vec_each(location, &naming->locations) {
                if (!(*location)->given_function && !(*location)->packed)
                        places_add(&namer->places, (*location)->address);
        }
        if (namer->places.list.count == 0 ||
            !module_files_open(&namer->files, naming->module, naming->options))
                return;
        namer->uses_gfortran = binary_uses_gfortran(namer->files.binary);
        if (!naming->symbols_only)
                module_files_find_places(&namer->files, &namer->places,
                                         naming->options->inline_chains ? PLACE_INLINED_CALLS
                                                                        : PLACE_FUNCTIONS);
        outlined_find_owners(&namer->files, &namer->places, !naming->symbols_only, &namer->owners);
}

void naming_work(const void *input, struct worker_message *answer)
{
        const struct module_naming *naming = input;
        struct namer namer = {.answer = answer};
        size_t next = 0;

        namer.readable = table_empty(sizeof(const char *), sizeof(struct readable));
        if (naming->module->kind == MODULE_FILE && !naming->module->is_mapped)
                read_files(&namer, naming);
        message_put_string(answer, namer.files.binary ? namer.files.binary->path : NULL);
        for (int kind = 0; kind < SYMBOLS_COUNT; kind++)
                message_put_string(answer, namer.files.errors.details[kind]);
        vec_each(location, &naming->locations) {
                worker_made_progress();
                if ((*location)->given_function) {
                        message_put_string(answer,
                                           readable_name(&namer, (*location)->given_function));
                } else if (namer.files.binary && !(*location)->packed) {
                        put_place(&namer, &namer.places.list.items[next++]);
                        message_put_string(answer,
                                           readable_name(&namer, find_callee(&namer, *location)));
                }
        }
        vec_deinit(&namer.owners);
        table_deinit(&namer.readable);
        places_deinit(&namer.places);
        module_files_close(&namer.files);
}

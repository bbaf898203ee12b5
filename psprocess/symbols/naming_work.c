/* The worker's side of naming a module.
 *
 * The answer holds the binary's path and the errors. Then, for each location that the document
 * names, the readable name; and for each other, if there is a binary, its function, its place, the
 * calls that were inlined there, innermost first, and its callee. */
#include "psprocess/symbols/arch.h"
#include "psprocess/symbols/demangle.h"
#include "psprocess/symbols/module_files.h"
#include "psprocess/symbols/naming.h"
#include "psprocess/symbols/workers.h"
#include "psprof/text.h"

struct readable {
        const char *symbol;
        const char *name;
};

struct namer {
        struct module_files files;
        struct places places;
        struct table readable;
        struct worker_message *answer;
};

static const char *readable_name(struct namer *namer, const char *symbol)
{
        bool added;
        struct readable *known = table_insert(&namer->readable, &symbol, &added);

        if (added && symbol)
                known->name = demangle_symbol(&namer->files.names, symbol);
        return known->name;
}

static void put_definition(struct namer *namer, const char *symbol, const struct scope *scope)
{
        message_put_string(namer->answer, symbol);
        message_put_string(namer->answer, readable_name(namer, symbol));
        message_put_string(namer->answer, scope ? scope->file : NULL);
        message_put(namer->answer, scope ? scope->line : 0);
}

static void put_place(struct namer *namer, const struct source_place *place)
{
        const struct scope *scopes = namer->places.scopes.items;
        const struct scope *outermost = place->scope == NO_INDEX ? NULL : &scopes[place->scope];
        struct worker_message *answer = namer->answer;
        struct extent extent;
        unsigned depth = 0;

        for (; outermost && outermost->parent != NO_INDEX; depth++)
                outermost = &scopes[outermost->parent];
        if (!extents_find(namer->files.extents, place->address, &extent))
                extent = (struct extent){0};
        message_put(answer, extent.start);
        message_put(answer, extent.size);
        put_definition(namer, extent.symbol ?: outermost ? outermost->symbol : NULL, outermost);
        message_put_string(answer, outermost ? outermost->program : NULL);
        message_put_string(answer, outermost ? outermost->producer : NULL);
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
                if (!(*location)->given_function)
                        places_add(&namer->places, (*location)->address);
        }
        if (namer->places.list.count > 0 &&
            module_files_open(&namer->files, naming->module, naming->options) &&
            !naming->symbols_only)
                module_files_find_places(&namer->files, &namer->places,
                                         naming->options->inline_chains ? PLACE_INLINED_CALLS
                                                                        : PLACE_FUNCTIONS);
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
                } else if (namer.files.binary) {
                        put_place(&namer, &namer.places.list.items[next++]);
                        message_put_string(answer,
                                           readable_name(&namer, find_callee(&namer, *location)));
                }
        }
        table_deinit(&namer.readable);
        places_deinit(&namer.places);
        module_files_close(&namer.files);
}

/* The profile's side of naming a module: functions and frames from a worker's answer. */
#include <inttypes.h>

#include "psprocess/symbols/naming.h"

/* A function with code of its own is known by its start and size, since one symbol may be the head
 * of another. One without, by its name and place. */
struct known_function {
        struct function_key {
                uint64_t start, size;
                const char *name;
                const char *file;
                uint64_t line;
        } key;
        uint32_t index;
};

struct taker {
        struct profile *profile;
        uint32_t module;
        struct worker_message *answer;
        struct table functions;
};

static const char *take_string(struct taker *taker)
{
        return message_take_string(taker->answer, &taker->profile->names);
}

static struct function take_definition(struct taker *taker)
{
        struct function function = {0};

        function.symbol = take_string(taker);
        function.name = take_string(taker);
        function.file = take_string(taker);
        function.line = (uint32_t)message_take(taker->answer);
        return function;
}

static const char *offset_name(struct taker *taker, uint64_t address)
{
        const char *path = taker->profile->modules.items[taker->module].path;

        return names_printf(&taker->profile->names, "%s+0x%" PRIx64, text_base_name(path), address);
}

/* Inlined calls of a function join its own code, whichever is met first. */
static uint32_t add_function(struct taker *taker, struct function function)
{
        struct profile *profile = taker->profile;
        struct function_key by_extent = {function.start, function.size};
        struct known_function *known =
                function.size ? table_find(&taker->functions, &by_extent) : NULL;
        bool added;

        if (known)
                return known->index;
        function.name = function.name ?: offset_name(taker, function.start);
        known = table_insert(
                &taker->functions,
                &(struct function_key){.name = function.name, function.file, function.line},
                &added);
        uint32_t index = known->index;

        if (!added && function.size == 0)
                return index;
        if (added || profile->functions.items[index].size > 0) {
                index = (uint32_t)profile->functions.count;
                vec_push(&profile->functions);
        }
        if (added)
                known->index = index;
        if (function.size) {
                known = table_insert(&taker->functions, &by_extent, NULL);
                known->index = index;
        }
        function.module = taker->module;
        profile->functions.items[index] = function;
        return index;
}

static void take_place(struct taker *taker, struct location *location)
{
        uint64_t start = message_take(taker->answer);
        uint64_t size = message_take(taker->answer);
        struct function outermost = take_definition(taker);
        const char *program = take_string(taker);

        outermost.producer = take_string(taker);
        outermost.twins = take_string(taker);
        outermost.seems_assembly = message_take(taker->answer);

        struct frame frame = {.file = take_string(taker)};

        /* gfortran's name for the program, and the stem of its regions'. */
        if (outermost.name && text_starts_with(outermost.name, "MAIN__"))
                outermost.program = program;
        frame.line = (uint32_t)message_take(taker->answer);
        for (uint64_t depth = message_take(taker->answer); depth > 0; depth--) {
                struct function inlined = take_definition(taker);

                if (inlined.name) {
                        frame.function = add_function(taker, inlined);
                        *vec_push(&taker->profile->frames) = frame;
                }
                frame.file = take_string(taker);
                frame.line = (uint32_t)message_take(taker->answer);
        }
        outermost.start = start;
        outermost.size = size;
        if (!outermost.name && size == 0) {
                location->unknown = UNKNOWN_NO_SYMBOL;
                outermost.name = offset_name(taker, location->address);
        }
        frame.function = add_function(taker, outermost);
        *vec_push(&taker->profile->frames) = frame;
        location->callee = take_string(taker);
}

/* Gives what a worker would have: an inlined call says only where its function is defined, and
 * without chains one frame has the outermost function and the innermost line. */
static void take_packed(struct taker *taker, struct location *location, bool inline_chains)
{
        struct profile *profile = taker->profile;
        const struct packed_place *place = &profile->packed.places.items[location->packed - 1];
        const struct frame *frames = &profile->packed.frames.items[place->first_frame];
        uint32_t last = place->frame_count - 1;

        for (uint32_t i = inline_chains ? 0 : last; i <= last; i++) {
                struct function function = profile->packed.functions.items[frames[i].function];
                struct frame frame = frames[inline_chains ? i : 0];

                if (i < last)
                        function = (struct function){function.name, function.symbol,
                                                     .file = function.file, function.line};
                frame.function = add_function(taker, function);
                *vec_push(&profile->frames) = frame;
        }
        location->unknown = place->unknown;
        location->callee = place->callee;
}

static enum unknown_cause cause_of(const struct module *module, const struct symbol_errors *errors)
{
        static const enum unknown_cause by_kind[] = {
                [MODULE_FILE] = UNKNOWN_BINARY_UNREADABLE,
                [MODULE_VDSO] = UNKNOWN_NO_SYMBOL,
                [MODULE_KERNEL] = UNKNOWN_NO_SYMBOL,
                [MODULE_JIT] = UNKNOWN_ANONYMOUS,
                [MODULE_ANONYMOUS] = UNKNOWN_ANONYMOUS,
                [MODULE_UNMAPPED] = UNKNOWN_MAPPING_LOST,
                [MODULE_HIDDEN_KERNEL] = UNKNOWN_KERNEL_HIDDEN,
                [MODULE_OUTSIDE] = UNKNOWN_OUTSIDE,
        };

        return errors->details[SYMBOLS_MISSING] || errors->details[SYMBOLS_NOT_RECORDED] ||
                               errors->details[SYMBOLS_NOT_OPENED]
                       ? UNKNOWN_BINARY_MISSING
               : errors->details[SYMBOLS_CHANGED] ? UNKNOWN_BINARY_CHANGED
                                                  : by_kind[module->kind];
}

static void take_given(struct taker *taker, struct location *location)
{
        struct function given = {.symbol = location->given_function};
        struct frame frame = {UNKNOWN_FUNCTION, location->given_file, location->given_line};

        given.name = taker->answer ? take_string(taker) : given.symbol;
        if (taker->profile->modules.items[taker->module].is_mapped)
                given.name = given.symbol;
        else
                given.file = location->given_file;
        frame.function = add_function(taker, given);
        *vec_push(&taker->profile->frames) = frame;
}

/* An offset means something only in a module whose layout is the same at each run. */
static void give_up(struct taker *taker, struct location *location,
                    const struct symbol_errors *errors)
{
        const struct module *module = &taker->profile->modules.items[taker->module];
        struct frame frame = {UNKNOWN_FUNCTION, location->given_file, location->given_line};

        if (!module->is_mapped)
                location->unknown = cause_of(module, errors);
        if (!module->is_mapped && (module->kind == MODULE_FILE || module->kind == MODULE_VDSO))
                frame.function = add_function(
                        taker, (struct function){.name = offset_name(taker, location->address)});
        *vec_push(&taker->profile->frames) = frame;
}

void naming_take(struct profile *profile, const struct module_naming *naming,
                 struct worker_message *answer, struct symbol_errors *errors)
{
        struct taker taker = {profile, (uint32_t)(naming->module - profile->modules.items), answer};
        struct module *module = &profile->modules.items[taker.module];

        taker.functions = table_empty(sizeof(struct function_key), sizeof(struct known_function));
        module->binary = answer ? take_string(&taker) : NULL;
        for (int kind = 0; answer && kind < SYMBOLS_COUNT; kind++)
                errors->details[kind] = take_string(&taker) ?: errors->details[kind];
        vec_each(pointer, &naming->locations) {
                struct location *location = *pointer;

                location->first_frame = (uint32_t)profile->frames.count;
                location->unknown = location->given_unknown;
                if (location->given_function)
                        take_given(&taker, location);
                else if (location->packed)
                        take_packed(&taker, location, naming->options->inline_chains);
                else if (module->binary)
                        take_place(&taker, location);
                else
                        give_up(&taker, location, errors);
                location->frame_count = (uint32_t)profile->frames.count - location->first_frame;
        }
        module->binary = module->binary ?: module->packed_binary;
        table_deinit(&taker.functions);
}

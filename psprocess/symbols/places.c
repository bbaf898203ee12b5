/* One pass over the units. Only those that hold an address have their lines and entries read. */
#include "psprocess/symbols/places.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "psprocess/symbols/dwarf_file.h"
#include "psprocess/symbols/entry_name.h"
#include "psprocess/symbols/fortran_name.h"
#include "psprocess/symbols/split_units.h"
#include "psprocess/symbols/workers.h"
#include "psprof/by_start.h"
#include "psprof/text.h"

#define NESTING_MAX 1000

struct place_finder {
        struct places *places;
        const struct search *search;
        const struct binary *debug;
        struct split_units *split_units; /* made when first needed */
        VEC(Dwarf_Die) unplaced_units;   /* which state no addresses */
        bool may_be_folded;
        bool has_gaps; /* that another reader may fill */
        enum place_detail detail;
        struct table paths;
        struct table operators; /* of the unit being read */
        Dwarf_Die unit;         /* the one being read; of split DWARF, the skeleton */
        const char *producer;
        const char *program; /* the unit's, once its entry has been met */
};

struct path {
        const char *spelling; /* in a unit's file table */
        const char *path;
};

struct call_operator {
        void *declaration;
        const char *name;
        Dwarf_Die type;
};

/* Steps through the places that an entry's code holds. */
struct range_cursor {
        Dwarf_Die *entry;
        ptrdiff_t offset;
        Dwarf_Addr base;
        Dwarf_Addr end;
        size_t next;
};

static size_t places_first_from(const struct places *places, uint64_t address)
{
        return address ? count_up_to(BY_START(&places->list), address - 1) : 0;
}

static struct source_place *next_place(struct places *places, struct range_cursor *cursor)
{
        while (cursor->next == places->list.count ||
               places->list.items[cursor->next].address >= cursor->end) {
                Dwarf_Addr start;

                cursor->offset = dwarf_ranges(cursor->entry, cursor->offset, &cursor->base, &start,
                                              &cursor->end);
                if (cursor->offset <= 0)
                        return NULL;
                /* Linkers put the code that they discarded at 0 or 1. */
                cursor->next = start > 1 ? places_first_from(places, start) : places->list.count;
        }
        return &places->list.items[cursor->next++];
}

static const char *source_path(struct place_finder *finder, Dwarf_Die *unit, const char *spelling)
{
        bool added;
        struct path *known = table_insert(&finder->paths, &spelling, &added);

        if (added)
                known->path = dwarf_source_path(finder->search->names,
                                                entry_string(unit, DW_AT_comp_dir), spelling);
        return known->path;
}

/* dwarf_decl_file won't do: it takes DWARF 5's file 0 for none, and fails in split units. */
static const char *file_of(struct place_finder *finder, Dwarf_Die *entry, unsigned name)
{
        Dwarf_Attribute attribute;
        Dwarf_Word index;
        Dwarf_Half version;
        uint8_t type;
        Dwarf_Die unit;
        Dwarf_Files *files;

        if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &index) != 0 ||
            dwarf_cu_info(attribute.cu, &version, &type, &unit, NULL, NULL, NULL, NULL) != 0 ||
            (index == 0 && version < 5))
                return NULL;
        if (type == DW_UT_split_compile)
                unit = finder->unit;
        if (dwarf_getsrcfiles(&unit, &files, NULL) != 0)
                return NULL;
        return source_path(finder, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

/* Every lambda is called operator(), and gcc says where it is only of its type. */
static void name_call_operator(struct place_finder *finder, Dwarf_Die *entry, struct scope *scope)
{
        struct names *names = finder->search->names;
        Dwarf_Die declaration = entry_declaration(*entry);
        bool added;
        struct call_operator *known = table_insert(&finder->operators, &declaration.addr, &added);

        if (added)
                known->name = entry_qualified_name(&declaration, names, &known->type);
        scope->name = known->name;
        if (scope->name && !scope->line) {
                scope->file = file_of(finder, &known->type, DW_AT_decl_file);
                scope->line = entry_number(&known->type, DW_AT_decl_line);
        }
        /* With clang's -gline-tables-only, there is no more than the call. */
        if (!scope->name && !scope->line && scope->call_file)
                scope->name = names_printf(names, "%s [called at %s:%u]", scope->symbol,
                                           text_base_name(scope->call_file), scope->call_line);
}

static uint32_t add_scope(struct place_finder *finder, Dwarf_Die *entry, uint32_t parent)
{
        const char *symbol = entry_linkage_name(entry) ?: entry_string(entry, DW_AT_name);
        struct scope *scope = vec_push(&finder->places->scopes);

        *scope = (struct scope){
                .parent = parent,
                .symbol = names_intern(finder->search->names, symbol),
                .file = file_of(finder, entry, DW_AT_decl_file),
                .line = entry_number(entry, DW_AT_decl_line),
                .program = parent == NO_INDEX ? finder->program : NULL,
                .producer = parent == NO_INDEX ? finder->producer : NULL,
                .call_file = file_of(finder, entry, DW_AT_call_file),
                .call_line = entry_number(entry, DW_AT_call_line),
        };
        if (symbol && fortran_is_ambiguous(symbol))
                scope->is_external = finder->producer && !strstr(finder->producer, "Intel") &&
                                     (strstr(finder->producer, "Fortran") ||
                                      strstr(finder->producer, "flang")) &&
                                     strstr(entry_string(entry, DW_AT_name) ?: "", "_mp_");
        if (symbol && text_starts_with(symbol, "operator()"))
                name_call_operator(finder, entry, scope);
        return (uint32_t)finder->places->scopes.count - 1;
}

/* gold drops the local symbols of the functions that it folds, and leaves their entries. */
static void note_twin(struct place_finder *finder, const struct source_place *place,
                      Dwarf_Die *entry)
{
        struct scope *scopes = finder->places->scopes.items;
        struct scope *first = &scopes[places_function_at(finder->places, place) - scopes];
        const char *symbol = entry_linkage_name(entry) ?: entry_string(entry, DW_AT_name);

        if (!first->twin && first->line && names_compare(symbol, first->symbol) != 0)
                first->twin = names_intern(finder->search->names, symbol);
}

/* Moves the entry's places from the parent scope into a new one, which it gives; else NO_INDEX.
 * So of functions that the linker folded into one, the first keeps the places. */
static uint32_t enter_scope(struct place_finder *finder, Dwarf_Die *entry, uint32_t parent)
{
        struct range_cursor cursor = {.entry = entry};
        uint32_t scope = NO_INDEX;

        for (struct source_place *place; (place = next_place(finder->places, &cursor));) {
                if (place->scope != parent && parent == NO_INDEX && finder->may_be_folded)
                        note_twin(finder, place, entry);
                if (place->scope != parent)
                        continue;
                if (scope == NO_INDEX)
                        scope = add_scope(finder, entry, parent);
                place->scope = scope;
        }
        return scope;
}

/* A function's code lies outside the one that it is nested in, as OpenMP bodies and lambdas do,
 * so the walk also enters functions that hold no place. */
static void walk_entries(struct place_finder *finder, Dwarf_Die *parent, uint32_t scope,
                         unsigned depth)
{
        Dwarf_Die entry;

        if (depth > NESTING_MAX || dwarf_child(parent, &entry) != 0)
                return;
        do {
                uint32_t inner = scope;

                switch (dwarf_tag(&entry)) {
                case DW_TAG_inlined_subroutine:
                        if (scope == NO_INDEX || finder->detail != PLACE_INLINED_CALLS ||
                            (inner = enter_scope(finder, &entry, scope)) == NO_INDEX)
                                continue;
                        break;
                case DW_TAG_subprogram:
                        if (dwarf_hasattr(&entry, DW_AT_declaration))
                                continue;
                        if (dwarf_hasattr(&entry, DW_AT_main_subprogram))
                                finder->program = names_intern(finder->search->names,
                                                               entry_string(&entry, DW_AT_name));
                        inner = enter_scope(finder, &entry, NO_INDEX);
                        break;
                case DW_TAG_lexical_block:
                case DW_TAG_try_block:
                case DW_TAG_catch_block:
                case DW_TAG_namespace:
                case DW_TAG_module:
                case DW_TAG_class_type:
                case DW_TAG_structure_type:
                case DW_TAG_union_type:
                        break;
                default:
                        continue;
                }
                walk_entries(finder, &entry, inner, depth + 1);
        } while (dwarf_siblingof(&entry, &entry) == 0);
}

static void note_failure(struct place_finder *finder)
{
        worker_check_memory();
        finder->search->errors->details[SYMBOLS_DWARF_UNREADABLE] = "";
        finder->has_gaps = true;
}

/* Tells whether the unit holds any place. */
static bool find_lines(struct place_finder *finder)
{
        struct range_cursor cursor = {.entry = &finder->unit};
        bool holds_any = false;

        for (struct source_place *place; (place = next_place(finder->places, &cursor));) {
                Dwarf_Lines *lines;
                size_t count;
                int number = 0;

                if (place->file) {
                        holds_any |= finder->may_be_folded;
                        continue;
                }
                if (!holds_any && dwarf_getsrclines(&finder->unit, &lines, &count) != 0)
                        note_failure(finder);
                holds_any = true;
                Dwarf_Line *line = dwarf_getsrc_die(&finder->unit, place->address);

                if (dwarf_lineno(line, &number) != 0)
                        continue;
                place->file = source_path(finder, &finder->unit, dwarf_linesrc(line, NULL, NULL));
                place->line = (uint32_t)number;
        }
        if (cursor.offset < 0)
                finder->has_gaps = true;
        else if (cursor.end == 0)
                *vec_push(&finder->unplaced_units) = finder->unit;
        return holds_any;
}

static bool find_split_unit(struct place_finder *finder, Dwarf_CU *unit, Dwarf_Die *entry)
{
        if (dwarf_cu_info(unit, NULL, NULL, NULL, entry, NULL, NULL, NULL) == 0 && entry->addr)
                return true;
        if (!finder->split_units)
                finder->split_units = split_units_create(finder->search, finder->debug);
        return split_units_find(finder->split_units, &finder->unit, entry);
}

static void read_unit(struct place_finder *finder, Dwarf_CU *unit, uint8_t type)
{
        Dwarf_Die entries = finder->unit;

        if (!find_lines(finder) || finder->detail == PLACE_LINES)
                return;
        if (type == DW_UT_skeleton && !find_split_unit(finder, unit, &entries)) {
                if (finder->detail == PLACE_INLINED_CALLS)
                        finder->search->errors->details[SYMBOLS_SPLIT_DWARF_MISSING] = "";
                return;
        }
        finder->producer =
                names_intern(finder->search->names, entry_string(&entries, DW_AT_producer));
        finder->program = NULL;
        finder->operators = table_empty(sizeof(void *), sizeof(struct call_operator));
        walk_entries(finder, &entries, NO_INDEX, 0);
        table_deinit(&finder->operators);
}

static bool read_units(struct place_finder *finder, Dwarf *dwarf)
{
        Dwarf_CU *unit = NULL;
        uint8_t type;
        int status;

        while ((status = dwarf_get_units(dwarf, unit, &unit, NULL, &type, &finder->unit, NULL)) ==
               0) {
                worker_made_progress();
                if (type == DW_UT_compile || type == DW_UT_skeleton)
                        read_unit(finder, unit, type);
                else if (!finder->unit.addr)
                        return false;
        }
        return status > 0;
}

/* Most units without addresses hold only data. Asking BFD about those too would triple the time. */
static bool has_unplaced_lines(struct place_finder *finder)
{
        vec_each(unit, &finder->unplaced_units) {
                Dwarf_Lines *lines;
                size_t count;

                if (dwarf_getsrclines(unit, &lines, &count) == 0 && count > 0)
                        return true;
        }
        return false;
}

bool places_find(struct places *places, const struct search *search, const struct binary *debug,
                 enum place_detail detail)
{
        struct place_finder finder = {places, search, debug, .detail = detail};
        struct binary *shared = NULL;
        struct dwarf_file file = {0};
        struct dwarf_file shared_file = {0};
        bool readable = dwarf_file_open(&file, debug);

        finder.may_be_folded = binary_may_be_folded(debug);
        finder.paths = table_empty(sizeof(const char *), sizeof(struct path));
        if (readable && binary_has_section(debug, ".gnu_debugaltlink")) {
                shared = locate_shared_dwarf(search, debug);
                if (shared && dwarf_file_open(&shared_file, shared)) {
                        dwarf_setalt(file.dwarf, shared_file.dwarf);
                } else {
                        worker_check_memory();
                        finder.detail = PLACE_LINES;
                }
        }
        if (!readable || !read_units(&finder, file.dwarf))
                note_failure(&finder);

        bool has_gaps =
                places_lack_any_line(places) && (finder.has_gaps || has_unplaced_lines(&finder));

        split_units_destroy(finder.split_units);
        vec_deinit(&finder.unplaced_units);
        table_deinit(&finder.paths);
        dwarf_file_close(&file);
        dwarf_file_close(&shared_file);
        binary_close(shared);
        return !has_gaps;
}

bool places_lack_any_line(const struct places *places)
{
        vec_each(place, &places->list)
                if (!place->file)
                        return true;
        return false;
}

const struct scope *places_function_at(const struct places *places,
                                       const struct source_place *place)
{
        const struct scope *scope = NULL;

        for (uint32_t index = place->scope; index != NO_INDEX; index = scope->parent)
                scope = &places->scopes.items[index];
        return scope;
}

void places_add(struct places *places, uint64_t address)
{
        *vec_push(&places->list) = (struct source_place){.address = address, .scope = NO_INDEX};
}

const struct source_place *places_at(const struct places *places, uint64_t address)
{
        return &places->list.items[places_first_from(places, address)];
}

void places_deinit(struct places *places)
{
        vec_deinit(&places->list);
        vec_deinit(&places->scopes);
}

/* One pass over the units. Only those that hold an address have their lines and entries read. */
#include "psprocess/symbols/places.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "psprocess/symbols/dwarf_file.h"
#include "psprocess/symbols/workers.h"
#include "psprof/by_start.h"

#define NESTING_MAX 1000

struct place_finder {
        struct places *places;
        const struct search *search;
        enum place_detail detail;
        struct table paths;
        Dwarf_Die unit; /* the one being read; of split DWARF, the skeleton */
        const char *producer;
        const char *program; /* the unit's, once its entry has been met */
};

struct path {
        const char *spelling; /* in a unit's file table */
        const char *path;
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

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
        Dwarf_Attribute attribute;

        return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static uint32_t number_of(Dwarf_Die *entry, unsigned name)
{
        Dwarf_Attribute attribute;
        Dwarf_Word number = 0;

        dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number);
        return (uint32_t)number;
}

static const char *source_path(struct place_finder *finder, Dwarf_Die *unit, const char *spelling)
{
        bool added;
        struct path *known = table_insert(&finder->paths, &spelling, &added);

        if (added)
                known->path = dwarf_source_path(finder->search->names,
                                                string_of(unit, DW_AT_comp_dir), spelling);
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

static uint32_t add_scope(struct place_finder *finder, Dwarf_Die *entry, uint32_t parent)
{
        const char *symbol = string_of(entry, DW_AT_linkage_name)        ?:
                             string_of(entry, DW_AT_MIPS_linkage_name) ?:
                                     string_of(entry, DW_AT_name);

        *vec_push(&finder->places->scopes) = (struct scope){
                .parent = parent,
                .symbol = names_intern(finder->search->names, symbol),
                .file = file_of(finder, entry, DW_AT_decl_file),
                .line = number_of(entry, DW_AT_decl_line),
                .program = parent == NO_INDEX ? finder->program : NULL,
                .producer = parent == NO_INDEX ? finder->producer : NULL,
                .call_file = file_of(finder, entry, DW_AT_call_file),
                .call_line = number_of(entry, DW_AT_call_line),
        };
        return (uint32_t)finder->places->scopes.count - 1;
}

/* Moves the entry's places from the parent scope into a new one, which it gives; else NO_INDEX.
 * So of functions that the linker folded into one, the first keeps the places. */
static uint32_t enter_scope(struct place_finder *finder, Dwarf_Die *entry, uint32_t parent)
{
        struct range_cursor cursor = {.entry = entry};
        uint32_t scope = NO_INDEX;

        for (struct source_place *place; (place = next_place(finder->places, &cursor));) {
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
                                                               string_of(&entry, DW_AT_name));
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

/* Tells whether the unit holds any place. */
static bool find_lines(struct place_finder *finder)
{
        struct range_cursor cursor = {.entry = &finder->unit};
        bool holds_any = false;

        for (struct source_place *place; (place = next_place(finder->places, &cursor));) {
                Dwarf_Lines *lines;
                size_t count;
                int number = 0;

                if (place->file)
                        continue;
                if (!holds_any && dwarf_getsrclines(&finder->unit, &lines, &count) != 0)
                        finder->search->errors->details[SYMBOLS_DWARF_UNREADABLE] = "";
                holds_any = true;
                Dwarf_Line *line = dwarf_getsrc_die(&finder->unit, place->address);

                if (dwarf_lineno(line, &number) != 0)
                        continue;
                place->file = source_path(finder, &finder->unit, dwarf_linesrc(line, NULL, NULL));
                place->line = (uint32_t)number;
        }
        return holds_any;
}

static void read_unit(struct place_finder *finder, Dwarf_CU *unit, uint8_t type)
{
        Dwarf_Die entries = finder->unit;

        if (!find_lines(finder) || finder->detail == PLACE_LINES)
                return;
        if (type == DW_UT_skeleton &&
            (dwarf_cu_info(unit, NULL, NULL, NULL, &entries, NULL, NULL, NULL) != 0 ||
             !entries.addr)) {
                if (finder->detail == PLACE_INLINED_CALLS)
                        finder->search->errors->details[SYMBOLS_SPLIT_DWARF_MISSING] = "";
                return;
        }
        finder->producer = names_intern(finder->search->names, string_of(&entries, DW_AT_producer));
        finder->program = NULL;
        walk_entries(finder, &entries, NO_INDEX, 0);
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

static bool read_dwarf(struct place_finder *finder, const struct binary *debug)
{
        struct binary *shared = NULL;
        struct dwarf_file file = {0};
        struct dwarf_file shared_file = {0};
        bool readable = dwarf_file_open(&file, debug);

        if (readable && binary_has_section(debug, ".gnu_debugaltlink")) {
                shared = locate_shared_dwarf(finder->search, debug);
                if (shared && dwarf_file_open(&shared_file, shared))
                        dwarf_setalt(file.dwarf, shared_file.dwarf);
                else
                        finder->detail = PLACE_LINES;
        }
        readable = readable && read_units(finder, file.dwarf);
        dwarf_file_close(&file);
        dwarf_file_close(&shared_file);
        binary_close(shared);
        return readable;
}

static void read_stabs(struct places *places, struct names *names, const struct binary *debug)
{
        vec_each(place, &places->list) {
                const char *file;
                uint32_t line;

                if (!place->file && binary_find_line(debug, place->address, &file, &line)) {
                        place->file = dwarf_source_path(names, NULL, file);
                        place->line = line;
                }
        }
}

void places_find(struct places *places, const struct search *search, const struct binary *debug,
                 enum place_detail detail)
{
        struct place_finder finder = {.places = places, .search = search, .detail = detail};

        finder.paths = table_empty(sizeof(const char *), sizeof(struct path));
        if (binary_has_dwarf(debug) && !read_dwarf(&finder, debug))
                search->errors->details[SYMBOLS_DWARF_UNREADABLE] = "";
        if (binary_has_section(debug, ".stab"))
                read_stabs(places, search->names, debug);
        table_deinit(&finder.paths);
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

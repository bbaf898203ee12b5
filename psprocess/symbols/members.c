/* Every lock of glibc's is a union or an int, so the way into a variable ends at the first of
 * those. The members with which libraries wrap a lock have reserved names, and are left out. */
#include "psprocess/symbols/members.h"

#include <ctype.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <inttypes.h>

#include "psprocess/symbols/workers.h"

/* Damaged debug information can nest without end. */
#define DEPTH_MAX 32

struct variable_type {
        uint64_t address;
        bool is_known;
        bool is_fortran;
        Dwarf_Die type;
};

void variable_types_init(struct variable_types *types)
{
        types->by_address = table_empty(sizeof(uint64_t), sizeof(struct variable_type));
}

void variable_types_deinit(struct variable_types *types)
{
        table_deinit(&types->by_address);
}

void variable_types_want(struct variable_types *types, uint64_t address)
{
        table_insert(&types->by_address, &address, NULL);
}

/* Without typedefs and qualifiers. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
        Dwarf_Attribute attribute;

        return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
               dwarf_peel_type(type, type) == 0;
}

static bool address_of(Dwarf_Die *variable, uint64_t *address)
{
        Dwarf_Attribute location, indexed;
        Dwarf_Op *operations;
        size_t count;

        if (!dwarf_attr(variable, DW_AT_location, &location) ||
            dwarf_getlocation(&location, &operations, &count) != 0 || count != 1)
                return false;
        *address = operations->number;
        return operations->atom == DW_OP_addr ||
               (operations->atom == DW_OP_addrx &&
                dwarf_getlocation_attr(&location, operations, &indexed) == 0 &&
                dwarf_formaddr(&indexed, address) == 0);
}

static void search_scope(struct variable_types *types, Dwarf_Die *scope, bool is_fortran, int depth)
{
        Dwarf_Die die;

        for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
                int tag = dwarf_tag(&die);
                struct variable_type *wanted;
                uint64_t address;

                if (tag == DW_TAG_variable && address_of(&die, &address) &&
                    (wanted = table_find(&types->by_address, &address)) && !wanted->is_known) {
                        wanted->is_known = type_of(&die, &wanted->type);
                        wanted->is_fortran = is_fortran;
                }
                if (depth < DEPTH_MAX && (tag == DW_TAG_namespace || tag == DW_TAG_module ||
                                          tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block))
                        search_scope(types, &die, is_fortran, depth + 1);
        }
}

void variable_types_find(struct variable_types *types, const struct dwarf_file *file)
{
        Dwarf_Die root;

        for (Dwarf_CU *unit = NULL;
             dwarf_get_units(file->dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;) {
                Dwarf_Sword lowest_index = 0;

                if (!root.addr)
                        continue;
                dwarf_default_lower_bound(dwarf_srclang(&root), &lowest_index);
                search_scope(types, &root, lowest_index == 1, 0);
                worker_made_progress();
        }
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
        Dwarf_Attribute attribute;

        return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static bool is_reserved(const char *name)
{
        return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

/* An empty base class or member shares its offset with the next, so the largest wins. */
static bool enter_member(Dwarf_Die *type, uint64_t *offset, text_buffer *name)
{
        Dwarf_Word found_start = 0, found_size = 0;
        const char *found_name = NULL;
        Dwarf_Die member;

        for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
                Dwarf_Word start, size;
                Dwarf_Die inner;

                if (!number_of(&member, DW_AT_data_member_location, &start) ||
                    !type_of(&member, &inner) || dwarf_aggregate_size(&inner, &size) != 0 ||
                    start > *offset || *offset - start >= size || size <= found_size)
                        continue;
                found_start = start;
                found_size = size;
                found_name = dwarf_diename(&member);
                *type = inner;
        }
        if (found_name && !is_reserved(found_name))
                text_printf(name, ".%s", found_name);
        *offset -= found_start;
        return found_size > 0;
}

static bool length_of(Dwarf_Die *dimension, Dwarf_Word *length)
{
        if (number_of(dimension, DW_AT_count, length))
                return *length > 0;
        return number_of(dimension, DW_AT_upper_bound, length) && ++*length > 0;
}

/* An array of bytes is room for something else, and has no elements to speak of. */
static bool enter_element(Dwarf_Die *type, uint64_t *offset, text_buffer *name)
{
        Dwarf_Word size, length;
        Dwarf_Die element, dimension;

        if (!type_of(type, &element) || dwarf_aggregate_size(&element, &size) != 0 || size <= 1 ||
            dwarf_aggregate_size(type, &size) != 0)
                return false;
        for (int end = dwarf_child(type, &dimension); !end;
             end = dwarf_siblingof(&dimension, &dimension)) {
                if (!length_of(&dimension, &length) || (size /= length) == 0)
                        return false;
                text_printf(name, "[%" PRIu64 "]", *offset / size);
                *offset %= size;
        }
        *type = element;
        return true;
}

/* Fortran's arrays have bounds and an order of their own. Its locks are in arrays of one rank. */
static bool enter_fortran_element(Dwarf_Die *type, uint64_t *offset, text_buffer *name)
{
        Dwarf_Die element, dimension, second;
        Dwarf_Attribute bound;
        Dwarf_Sword lowest = 1;
        Dwarf_Word size;

        if (!type_of(type, &element) || dwarf_aggregate_size(&element, &size) != 0 || size == 0 ||
            dwarf_child(type, &dimension) != 0 || dwarf_siblingof(&dimension, &second) == 0 ||
            (dwarf_attr(&dimension, DW_AT_lower_bound, &bound) &&
             dwarf_formsdata(&bound, &lowest) != 0))
                return false;
        text_printf(name, "(%" PRId64 ")", (int64_t)((uint64_t)lowest + *offset / size));
        *offset %= size;
        *type = element;
        return true;
}

uint64_t variable_types_append_member(const struct variable_types *types, uint64_t address,
                                      uint64_t offset, text_buffer *name)
{
        const struct variable_type *variable = table_find(&types->by_address, &address);
        bool goes_on = variable && variable->is_known;
        Dwarf_Die type = goes_on ? variable->type : (Dwarf_Die){0};

        for (int depth = 0; goes_on && depth < DEPTH_MAX; depth++) {
                int tag = dwarf_tag(&type);

                if (tag == DW_TAG_array_type)
                        goes_on = (variable->is_fortran ? enter_fortran_element
                                                        : enter_element)(&type, &offset, name);
                else
                        goes_on = (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
                                  enter_member(&type, &offset, name);
        }
        return offset;
}

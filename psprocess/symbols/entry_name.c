/* gcc gives no linkage name to what is local to a unit, as the lambdas of most functions are. */
#include "psprocess/symbols/entry_name.h"

#include <dwarf.h>

#include "psprocess/symbols/demangle.h"
#include "psprof/text.h"

#define LINKS_MAX 16
#define ANCESTORS_MAX 100

typedef VEC(Dwarf_Die) entry_vec;

const char *entry_string(Dwarf_Die *entry, unsigned name)
{
        Dwarf_Attribute attribute;

        return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

uint32_t entry_number(Dwarf_Die *entry, unsigned name)
{
        Dwarf_Attribute attribute;
        Dwarf_Word number = 0;

        dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number);
        return (uint32_t)number;
}

const char *entry_linkage_name(Dwarf_Die *entry)
{
        return entry_string(entry, DW_AT_linkage_name)
                       ?: entry_string(entry, DW_AT_MIPS_linkage_name);
}

Dwarf_Die entry_declaration(Dwarf_Die entry)
{
        Dwarf_Attribute link;
        Dwarf_Die target;

        for (int i = 0; i < LINKS_MAX &&
                        (dwarf_attr(&entry, DW_AT_abstract_origin, &link) ||
                         dwarf_attr(&entry, DW_AT_specification, &link)) &&
                        dwarf_formref_die(&link, &target);
             i++)
                entry = target;
        return entry;
}

/* From the unit down to the entry itself. An entry lies within the last child that begins at or
 * before it, which spares the walk of the whole unit that dwarf_getscopes_die makes. */
static bool list_ancestors(Dwarf_Die entry, entry_vec *path)
{
        Dwarf_Die at;
        Dwarf_Die next;

        if (!dwarf_diecu(&entry, &at, NULL, NULL))
                return false;
        while ((*vec_push(path) = at).addr != entry.addr) {
                if (path->count > ANCESTORS_MAX || dwarf_child(&at, &at) != 0)
                        return false;
                while (dwarf_siblingof(&at, &next) == 0 && next.addr <= entry.addr)
                        at = next;
        }
        return true;
}

static bool is_class(Dwarf_Die *entry)
{
        return dwarf_tag(entry) == DW_TAG_structure_type || dwarf_tag(entry) == DW_TAG_class_type;
}

static bool is_lambda(Dwarf_Die *entry)
{
        const char *name = dwarf_diename(entry);
        Dwarf_Die member;

        if (!is_class(entry) || (name && !text_starts_with(name, "<lambda")) ||
            dwarf_child(entry, &member) != 0)
                return false;
        do {
                if (dwarf_hasattr(&member, DW_AT_artificial) &&
                    text_starts_with(dwarf_diename(&member) ?: "", "operator()"))
                        return true;
        } while (dwarf_siblingof(&member, &member) == 0);
        return false;
}

static int compare_positions(Dwarf_Die *a, Dwarf_Die *b)
{
        return COMPARE(entry_number(a, DW_AT_decl_line), entry_number(b, DW_AT_decl_line)) ?:
               COMPARE(entry_number(a, DW_AT_decl_column), entry_number(b, DW_AT_decl_column)) ?:
               COMPARE(a->addr, b->addr);
}

static unsigned count_earlier_lambdas(Dwarf_Die *scope, Dwarf_Die *lambda, unsigned depth)
{
        unsigned count = 0;
        Dwarf_Die child;

        if (depth > ANCESTORS_MAX || dwarf_child(scope, &child) != 0)
                return 0;
        do {
                if (dwarf_tag(&child) == DW_TAG_lexical_block)
                        count += count_earlier_lambdas(&child, lambda, depth + 1);
                else
                        count += is_lambda(&child) && compare_positions(&child, lambda) < 0;
        } while (dwarf_siblingof(&child, &child) == 0);
        return count;
}

/* Starts afresh at a function with a linkage name, which holds all that lies outside it. */
static void append_scope(text_buffer *text, struct names *names, Dwarf_Die *entry,
                         Dwarf_Die *parent)
{
        const char *symbol =
                dwarf_tag(entry) == DW_TAG_subprogram ? entry_linkage_name(entry) : NULL;
        const char *name = entry_string(entry, DW_AT_name);

        if (symbol)
                text->count = 0;
        if (text->count)
                text_printf(text, "::");
        if (symbol)
                text_printf(text, "%s", demangle_symbol(names, symbol));
        else if (is_lambda(entry))
                text_printf(text, "{lambda#%u}", count_earlier_lambdas(parent, entry, 0) + 1);
        else
                text_printf(text, "%s",
                            name
                                    ?: is_class(entry) ? "{unnamed type}"
                                                       : "(anonymous namespace)");
}

const char *entry_qualified_name(Dwarf_Die *declaration, struct names *names, Dwarf_Die *type)
{
        AUTO_VEC entry_vec path = {0};
        AUTO_VEC text_buffer text = {0};

        if (!list_ancestors(*declaration, &path) || path.count < 3 ||
            !is_class(&path.items[path.count - 2]))
                return NULL;
        *type = path.items[path.count - 2];
        for (size_t i = 1, parent = 0; i < path.count; i++) {
                if (dwarf_tag(&path.items[i]) == DW_TAG_lexical_block)
                        continue;
                append_scope(&text, names, &path.items[i], &path.items[parent]);
                parent = i;
        }
        return names_intern(names, text_string(&text));
}

/* Names from kallsyms, without holding its hundred thousand symbols. */
#include "psrun/proc/kallsyms.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/by_start.h"
#include "psprof/text.h"

#define CORE "[kernel]"
/* kallsyms gives no sizes. Beyond a module's last symbol may lie code that it does not list. */
#define LAST_SYMBOL_BYTES 4096
#define SYMBOL_NAME_MAX 256

struct kernel_symbol {
        uint64_t address;
        const char *module;
        char type;
        char name[SYMBOL_NAME_MAX];
};

/* The symbols between two neighbouring addresses. They come in no order, modules' at least. */
struct gap {
        struct kernel_symbol highest;
        uint64_t lowest;
        const char *lowest_module;
};

struct module_start {
        const char *module;
        uint64_t address;
};

static bool parse_symbol(char *line, struct names *names, const char *core,
                         struct kernel_symbol *symbol)
{
        symbol->address = strtoull(line, &line, 16);
        if (line[0] != ' ' || !line[1] || line[2] != ' ')
                return false;
        symbol->type = line[1];
        line += 3;

        char *name = strsep(&line, "\t\n");
        size_t length = strnlen(name, sizeof(symbol->name) - 1);

        memcpy(symbol->name, name, length);
        symbol->name[length] = '\0';
        symbol->module = line && *line == '[' ? names_intern(names, text_trim(line)) : core;
        return true;
}

static bool is_function(const struct kernel_symbol *symbol)
{
        return symbol->type && strchr("tTwW", symbol->type) &&
               strcmp(symbol->name, "_etext") != 0 && strcmp(symbol->name, "_einittext") != 0;
}

/* Among aliases, a function before a section's mark, then the name that is least internal. */
static int alias_rank(const struct kernel_symbol *symbol)
{
        if (!is_function(symbol) || text_ends_with(symbol->name, "text_start") ||
            text_ends_with(symbol->name, "text_end"))
                return SYMBOL_NAME_MAX;
        return (int)strspn(symbol->name, "_");
}

static void add_to_gap(struct gap *gap, const struct kernel_symbol *symbol)
{
        if (gap->lowest == 0 || symbol->address < gap->lowest) {
                gap->lowest = symbol->address;
                gap->lowest_module = symbol->module;
        }
        if (symbol->address > gap->highest.address ||
            (symbol->address == gap->highest.address &&
             alias_rank(symbol) < alias_rank(&gap->highest)))
                gap->highest = *symbol;
}

/* Gap N holds the symbols above address N - 1, up to and including address N. */
static void read_symbols(FILE *kallsyms, const kernel_address_vec *addresses, struct names *names,
                         struct gap *gaps, struct table *starts)
{
        const char *core = names_intern(names, CORE);
        AUTO_FREE char *line = NULL;
        size_t room = 0;
        struct kernel_symbol symbol;

        while (getline(&line, &room, kallsyms) > 0) {
                if (!parse_symbol(line, names, core, &symbol))
                        continue;
                /* A user who may not know the addresses gets zeroes. */
                if (symbol.address == 0 && is_function(&symbol))
                        return;
                add_to_gap(
                        &gaps[symbol.address ? count_up_to(BY_START(addresses), symbol.address - 1)
                                             : 0],
                        &symbol);
                if (!is_function(&symbol))
                        continue;

                struct module_start *start = table_insert(starts, &symbol.module, NULL);

                if (start->address == 0 || symbol.address < start->address)
                        start->address = symbol.address;
        }
}

static void name_address(struct kernel_address *address, const struct kernel_symbol *below,
                         const struct gap *above, const struct table *starts, struct names *names)
{
        uint64_t size = above->lowest - below->address;

        if (above->lowest_module != below->module && size > LAST_SYMBOL_BYTES)
                size = LAST_SYMBOL_BYTES;

        bool named = is_function(below) && address->run_address - below->address < size;
        const char *module = named ? below->module : names_intern(names, CORE);
        const struct module_start *start = table_find(starts, &module);

        if (!start)
                return;
        address->module = module;
        address->address = address->run_address - start->address;
        if (named)
                address->name = (struct code_name){below->address - start->address, size,
                                                   names_intern(names, below->name)};
}

void kernel_name_addresses(FILE *kallsyms, kernel_address_vec *addresses, struct names *names)
{
        AUTO_FREE struct gap *gaps = alloc_zeroed(addresses->count + 1, sizeof(*gaps));
        GUARD(table_deinit)
        struct table starts = table_empty(sizeof(const char *), sizeof(struct module_start));
        size_t below = 0;
        size_t above = 0;

        read_symbols(kallsyms, addresses, names, gaps, &starts);
        for (size_t i = 0; i < addresses->count; i++) {
                if (gaps[i].lowest != 0)
                        below = i;
                while (above <= i || (above < addresses->count && gaps[above].lowest == 0))
                        above++;
                name_address(&addresses->items[i], &gaps[below].highest, &gaps[above], &starts,
                             names);
        }
}

void kernel_name_running(kernel_address_vec *addresses, struct names *names)
{
        FILE *kallsyms = fopen("/proc/kallsyms", "re");

        if (!kallsyms)
                return;
        kernel_name_addresses(kallsyms, addresses, names);
        fclose(kallsyms);
}

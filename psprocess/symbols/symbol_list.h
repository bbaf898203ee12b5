/* The symbols of a binary, as BFD reads them. */
#ifndef PSPROCESS_SYMBOLS_SYMBOL_LIST_H
#define PSPROCESS_SYMBOLS_SYMBOL_LIST_H

#include "psprocess/symbols/binary.h"
#include "psprof/names.h"

struct symbol {
        uint64_t start;
        uint64_t size;        /* 0 if not stated */
        uint64_t section_end; /* the address past its section */
        const char *name;     /* valid while the binary is open; may end in @VERSION */
        bool is_local;
        bool is_weak;
        bool is_code;
        bool is_indirect; /* an IFUNC, whose address is that of its resolver */
};

typedef VEC(struct symbol) symbol_vec;

/* Append the full symbol table, or the dynamic one. The first tells whether it had the local
 * functions, without which a gap between symbols may hold any code. */
bool symbol_list_read(const struct binary *binary, symbol_vec *symbols);
void symbol_list_read_dynamic(const struct binary *binary, symbol_vec *symbols);

/* A PLT stub or a GOT slot. It leads to a name, or else to an address in the binary itself, which
 * for a stub is that of an IFUNC's resolver. */
struct stub {
        uint64_t start;
        uint64_t size;
        const char *target;
        uint64_t local_target;
};

typedef VEC(struct stub) stub_vec;

bool symbol_list_is_stub(const struct binary *binary, uint64_t address);
bool symbol_list_is_slot(const struct binary *binary, uint64_t address);
/* These are slow on large libraries, so worth putting off until an address is in one. */
void symbol_list_read_slots(const struct binary *binary, stub_vec *slots);
void symbol_list_read_stubs(const struct binary *binary, struct names *names, stub_vec *stubs);

#endif

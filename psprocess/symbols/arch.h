/* What depends on the CPU that a binary was built for. */
#ifndef PSPROCESS_SYMBOLS_ARCH_H
#define PSPROCESS_SYMBOLS_ARCH_H

#include "psprocess/code/listing.h"
#include "psprocess/symbols/binary.h"

#define CALL_BYTES 6

struct arch {
        /* Sets the flow, accesses_memory and is_padding from libopcodes' text, less any address
         * that it gave for naming. That is in target, which is cleared unless control goes there.
         */
        void (*classify)(const char *text, struct instruction *instruction);
        /* Gives the size of the PLT entry that begins at code, and sets *slot to the address that
         * it jumps through, if any. Only for 64-bit little-endian CPUs; may be NULL. */
        uint64_t (*read_stub)(const unsigned char *code, uint64_t room, uint64_t address,
                              uint64_t *slot);
        /* Given the CALL_BYTES before a return address: where that call goes, or the address that
         * it goes through; 0 if it has neither. The same limits hold. */
        uint64_t (*read_call)(const unsigned char *code, uint64_t return_address);
        enum instruction_set instruction_set;
        /* Whether these bytes, which need not begin an instruction, call the target or take its
         * address. The same limits hold. */
        bool (*refers_to)(const unsigned char *code, uint64_t room, uint64_t address,
                          uint64_t target);
};

extern const struct arch arch_x86_64;
extern const struct arch arch_i386;
extern const struct arch arch_aarch64;

/* NULL for any other CPU. */
const struct arch *arch_of(const struct binary *binary);

#endif

/* Decoding machine code with libopcodes. */
#ifndef PSPROCESS_SYMBOLS_DISASSEMBLER_H
#define PSPROCESS_SYMBOLS_DISASSEMBLER_H

#include "psprocess/symbols/module_files.h"

/* Fills in the listing's instructions but for their lines, or else its problem. The strings are in
 * files->names. */
void disassemble(struct module_files *files, const struct function *function,
                 struct listing *listing);

#endif

/* Any bytes as a symbol. */
#include "psprocess/symbols/fortran_name.h"

#include "psprof/alloc.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        AUTO_FREE char *symbol = alloc_printf("%.*s", (int)size, size ? (const char *)data : "");
        AUTO_FREE char *name = fortran_demangle(symbol);

        if (fortran_is_ambiguous(symbol) && !name)
                __builtin_trap();
        return 0;
}

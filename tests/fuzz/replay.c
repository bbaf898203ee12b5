/* Feeds files to a fuzz target, in builds without libFuzzer. */
#include "psprof/file.h"
#include "tests/fuzz/target.h"

int main(int argc, char **argv)
{
        for (int i = 1; i < argc; i++) {
                AUTO_VEC text_buffer input = {0};
                struct error err;

                if (!file_read(argv[i], SIZE_MAX, &input, &err)) {
                        say("%s", err.message);
                        return 1;
                }
                LLVMFuzzerTestOneInput((const uint8_t *)text_string(&input), input.count);
        }
        return 0;
}

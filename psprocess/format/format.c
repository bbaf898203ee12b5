/* The table of formats. */
#include "psprocess/format/format.h"

#include "psprof/cli.h"

static const struct format *const formats[] = {
        &text_format,  &json_format,      &csv_format, &html_format,        &folded_format,
        &pprof_format, &callgrind_format, &xml_format, &perf_script_format,
};

const struct format *format_find(const char *name, struct error *err)
{
        const char *names[ARRAY_COUNT(formats) + 1] = {0};

        for (size_t i = 0; i < ARRAY_COUNT(formats); i++)
                names[i] = formats[i]->name;
        int chosen = cli_choose(name, names, err);
        return chosen < 0 ? NULL : formats[chosen];
}

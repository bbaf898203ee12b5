/* JSON: the modules and functions, to which the other parts refer by number. */
#include "psprocess/format/json/parts.h"
#include "psprocess/symbols/function_name.h"

static void write_module(struct json_writer *json, const struct module *module)
{
        json_open_object(json, NULL);
        json_string(json, "path", module->path);
        json_string(json, "build_id", module->build_id);
        json_close_object(json);
}

static void write_modules(const struct json_report *out)
{
        const struct numbering *numbers = &out->report->numbers.modules;
        const struct renumbering *used = out->bounds ? &out->bounds->modules : NULL;
        const struct module *modules = out->report->profile->modules.items;

        json_open_array(out->json, "modules");
        if (used && used->new_of) {
                write_module(out->json, &(struct module){OTHER_LABEL});
                vec_each(number, &used->old_of)
                        write_module(out->json, &modules[numbers->index_of[*number]]);
        } else {
                for (uint32_t i = 0; i < bounds_take_rows(out->bounds, numbers->count); i++)
                        write_module(out->json, &modules[numbers->index_of[i]]);
        }
        json_close_array(out->json);
}

static void write_name(struct json_writer *json, const char *key, const char *form,
                       const char *name)
{
        if (names_compare(form, name) != 0)
                json_string(json, key, form);
}

static void write_function(const struct json_report *out, struct names *names, const char *label,
                           const struct function *function)
{
        json_open_object(out->json, NULL);
        json_string(out->json, "label", label);
        json_string(out->json, "name", function->name);
        write_name(out->json, "source_name", function_source_name(names, function->name),
                   function->name);
        write_name(out->json, "short_name", function_short_name(names, function->name),
                   function->name);
        json_string(out->json, "symbol", function->symbol);
        json_report_module(out, function->module);
        json_string(out->json, "file", function->file);
        json_unsigned(out->json, "line", function->line);
        if (function->is_library)
                json_bool(out->json, "library", true);
        if (function->starts_threads)
                json_bool(out->json, "starts_threads", true);
        json_close_object(out->json);
}

static void write_numbered(const struct json_report *out, struct names *names, uint32_t number)
{
        uint32_t index = out->report->numbers.functions.index_of[number];

        write_function(out, names, out->report->function_labels[index],
                       &out->report->profile->functions.items[index]);
}

static void write_functions(const struct json_report *out)
{
        const struct renumbering *used = out->bounds ? &out->bounds->functions : NULL;
        size_t count = out->report->numbers.functions.count;
        GUARD(names_deinit) struct names names = {0};

        json_open_array(out->json, "functions");
        if (used && used->new_of) {
                write_function(out, &names, OTHER_LABEL,
                               &(struct function){OTHER_LABEL, .module = NO_INDEX});
                vec_each(number, &used->old_of)
                        write_numbered(out, &names, *number);
        } else {
                for (uint32_t i = 0; i < bounds_take_rows(out->bounds, count); i++)
                        write_numbered(out, &names, i);
        }
        json_close_array(out->json);
}

void json_report_names(const struct json_report *out)
{
        /* The functions may bring in more modules. */
        bool modules_last = out->bounds && out->bounds->modules.new_of;

        if (!modules_last)
                write_modules(out);
        write_functions(out);
        if (modules_last)
                write_modules(out);
}

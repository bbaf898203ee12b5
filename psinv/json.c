/* The inventory as JSON. */
#include "psprof/json.h"

#include "psinv/inventory.h"

/* Raised when a key is removed or changes its meaning. */
#define JSON_VERSION 1

static void write_events(const struct inventory *inventory, struct json_writer *json)
{
        json_open_array(json, "events");
        vec_each(available, &inventory->events) {
                json_open_object(json, NULL);
                json_string(json, "name", available->event.name);
                json_string(json, "description", available->event.description);
                json_bool(json, "derived", available->event.part_count > 1);
                json_array(json, "sampled_by")
                        for (int i = 0; i < CLASS_COUNT; i++)
                                if (available->sampled_by[i])
                                        json_string(json, NULL, sampling_class_names[i]);
                json_close_object(json);
        }
        json_close_array(json);
}

static void write_checks(const struct inventory *inventory, struct json_writer *json)
{
        json_open_object(json, "classes");
        for (int i = 0; i < CLASS_COUNT; i++) {
                const struct class_check *check = &inventory->checks[i];

                json_open_object(json, sampling_class_names[i]);
                json_bool(json, "works", check->works);
                json_string(json, "event", check->works ? check->default_event.name : NULL);
                json_string(json, "reason", check->works ? NULL : check->reason.message);
                json_close_object(json);
        }
        json_close_object(json);
}

bool inventory_write_json(const struct inventory *inventory, FILE *stream, struct error *err)
{
        struct json_writer json = {.stream = stream, .indented_depth = 3};

        (void)err;
        json_open_object(&json, NULL);
        json_unsigned(&json, "version", JSON_VERSION);
        if (inventory->has_machine)
                machine_write_json(&inventory->machine, &json, "machine");
        if (inventory->has_software) {
                json_open_object(&json, "software");
                vec_each(component, &inventory->software)
                        json_string(&json, component->name,
                                    component->version[0] ? component->version : NULL);
                json_close_object(&json);
        }
        if (inventory->has_events)
                write_events(inventory, &json);
        if (inventory->has_checks)
                write_checks(inventory, &json);
        json_close_object(&json);
        return true;
}

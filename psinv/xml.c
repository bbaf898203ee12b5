/* The inventory as XML, as schemas/machine.xsd describes it. */
#include "psinv/inventory.h"
#include "psprof/text.h"
#include "psprof/version.h"
#include "psprof/xml_write.h"

static const char *boolean(bool value)
{
        return value ? "true" : "false";
}

static void write_software(const struct inventory *inventory, struct xml_writer *writer)
{
        xml_open(writer, "ps:software");
        vec_each(component, &inventory->software) {
                if (!component->version[0])
                        continue;
                xml_open(writer, "ps:component");
                xml_attribute(writer, "name", component->name);
                xml_attribute(writer, "version", component->version);
                xml_close(writer);
        }
        xml_close(writer);
}

static void write_events(const struct inventory *inventory, struct xml_writer *writer)
{
        xml_open(writer, "ps:events");
        vec_each(available, &inventory->events) {
                AUTO_VEC text_buffer classes = {0};

                for (int i = 0; i < CLASS_COUNT; i++)
                        if (available->sampled_by[i])
                                text_printf(&classes, "%s%s", classes.count ? " " : "",
                                            sampling_class_names[i]);
                xml_open(writer, "ps:available");
                xml_attribute(writer, "name", available->event.name);
                xml_attribute(writer, "description", available->event.description);
                xml_attribute(writer, "derived", boolean(available->event.part_count > 1));
                xml_attribute(writer, "sampledby", text_string(&classes));
                xml_close(writer);
        }
        xml_close(writer);
}

static void write_checks(const struct inventory *inventory, struct xml_writer *writer)
{
        xml_open(writer, "ps:classes");
        for (int i = 0; i < CLASS_COUNT; i++) {
                const struct class_check *check = &inventory->checks[i];

                xml_open(writer, "ps:check");
                xml_attribute(writer, "class", sampling_class_names[i]);
                xml_attribute(writer, "works", boolean(check->works));
                xml_attribute(writer, "event", check->works ? check->default_event.name : NULL);
                xml_attribute(writer, "reason", check->works ? NULL : check->reason.message);
                xml_close(writer);
        }
        xml_close(writer);
}

bool inventory_write_xml(const struct inventory *inventory, FILE *stream, struct error *err)
{
        struct xml_writer *writer = xml_writer_create(stream, "psinv");

        xml_attribute(writer, "generator", "psinv " PSPROF_VERSION);
        xml_attributef(writer, "ps:format", "%d", PSPROF_FORMAT_FIRST);
        if (inventory->has_machine)
                machine_write(&inventory->machine, writer);
        if (inventory->has_software)
                write_software(inventory, writer);
        if (inventory->has_events)
                write_events(inventory, writer);
        if (inventory->has_checks)
                write_checks(inventory, writer);
        return xml_writer_finish(writer, err);
}

/* The schemas that are compiled in, each parsed when it is first needed. */
#include "lib/xml/schema.h"

#include <libxml/parserInternals.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "psprof/alloc.h"
#include "psprof/embed.h"
#include "psprof/table.h"
#include "psprof/text.h"
#include "psprof/version.h"

EMBED(document_xsd, "schemas/document.xsd");
EMBED(psprof_xsd, "schemas/psprof.xsd");
EMBED(machine_xsd, "schemas/machine.xsd");
EMBED(psprof_machine_xsd, "schemas/psprof-machine.xsd");
EMBED(configuration_xsd, "schemas/configuration.xsd");
EMBED(metrics_xsd, "schemas/metrics.xsd");

/* A row for each enum xml_schema, then the files that those include. */
static const struct {
        const char *name;
        const char *text;
        const char *subject;
} files[] = {
        [XML_SCHEMA_DOCUMENT] = {"document.xsd", document_xsd, "a psprof or PerfSuite report"},
        [XML_SCHEMA_CONFIGURATION] = {"configuration.xsd", configuration_xsd,
                                      "a configuration (ps_hwpc_profile or ps_hwpc_eventlist)"},
        [XML_SCHEMA_METRICS] = {"metrics.xsd", metrics_xsd, "a metrics file (psmetrics)"},
        {"psprof.xsd", psprof_xsd},
        {"machine.xsd", machine_xsd},
        {"psprof-machine.xsd", psprof_machine_xsd},
};

static xmlParserInput *open_embedded(const char *url, const char *id, xmlParserCtxt *parser)
{
        (void)id;
        for (size_t i = 0; url && i < ARRAY_COUNT(files); i++)
                if (strcmp(url, files[i].name) == 0)
                        return xmlNewStringInputStream(parser, BAD_CAST files[i].text);
        return NULL;
}

static void *allocate(size_t size)
{
        return alloc_resize(NULL, size, 1);
}

static void *reallocate(void *memory, size_t size)
{
        return alloc_resize(memory, size, 1);
}

/* libxml2 would report its own lack of memory as a fault in the document. */
__attribute__((constructor)) static void share_allocator(void)
{
        xmlMemSetup(free, allocate, reallocate, alloc_string);
}

static xmlSchema *parse_schema(const char *name)
{
        xmlExternalEntityLoader previous = xmlGetExternalEntityLoader();

        xmlSetExternalEntityLoader(open_embedded);
        xmlSchemaParserCtxt *parser = xmlSchemaNewParserCtxt(name);
        xmlSchema *schema = xmlSchemaParse(parser);
        xmlSchemaFreeParserCtxt(parser);
        xmlSetExternalEntityLoader(previous);
        return schema;
}

/* The hashes of the names that are declared in our namespace: elements, then attributes. */
static struct table declared[2];

/* libxml2 has no way to list a schema's declarations. Ours each begin alike, on a line of their
 * own. An attribute is in the namespace if it is global, or says that it is qualified. */
static void list_declarations(const char *schema)
{
        static const char *const openings[] = {"<xs:element name=\"", "<xs:attribute name=\""};

        for (size_t kind = 0; kind < ARRAY_COUNT(openings); kind++) {
                for (const char *at = schema; (at = strstr(at, openings[kind]));) {
                        const char *name = at + strlen(openings[kind]);
                        bool is_global = at[-3] == '\n';

                        at = strchr(name, '"');
                        if (!kind || is_global || text_starts_with(at, "\" form=\"qualified"))
                                table_insert(&declared[kind],
                                             &(uint64_t){hash_bytes(name, (size_t)(at - name))},
                                             NULL);
                }
        }
}

bool xml_schema_lacks(const xmlChar *name, const xmlChar *uri, bool is_attribute)
{
        return uri && (!xmlStrEqual(uri, BAD_CAST PSPROF_NAMESPACE) ||
                       !table_find(&declared[is_attribute],
                                   &(uint64_t){hash_bytes(name, strlen((const char *)name))}));
}

bool xml_schema_load(enum xml_schema which, xmlSchema **schema, struct error *err)
{
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        static xmlSchema *parsed[XML_SCHEMA_NONE + 1];

        pthread_mutex_lock(&lock);
        xmlInitParser();
        if (!declared[0].count) {
                for (size_t kind = 0; kind < ARRAY_COUNT(declared); kind++)
                        declared[kind] = table_of_keys(uint64_t);
                list_declarations(psprof_xsd);
                list_declarations(psprof_machine_xsd);
        }
        if (which != XML_SCHEMA_NONE && !parsed[which])
                parsed[which] = parse_schema(files[which].name);
        *schema = parsed[which];
        pthread_mutex_unlock(&lock);
        if (which != XML_SCHEMA_NONE && !*schema)
                return error_set(err, "libxml2 cannot load the schema %s", files[which].name);
        return true;
}

const char *xml_schema_subject(enum xml_schema which)
{
        return files[which].subject;
}

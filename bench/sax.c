/* The least that reading documents with libxml2 can cost: its SAX2 parser over each file, with
 * callbacks that do nothing. Prints the number of elements. */
#include <libxml/parser.h>
#include <stdio.h>

static unsigned long elements;

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count,
                    int defaulted_count, const xmlChar **attributes)
{
        (void)context, (void)name, (void)prefix, (void)uri, (void)namespace_count;
        (void)namespaces, (void)attribute_count, (void)defaulted_count, (void)attributes;
        elements++;
}

static void on_close(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
        (void)context, (void)name, (void)prefix, (void)uri;
}

static void on_text(void *context, const xmlChar *bytes, int size)
{
        (void)context, (void)bytes, (void)size;
}

int main(int count, char **files)
{
        xmlSAXHandler events = {.initialized = XML_SAX2_MAGIC,
                                .startElementNs = on_open,
                                .endElementNs = on_close,
                                .characters = on_text,
                                .ignorableWhitespace = on_text};

        for (int i = 1; i < count; i++) {
                xmlParserCtxt *parser = xmlNewParserCtxt();

                if (!parser)
                        return 1;
                *parser->sax = events;
                xmlFreeDoc(xmlCtxtReadFile(parser, files[i], NULL, XML_PARSE_NONET));
                if (!parser->wellFormed) {
                        fprintf(stderr, "sax: %s is not well-formed XML\n", files[i]);
                        return 1;
                }
                xmlFreeParserCtxt(parser);
        }
        printf("%lu\n", elements);
        return 0;
}

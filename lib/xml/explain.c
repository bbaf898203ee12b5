/* libxml2's errors in plain words. What these tables lack is passed on as libxml2 put it. */
#include "lib/xml/explain.h"

#include <string.h>

#include "psprof/text.h"
#include "psprof/version.h"

#define MESSAGE_BYTES_MAX 600

static const struct {
        int code;
        const char *cause;
} causes[] = {
        {XML_ERR_DOCUMENT_EMPTY, "this is not XML"},
        {XML_ERR_DOCUMENT_END, "more follows the end of the XML; keep one document in a file"},
        {XML_ERR_RESERVED_XML_NAME, "<?xml ...?> may only come first; keep one document in a file"},
        {XML_ERR_ENTITY_LOOP, "entities expand past the limit"},
        {XML_ERR_ATTRIBUTE_NOT_STARTED, "an attribute's value needs straight quotes around it"},
        {XML_ERR_LT_IN_ATTRIBUTE, "a value holds '<'; close its quotes, or write &lt;"},
        {XML_ERR_ENTITYREF_SEMICOL_MISSING, "a bare '&' must be written &amp;"},
};

#define NOT_OF_TYPE(type) "is not a valid value of the atomic type '" type "'"

static const struct {
        const char *jargon;
        const char *plain;
} phrases[] = {
        {"{" PSPROF_NAMESPACE "}", "ps:"},
        {NOT_OF_TYPE("xs:unsignedLong"), "is not a whole number from 0 to 2^64 - 1"},
        {NOT_OF_TYPE("xs:unsignedInt"), "is not a whole number from 0 to 2^32 - 1"},
        {NOT_OF_TYPE("xs:unsignedByte"), "is not a whole number from 0 to 255"},
        {NOT_OF_TYPE("xs:positiveInteger"), "is not a whole number, 1 or more"},
        {NOT_OF_TYPE("xs:long"), "is not a whole number"},
        {NOT_OF_TYPE("xs:hexBinary"), "is not pairs of hex digits"},
        {NOT_OF_TYPE("{" PSPROF_NAMESPACE "}quantity"), "is not a decimal number, 0 or more"},
        {"[facet 'enumeration'] ", ""},
        {"[facet 'minInclusive'] ", ""},
        {"[facet 'maxInclusive'] ", ""},
        {"is not an element of the set", "is not one of"},
        {"Missing child element(s).", "Something is missing inside it."},
        {"Character content other than whitespace is not allowed because the content type is "
         "'element-only'",
         "It cannot hold text"},
        {"Character content is not allowed, because the content type is empty",
         "It cannot hold text"},
        {"Input is not proper UTF-8, indicate encoding !",
         "the text is not UTF-8; save it as UTF-8, or name its encoding in <?xml ...?>."},
        {"Invalid bytes in character encoding", "the text is not in its stated encoding; save it "
                                                "as UTF-8, or name its encoding in <?xml ...?>."},
        {"Maximum entity amplification factor exceeded, see xmlCtxtSetMaxAmplification",
         "entities expand past the limit"},
        {"\n", " "},
};

static const char *append_phrase(text_buffer *text, const char *message)
{
        for (size_t i = 0; i < ARRAY_COUNT(phrases); i++) {
                if (text_starts_with(message, phrases[i].jargon)) {
                        text_printf(text, "%s", phrases[i].plain);
                        return message + strlen(phrases[i].jargon);
                }
        }
        text_append(text, message, 1);
        return message + 1;
}

void xml_explain(const xmlError *problem, struct error *err)
{
        for (size_t i = 0; i < ARRAY_COUNT(causes); i++) {
                if (problem->code == causes[i].code) {
                        error_set(err, "%s", causes[i].cause);
                        return;
                }
        }

        AUTO_VEC text_buffer text = {0};
        const char *rest = problem->message ? problem->message : "the XML is not well formed";
        while (*rest && text.count < MESSAGE_BYTES_MAX)
                rest = append_phrase(&text, rest);
        while (text.count && strchr(" .", text.items[text.count - 1]))
                text.count--;
        error_set(err, "%s%s", text_string(&text), *rest ? "..." : "");
}

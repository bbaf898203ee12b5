/* libxml2's errors in plain words. */
#ifndef LIB_XML_EXPLAIN_H
#define LIB_XML_EXPLAIN_H

#include <libxml/xmlerror.h>

#include "psprof/error.h"

void xml_explain(const xmlError *problem, struct error *err);

#endif

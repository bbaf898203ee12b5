/* The versions of the product and of its documents. */
#ifndef PSPROF_VERSION_H
#define PSPROF_VERSION_H

#define PSPROF_VERSION "0.2.0"
/* The ps:format of the documents that we write, and the newest that we read. */
#define PSPROF_FORMAT_VERSION 2
/* That of files which hold nothing newer, so that every release can read them. */
#define PSPROF_FORMAT_FIRST 1
#define PSPROF_NAMESPACE "urn:psprof"

#endif

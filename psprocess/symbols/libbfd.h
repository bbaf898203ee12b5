/* libbfd's header, which refuses to be included by a package that has no name. */
#ifndef PSPROCESS_SYMBOLS_LIBBFD_H
#define PSPROCESS_SYMBOLS_LIBBFD_H

#define PACKAGE "psprof"
#include <bfd.h>

#endif

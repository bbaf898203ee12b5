/* The library's functions as Fortran subroutines, whose last argument is the result. The length of
 * a string comes after all the arguments. */
#include <limits.h>
#include <string.h>

#include "lib/pshwpc/failure.h"

/* Compilers put no, one or two underscores after a name. */
#define SUBROUTINE(name, parameters)                                                               \
        __attribute__((visibility("default"))) void name##_ parameters;                            \
        __attribute__((visibility("default"), alias(#name "_"))) __typeof__(name##_) name##__,     \
                (name);                                                                            \
        void name##_ parameters

/* One byte more than a path can have, so that a name which is cut off here is refused. */
typedef char c_string[PATH_MAX + 1];

/* Fortran pads a string with blanks. */
static const char *to_c_string(const char *text, int length, c_string copy)
{
        while (length > 0 && text[length - 1] == ' ')
                length--;
        size_t size = length < 0 ? 0 : length < PATH_MAX ? (size_t)length : PATH_MAX;

        memcpy(copy, text, size);
        copy[size] = '\0';
        return copy;
}

SUBROUTINE(psf_hwpc_init, (int *result))
{
        *result = ps_hwpc_init();
}

SUBROUTINE(psf_hwpc_shutdown, (int *result))
{
        *result = ps_hwpc_shutdown();
}

SUBROUTINE(psf_hwpc_start, (int *result))
{
        *result = ps_hwpc_start();
}

SUBROUTINE(psf_hwpc_suspend, (int *result))
{
        *result = ps_hwpc_suspend();
}

SUBROUTINE(psf_hwpc_reset, (int *result))
{
        *result = ps_hwpc_reset();
}

SUBROUTINE(psf_hwpc_stop, (const char *prefix, int *result, int length))
{
        c_string copy;

        *result = ps_hwpc_stop(to_c_string(prefix, length, copy));
}

SUBROUTINE(psf_hwpc_xml_write, (const char *filename, int *result, int length))
{
        c_string copy;

        *result = ps_hwpc_xml_write(to_c_string(filename, length, copy));
}

SUBROUTINE(psf_hwpc_numevents, (int *count, int *result))
{
        *result = ps_hwpc_numevents(count);
}

SUBROUTINE(psf_hwpc_read, (long long *values, int *result))
{
        *result = ps_hwpc_read(values);
}

SUBROUTINE(psf_perror, (const int *code, const char *context, int length))
{
        c_string copy;

        ps_perror(*code, to_c_string(context, length, copy));
}

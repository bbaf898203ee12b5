/* gzip, through zlib. */
#include "psprocess/format/gzip.h"

#include <zlib.h>

bool gzip_write(const char *bytes, uint32_t size, FILE *stream, struct error *err)
{
        enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };
        z_stream zlib = {.next_in = (Bytef *)bytes, .avail_in = size};
        int status = Z_OK;

        if (deflateInit2(&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
                         MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
                return error_set(err, "compressing the profile: out of memory");
        while (status == Z_OK) {
                Bytef chunk[16384];

                zlib.next_out = chunk;
                zlib.avail_out = sizeof(chunk);
                status = deflate(&zlib, Z_FINISH);
                fwrite(chunk, 1, sizeof(chunk) - zlib.avail_out, stream);
        }
        deflateEnd(&zlib);
        return status == Z_STREAM_END ||
               error_set(err, "compressing the profile: %s", zError(status));
}

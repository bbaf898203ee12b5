/* --pack. psprocess/pack/ has the tables and their XML. */
#include "psprocess/pack/pack.h"

#include "psprocess/format/format.h"
#include "psprocess/format/gzip.h"
#include "psprof/xml_read.h"

static bool write_pack(const struct report *report, FILE *stream, struct error *err)
{
        GUARD(pack_deinit) struct pack pack = {0};
        AUTO_FREE char *xml = NULL;
        size_t size = 0;
        FILE *memory = open_memstream(&xml, &size);

        if (!memory)
                return error_errno(err, "cannot write the pack");
        pack_fill(&pack, report->profile);

        bool written = pack_write(&pack, memory, err);

        if (fclose(memory) != 0)
                return error_errno(err, "cannot write the pack");
        if (!written)
                return false;
        if (size >= XML_FILE_BYTES_MAX)
                return error_set(
                        err, "the pack would be past the limit of %llu GB; pack fewer runs at once",
                        XML_FILE_BYTES_MAX >> 30);
        if (report->request->compresses)
                return gzip_write(xml, (uint32_t)size, stream, err);
        fwrite(xml, 1, size, stream);
        return true;
}

const struct format pack_format = {
        .name = "pack",
        .includes = {&packed_code_view},
        .takes_counts = true,
        .write = write_pack,
};

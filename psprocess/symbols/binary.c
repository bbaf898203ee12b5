/* Opening ELF files with BFD, and reading their sections and links. */
#include "psprocess/symbols/binary.h"

#include <bfd.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "psprocess/symbols/workers.h"
#include "psprof/file.h"
#include "psprof/number.h"

static bool has_complained;

/* What BFD would print reaches the user as a note instead. */
static void ignore_complaint(const char *format, va_list arguments)
{
        (void)format;
        (void)arguments;
        has_complained = true;
}

bool binary_take_complaints(void)
{
        bool had = has_complained;

        has_complained = false;
        return had;
}

/* From binutils 2.40, BFD holds back the complaints that it makes while it tries formats, and some
 * versions then write them straight to standard error, past the handler. Only then is that stream
 * closed for the one call. */
static bool recognize_quietly(bfd *object)
{
        if (BFD_VERSION_NUMBER && BFD_VERSION_NUMBER < 240)
                return bfd_check_format(object, bfd_object);

        AUTO_CLOSE int saved = dup(STDERR_FILENO);
        AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

        if (saved >= 0)
                dup2(nowhere, STDERR_FILENO);
        bool recognized = bfd_check_format(object, bfd_object);

        dup2(saved, STDERR_FILENO);
        return recognized;
}

bool binary_start_library(struct error *err)
{
#ifdef BFD_INIT_MAGIC
        if (bfd_init() != BFD_INIT_MAGIC)
                return error_set(err, "the libbfd in use is not the version whose bfd.h psprocess "
                                      "was compiled with; build psprof again, with the headers and "
                                      "libraries of one binutils");
#else
        (void)err;
        bfd_init();
#endif
        bfd_set_error_handler(ignore_complaint);
        return true;
}

static bfd *open_object(const char *path, int fd, flagword flags)
{
        int own = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        bfd *object = own < 0 ? NULL : bfd_fdopenr(path, NULL, own);

        if (!object)
                return NULL;
        object->flags |= flags;
        if (recognize_quietly(object) && bfd_get_flavour(object) == bfd_target_elf_flavour &&
            object->section_count > 0)
                return object;
        bfd_close(object);
        return NULL;
}

/* Takes over fd. */
static struct binary *open_descriptor(int fd, const char *path, struct error *err)
{
        struct stat status = {0};
        char build_id[BUILD_ID_TEXT_SIZE];

        if (fd < 0)
                return NULL;
        fstat(fd, &status);
        errno = 0;

        /* Asked to inflate, BFD refuses a whole file for one section that it cannot. */
        bfd *object = open_object(path, fd, BFD_DECOMPRESS) ?: open_object(path, fd, 0);

        if (!object) {
                worker_check_memory();
                if (errno == EMFILE)
                        error_errno(err, "%s", path);
                else
                        error_set(err, "%s is cut short, damaged or not an ELF file with sections",
                                  path);
                close(fd);
                return NULL;
        }
        struct binary *binary = alloc_zeroed(1, sizeof(*binary));

        binary->bfd = object;
        binary->fd = fd;
        binary->elf = elf_file_open(fd, ELF_C_READ_MMAP);
        binary->path = alloc_string(path);
        elf_file_build_id(binary->elf, build_id);
        binary->build_id = build_id[0] ? alloc_string(build_id) : NULL;
        binary->size_bytes = (uint64_t)status.st_size;
        binary->modified_ns =
                (int64_t)((uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec);
        return binary;
}

struct binary *binary_open(const char *path, struct error *err)
{
        return open_descriptor(file_open_regular(path, err), path, err);
}

/* The section holds an ELF file that xz compressed. libdw inflates such files as it opens them. */
struct binary *binary_open_embedded(const struct binary *binary)
{
        struct section_contents section;
        size_t size = 0;

        if (!elf_file_section(binary->elf, ".gnu_debugdata", &section))
                return NULL;

        AUTO_CLOSE int compressed = file_in_memory(section.bytes, section.size);
        Elf *elf = compressed < 0 ? NULL : dwelf_elf_begin(compressed);
        const char *bytes = elf_rawfile(elf, &size);
        int fd = bytes ? file_in_memory(bytes, size) : -1;

        if (fd < 0)
                worker_check_memory();
        elf_end(elf);
        return open_descriptor(fd, binary->path, ERROR_IGNORED);
}

void binary_close(struct binary *binary)
{
        if (!binary)
                return;
        elf_end(binary->elf);
        bfd_close(binary->bfd);
        close(binary->fd);
        free(binary->path);
        free(binary->build_id);
        free(binary);
}

static asection *find_section(const struct binary *binary, const char *name)
{
        asection *section = bfd_get_section_by_name(binary->bfd, name);

        return section && (section->flags & SEC_HAS_CONTENTS) ? section : NULL;
}

bool binary_has_section(const struct binary *binary, const char *name)
{
        return find_section(binary, name) != NULL;
}

bool binary_has_symbol_table(const struct binary *binary)
{
        return bfd_get_symtab_upper_bound(binary->bfd) > (long)sizeof(asymbol *);
}

bool binary_has_dwarf(const struct binary *binary)
{
        return binary_has_section(binary, ".debug_info") ||
               binary_has_section(binary, ".zdebug_info");
}

bool binary_has_lines(const struct binary *binary)
{
        return binary_has_dwarf(binary) || binary_has_section(binary, ".stab") ||
               binary_has_section(binary, ".debug");
}

/* BFD 2.40 takes a section for damaged if it inflates to ten times the file, as that of glibc's
 * libmvec does. zlib itself reaches about a thousand times. */
static bool inflate_with_libelf(const struct binary *binary, const char *name,
                                struct section_contents *contents)
{
        enum { ZLIB_RATIO_MAX = 1100 };
        Elf *elf = elf_file_open(binary->fd, ELF_C_READ);
        Elf_Scn *section = elf_file_find_section(elf, name);
        const Elf_Data *data = NULL;
        GElf_Chdr header;

        if (section && gelf_getchdr(section, &header) &&
            header.ch_size / ZLIB_RATIO_MAX <= binary->size_bytes &&
            elf_compress(section, 0, 0) > 0 && (data = elf_getdata(section, NULL)) && data->d_buf)
                *contents = (struct section_contents){
                        memcpy(alloc_zeroed(data->d_size, 1), data->d_buf, data->d_size),
                        data->d_size};
        else
                worker_check_memory();
        elf_end(elf);
        return contents->bytes != NULL;
}

/* BFD gives the bytes as they are if it does not know the method. */
static bool is_left_compressed(const struct binary *binary, const asection *section)
{
        Elf_Scn *same = elf_file_find_section(binary->elf, section->name);
        GElf_Chdr header;

        return same && gelf_getchdr(same, &header) && header.ch_size != section->size;
}

bool binary_has_strange_compression(const struct binary *binary)
{
        asection *section = find_section(binary, ".debug_info");
        struct section_contents contents = {0};
        bool is_strange = section && is_left_compressed(binary, section) &&
                          !inflate_with_libelf(binary, section->name, &contents);

        free(contents.bytes);
        return is_strange;
}

bool binary_read_section(const struct binary *binary, const char *name,
                         struct section_contents *contents)
{
        asection *section = find_section(binary, name);

        *contents = (struct section_contents){0};
        if (!section)
                return false;
        if (is_left_compressed(binary, section) ||
            !bfd_get_full_section_contents(binary->bfd, section, &contents->bytes))
                return inflate_with_libelf(binary, name, contents);
        contents->size = section->size;
        contents->address = section->vma;
        return true;
}

static asection *find_code(const struct binary *binary, uint64_t address)
{
        for (asection *section = binary->bfd->sections; section; section = section->next) {
                if ((section->flags & SEC_CODE) && address - section->vma < section->size)
                        return section;
        }
        return NULL;
}

unsigned char *binary_read_code(const struct binary *binary, uint64_t address, uint64_t size)
{
        asection *section = find_code(binary, address);

        if (!section || !(section->flags & SEC_HAS_CONTENTS) || size > binary->size_bytes)
                return NULL;
        unsigned char *bytes = alloc_zeroed(size, 1);

        if (bfd_get_section_contents(binary->bfd, section, bytes,
                                     (file_ptr)(address - section->vma), size))
                return bytes;
        free(bytes);
        return NULL;
}

uint32_t binary_checksum(const struct binary *binary)
{
        unsigned char chunk[65536];
        uLong checksum = 0;
        ssize_t size;

        for (off_t at = 0; (size = pread(binary->fd, chunk, sizeof(chunk), at)) > 0; at += size)
                checksum = crc32(checksum, chunk, (uInt)size);
        return (uint32_t)checksum;
}

static bool section_holds(const struct binary *binary, const char *name, const char *text)
{
        struct section_contents section;

        return elf_file_section(binary->elf, name, &section) &&
               memmem(section.bytes, section.size, text, strlen(text));
}

bool binary_may_be_folded(const struct binary *binary)
{
        return binary_has_section(binary, ".note.gnu.gold-version") ||
               section_holds(binary, ".comment", "LLD ") ||
               section_holds(binary, ".comment", "mold ");
}

bool binary_uses_gfortran(const struct binary *binary)
{
        return section_holds(binary, ".dynstr", "_gfortran_");
}

bool binary_names_split_dwarf(const struct binary *binary)
{
        struct section_contents strings;
        bool found = binary_read_section(binary, ".debug_str", &strings) &&
                     memmem(strings.bytes, strings.size, ".dwo", sizeof(".dwo"));

        free(strings.bytes);
        return found;
}

bool binary_find_line(const struct binary *binary, const struct binary *shared, uint64_t address,
                      struct binary_line *found)
{
        /* Given symbols, BFD scans them all at each miss, and takes the nearest for an answer. */
        asymbol *no_symbols[] = {NULL};
        asection *section = find_code(binary, address);

        *found = (struct binary_line){0};
        if (!section)
                return false;
#ifdef bfd_find_nearest_line_with_alt
        bool known = bfd_find_nearest_line_with_alt(
                binary->bfd, shared ? shared->path : NULL, section, no_symbols,
                address - section->vma, &found->file, &found->function, &found->line, NULL);
#else
        (void)shared;
        bool known = bfd_find_nearest_line(binary->bfd, section, no_symbols, address - section->vma,
                                           &found->file, &found->function, &found->line);
#endif
        if (!known)
                worker_check_memory();
        return known && found->file && (found->line || binary_has_dwarf(binary));
}

bool binary_find_inliner(const struct binary *binary, struct binary_line *found)
{
        return bfd_find_inliner_info(binary->bfd, &found->file, &found->function, &found->line);
}

/* Opening ELF files with BFD, and reading their sections and links. */
#include "psprocess/symbols/binary.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "psprocess/symbols/libbfd.h"
#include "psprof/file.h"
#include "psprof/number.h"

/* What BFD would print reaches the user as a note instead. */
static void ignore_complaint(const char *format, va_list arguments)
{
        (void)format;
        (void)arguments;
}

static char *to_hex(const unsigned char *bytes, size_t size)
{
        text_buffer text = {0};

        for (size_t i = 0; i < size; i++)
                text_printf(&text, "%02x", bytes[i]);
        text_string(&text);
        return text.items;
}

/* While it tries formats, BFD prints its complaints past the handler. */
static bool recognize_quietly(bfd *object)
{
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

static bfd *open_object(const char *path, int fd)
{
        bfd *object = bfd_fdopenr(path, NULL, fd);

        if (!object)
                return NULL;
        object->flags |= BFD_DECOMPRESS;
        if (recognize_quietly(object) && bfd_get_flavour(object) == bfd_target_elf_flavour &&
            object->section_count > 0)
                return object;
        bfd_close(object);
        return NULL;
}

struct binary *binary_open(const char *path, struct error *err)
{
        int fd = file_open_regular(path, err);
        struct stat status = {0};

        if (fd < 0)
                return NULL;
        fstat(fd, &status);
        bfd *object = open_object(path, fd);

        if (!object) {
                error_set(err, "%s is cut short, damaged or not an ELF file with sections", path);
                return NULL;
        }
        struct binary *binary = alloc_zeroed(1, sizeof(*binary));

        binary->bfd = object;
        binary->fd = fd;
        binary->mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (binary->mapping == MAP_FAILED)
                binary->mapping = NULL;
        binary->path = alloc_string(path);
        if (object->build_id)
                binary->build_id = to_hex(object->build_id->data, object->build_id->size);
        binary->size_bytes = (uint64_t)status.st_size;
        binary->modified_ns =
                (int64_t)((uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec);
        return binary;
}

void binary_close(struct binary *binary)
{
        if (!binary)
                return;
        bfd_close(binary->bfd);
        if (binary->mapping)
                munmap(binary->mapping, binary->size_bytes);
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

bool binary_view_section(const struct binary *binary, const char *name,
                         struct section_contents *contents)
{
        const asection *section = find_section(binary, name);

        if (!section || !binary->mapping || section->size > binary->size_bytes ||
            (uint64_t)section->filepos > binary->size_bytes - section->size)
                return false;
        *contents = (struct section_contents){binary->mapping + section->filepos, section->size,
                                              section->vma};
        return true;
}

bool binary_read_section(const struct binary *binary, const char *name,
                         struct section_contents *contents)
{
        asection *section = find_section(binary, name);

        *contents = (struct section_contents){0};
        if (!section || !bfd_get_full_section_contents(binary->bfd, section, &contents->bytes))
                return false;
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

/* The links are read here, since the types that BFD gives them in differ between versions. Each
 * is a name, then data. Gives the name's size with its NUL, or 0. */
static size_t read_link(const struct binary *binary, const char *section,
                        struct section_contents *link)
{
        if (!binary_read_section(binary, section, link) || link->size == 0)
                return 0;
        size_t size = strnlen((char *)link->bytes, link->size) + 1;

        return size < link->size ? size : 0;
}

char *binary_debug_link(const struct binary *binary, uint32_t *checksum)
{
        struct section_contents link;
        size_t name_size = read_link(binary, ".gnu_debuglink", &link);

        if (name_size == 0 || name_size + sizeof(*checksum) > link.size) {
                free(link.bytes);
                return NULL;
        }
        *checksum = bfd_get_32(binary->bfd, link.bytes + link.size - sizeof(*checksum));
        return (char *)link.bytes;
}

char *binary_shared_dwarf_link(const struct binary *binary, char **build_id)
{
        struct section_contents link;
        size_t name_size = read_link(binary, ".gnu_debugaltlink", &link);

        if (name_size == 0) {
                free(link.bytes);
                return NULL;
        }
        *build_id = to_hex(link.bytes + name_size, link.size - name_size);
        return (char *)link.bytes;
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

bool binary_find_line(const struct binary *binary, uint64_t address, const char **file,
                      uint32_t *line)
{
        /* Given symbols, BFD scans them all at each miss, and takes the nearest for an answer. */
        asymbol *no_symbols[] = {NULL};
        asection *section = find_code(binary, address);
        const char *function;

        return section &&
               bfd_find_nearest_line(binary->bfd, section, no_symbols, address - section->vma, file,
                                     &function, line) &&
               *file && *line;
}

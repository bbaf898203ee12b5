/* Whether the agent can be loaded into a program. */
#include "psrun/agent/preload_check.h"

#include <link.h>
#include <linux/capability.h>
#include <stddef.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include "psrun/agent/kernel.h"

/* The kernel's limits. */
#define SCRIPT_LINE_MAX 256
#define SCRIPT_DEPTH_MAX 4
/* PAPI's share of this is a hundredth. */
#define AMPLE_LOCKED_BYTES (1 << 30)

/* The linker's name for the header of the file that this code is in. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

struct elf_file {
        const char *bytes;
        size_t size;
        const ElfW(Phdr) * segments;
        size_t segment_count;
};

const char *preload_verdict_text(enum preload_verdict verdict)
{
        static const char *const descriptions[PRELOAD_VERDICT_COUNT] = {
                [PRELOAD_FINE] = "can be sampled",
                [PRELOAD_NOT_RUNNABLE] = "cannot be run",
                [PRELOAD_PRIVILEGED] = "gains privileges",
                [PRELOAD_UNREADABLE] = "cannot be read",
                [PRELOAD_OTHER_MACHINE] = "is a 32-bit program, or one for another processor",
                [PRELOAD_STATIC] = "is statically linked",
                [PRELOAD_LOADER] = "is the dynamic loader, run as a command",
                [PRELOAD_OTHER_LOADER] = "runs on another C library than psrun",
                [PRELOAD_SANITIZED] = "runs under a sanitizer",
                [PRELOAD_GO] = "is a Go program",
                [PRELOAD_USES_PAPI] = "uses PAPI itself",
                [PRELOAD_LOCKS_MEMORY] =
                        "may lock all its memory, which PAPI would take past ulimit -l",
                [PRELOAD_MAY_DEBUG] = "may be a debugger",
                [PRELOAD_MAY_CONFINE] = "may install a seccomp filter",
                [PRELOAD_NO_ADDRESS_SPACE] =
                        "runs under a ulimit -v that leaves no room for the agent",
                [PRELOAD_CONFINED] = "runs under a seccomp filter that kills",
                [PRELOAD_OUT_OF_REACH] = "runs in a container, or as another user",
                [PRELOAD_OTHER_FOLDER] = "was spawned by a path that is relative to another folder",
        };

        return descriptions[verdict];
}

static struct file_identity identify(const char *path)
{
        struct stat file;

        if (stat(path, &file) != 0)
                return (struct file_identity){0};
        return (struct file_identity){file.st_dev, file.st_ino};
}

struct file_identity preload_own_loader(void)
{
        const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
        uintptr_t bias = 0;

        for (size_t i = 0; i < getauxval(AT_PHNUM); i++) {
                if (segments[i].p_type == PT_PHDR)
                        bias = (uintptr_t)segments - segments[i].p_vaddr;
                if (segments[i].p_type == PT_INTERP)
                        return identify((const char *)(bias + segments[i].p_vaddr));
        }
        return (struct file_identity){0};
}

bool preload_has_sanitizer(const char *libraries)
{
        static const char *const names[] = {"libasan.so", "libhwasan.so", "liblsan.so",
                                            "libtsan.so", "libubsan.so",  "libclang_rt."};

        for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++)
                if (strstr(libraries, names[i]))
                        return true;
        return false;
}

/* NULL unless all the bytes are in the file, and aligned. */
static const void *elf_part(const struct elf_file *elf, uint64_t offset, uint64_t size,
                            size_t alignment)
{
        if (offset > elf->size || size > elf->size - offset || offset % alignment)
                return NULL;
        return elf->bytes + offset;
}

static const char *elf_part_at_address(const struct elf_file *elf, uint64_t address, uint64_t size)
{
        for (size_t i = 0; i < elf->segment_count; i++) {
                const ElfW(Phdr) *load = &elf->segments[i];

                if (load->p_type == PT_LOAD && address - load->p_vaddr < load->p_filesz)
                        return elf_part(elf, address - load->p_vaddr + load->p_offset, size, 1);
        }
        return NULL;
}

static bool holds(const char *bytes, size_t size, const char *text)
{
        return memmem(bytes, size, text, strlen(text));
}

/* The dynamic section, and the tables that it names. */
struct dynamic_tables {
        const ElfW(Dyn) * entries;
        size_t entry_count;
        const char *names;
        size_t name_bytes;
        uint64_t symbols_address;
        uint64_t hashes_address; /* of DT_GNU_HASH, or 0 */
};

static bool needs_library(const struct dynamic_tables *tables, const char *part)
{
        for (size_t i = 0; i < tables->entry_count; i++) {
                uint64_t at = tables->entries[i].d_un.d_val;

                if (tables->entries[i].d_tag == DT_NEEDED && at < tables->name_bytes &&
                    holds(tables->names + at, strnlen(tables->names + at, tables->name_bytes - at),
                          part))
                        return true;
        }
        return false;
}

/* 0 if it is not in the file. */
static uint32_t word_at(const struct elf_file *elf, uint64_t address)
{
        uint32_t word = 0;
        const char *bytes = elf_part_at_address(elf, address, sizeof(word));

        if (bytes)
                memcpy(&word, bytes, sizeof(word));
        return word;
}

static bool is_named(const struct elf_file *elf, const struct dynamic_tables *tables,
                     uint64_t symbol, const char *name)
{
        size_t at = word_at(elf, tables->symbols_address + symbol * sizeof(ElfW(Sym)) +
                                         offsetof(ElfW(Sym), st_name));

        return at + strlen(name) < tables->name_bytes &&
               memcmp(tables->names + at, name, strlen(name) + 1) == 0;
}

/* A compiler exports a megabyte of names, and a build starts it again and again. So this goes by
 * DT_GNU_HASH where that has any symbols. The imported ones come before those. */
static bool has_symbol(const struct elf_file *elf, const struct dynamic_tables *tables,
                       const char *name)
{
        const uint64_t word = sizeof(uint32_t);
        uint64_t header = tables->hashes_address;
        uint64_t bucket_count = header ? word_at(elf, header) : 0;
        uint64_t first_hashed = word_at(elf, header + word);
        uint64_t buckets = header + 4 * word + word_at(elf, header + 2 * word) * sizeof(ElfW(Addr));
        uint64_t most = elf->size / sizeof(ElfW(Sym));
        uint32_t hash = 5381;

        if (bucket_count <= 1 || first_hashed > most)
                return memmem(tables->names, tables->name_bytes, name, strlen(name) + 1);
        for (uint64_t i = 1; i < first_hashed; i++)
                if (is_named(elf, tables, i, name))
                        return true;
        for (const char *each = name; *each; each++)
                hash = hash * 33 + (unsigned char)*each;
        for (uint64_t i = word_at(elf, buckets + hash % bucket_count * word); i && i < most; i++) {
                if (is_named(elf, tables, i, name))
                        return true;
                /* The lowest bit of a symbol's hash marks the end of its bucket. */
                if (word_at(elf, buckets + (bucket_count + i - first_hashed) * word) & 1)
                        break;
        }
        return false;
}

static uint64_t soft_limit(int resource)
{
        struct rlimit limit = {RLIM_INFINITY};

        getrlimit(resource, &limit);
        return limit.rlim_cur;
}

uint64_t preload_address_space_limit(void)
{
        uint64_t all = soft_limit(RLIMIT_AS);
        uint64_t data = soft_limit(RLIMIT_DATA);

        return all < data ? all : data;
}

static bool locking_is_limited(void)
{
        struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
        struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

        kernel_call(SYS_capget, &header, sets);
        return !(sets[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)) &&
               soft_limit(RLIMIT_MEMLOCK) < AMPLE_LOCKED_BYTES;
}

/* By the names of its dynamic symbols and of the libraries that it needs. */
static enum preload_verdict inspect_names(const struct elf_file *elf, const ElfW(Phdr) * segment)
{
        static const char *const sanitizer_symbols[] = {
                "__asan_init",
                "__tsan_init",
                "__msan_init",
                "__hwasan_init",
                "__sanitizer_malloc_hook",
        };
        struct dynamic_tables tables = {elf_part(elf, segment->p_offset, segment->p_filesz, 8)};
        uint64_t names_address = 0;

        tables.entry_count = tables.entries ? segment->p_filesz / sizeof(*tables.entries) : 0;
        for (size_t i = 0; i < tables.entry_count; i++) {
                const ElfW(Dyn) *entry = &tables.entries[i];

                if (entry->d_tag == DT_STRTAB)
                        names_address = entry->d_un.d_ptr;
                if (entry->d_tag == DT_STRSZ)
                        tables.name_bytes = entry->d_un.d_val;
                if (entry->d_tag == DT_SYMTAB)
                        tables.symbols_address = entry->d_un.d_ptr;
                if (entry->d_tag == DT_GNU_HASH)
                        tables.hashes_address = entry->d_un.d_ptr;
                /* A sanitizer that is linked in may export nothing, but it starts this early. */
                if (entry->d_tag == DT_PREINIT_ARRAY && holds(elf->bytes, elf->size, "Sanitizer:"))
                        return PRELOAD_SANITIZED;
        }
        tables.names = elf_part_at_address(elf, names_address, tables.name_bytes);
        if (!tables.names)
                return PRELOAD_FINE;
        for (size_t i = 0; i < sizeof(sanitizer_symbols) / sizeof(sanitizer_symbols[0]); i++)
                if (has_symbol(elf, &tables, sanitizer_symbols[i]))
                        return PRELOAD_SANITIZED;
        if (needs_library(&tables, "libasan.so") || needs_library(&tables, "liblsan.so"))
                return PRELOAD_SANITIZED;
        if (has_symbol(elf, &tables, "mlockall") && locking_is_limited())
                return PRELOAD_LOCKS_MEMORY;
        if (needs_library(&tables, "libpapi.so"))
                return PRELOAD_USES_PAPI;
        if (has_symbol(elf, &tables, "ptrace"))
                return PRELOAD_MAY_DEBUG;
        return needs_library(&tables, "libseccomp.so") ? PRELOAD_MAY_CONFINE : PRELOAD_FINE;
}

static bool is_own_loader(const struct elf_file *elf, const ElfW(Phdr) * segment,
                          struct file_identity loader)
{
        const char *path = elf_part(elf, segment->p_offset, segment->p_filesz, 1);

        if (!path || !memchr(path, '\0', segment->p_filesz))
                return false;
        struct file_identity named = identify(path);

        return named.device == loader.device && named.inode == loader.inode;
}

static bool has_go_note(const struct elf_file *elf, const ElfW(Phdr) * segment)
{
        static const char type_and_owner[] = {4, 0, 0, 0, 'G', 'o', 0, 0};
        const char *notes = elf_part(elf, segment->p_offset, segment->p_filesz, 1);

        return notes && memmem(notes, segment->p_filesz, type_and_owner, sizeof(type_and_owner));
}

static enum preload_verdict inspect_elf(struct elf_file *elf, struct file_identity loader)
{
        const ElfW(Ehdr) *header = elf_part(elf, 0, sizeof(*header), 1);
        const ElfW(Phdr) *interpreter = NULL;
        const ElfW(Phdr) *dynamic = NULL;

        if (!header || header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
            header->e_machine != __ehdr_start.e_machine)
                return PRELOAD_OTHER_MACHINE;
        elf->segments = elf_part(elf, header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)), 8);
        elf->segment_count = elf->segments ? header->e_phnum : 0;
        for (size_t i = 0; i < elf->segment_count; i++) {
                const ElfW(Phdr) *segment = &elf->segments[i];

                if (segment->p_type == PT_NOTE && has_go_note(elf, segment))
                        return PRELOAD_GO;
                if (segment->p_type == PT_INTERP)
                        interpreter = segment;
                if (segment->p_type == PT_DYNAMIC)
                        dynamic = segment;
        }
        if (!interpreter || !dynamic)
                return PRELOAD_STATIC;
        if (!is_own_loader(elf, interpreter, loader))
                return PRELOAD_OTHER_LOADER;
        return inspect_names(elf, dynamic);
}

static enum preload_verdict inspect_mapped(int fd, size_t size, struct file_identity loader)
{
        void *bytes = kernel_map(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

        if (!bytes)
                return PRELOAD_UNREADABLE;
        enum preload_verdict verdict = inspect_elf(&(struct elf_file){bytes, size}, loader);

        kernel_unmap(bytes, size);
        return verdict;
}

/* The loader ignores LD_PRELOAD in such a process. */
static bool gains_privileges(const char *path, const struct stat *file)
{
        struct statvfs mount;

        if (!((file->st_mode & S_ISUID) && file->st_uid != getuid()) &&
            !((file->st_mode & S_ISGID) && (file->st_mode & S_IXGRP) && file->st_gid != getgid()) &&
            (getuid() == 0 || getxattr(path, "security.capability", NULL, 0) <= 0))
                return getuid() != geteuid() || getgid() != getegid();
        return kernel_call(SYS_prctl, PR_GET_NO_NEW_PRIVS) != 1 &&
               !(statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID));
}

static enum preload_verdict inspect(const char *path, struct file_identity loader, int depth)
{
        char line[SCRIPT_LINE_MAX + 1] = "";
        struct stat file;

        if (depth > SCRIPT_DEPTH_MAX || stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
            access(path, X_OK) != 0)
                return PRELOAD_NOT_RUNNABLE;
        int fd = kernel_open(path, O_RDONLY);
        enum preload_verdict verdict = fd < 0 ? PRELOAD_UNREADABLE : PRELOAD_FINE;

        if (fd >= 0) {
                if (kernel_read(fd, line, SCRIPT_LINE_MAX) > 0 && !memcmp(line, ELFMAG, SELFMAG))
                        verdict = inspect_mapped(fd, (size_t)file.st_size, loader);
                kernel_close(fd);
        }
        if (verdict == PRELOAD_STATIC && file.st_dev == loader.device &&
            file.st_ino == loader.inode)
                verdict = PRELOAD_LOADER;
        if (line[0] == '#' && line[1] == '!') {
                char *interpreter = line + 2 + strspn(line + 2, " \t");

                interpreter[strcspn(interpreter, " \t\n")] = '\0';
                return inspect(interpreter, loader, depth + 1);
        }
        return gains_privileges(path, &file) ? PRELOAD_PRIVILEGED : verdict;
}

enum preload_verdict preload_check(const char *path, struct file_identity loader)
{
        return inspect(path, loader, 0);
}

/* Finding the command's file, and what about it limits the choice of class. */
#include "psrun/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "psprof/file.h"

/* The C library's, for when PATH is not set. */
#define DEFAULT_PATH "/bin:/usr/bin"
/* The kernel's limits on #! lines. */
#define INTERPRETER_DEPTH_MAX 5
#define INTERPRETER_LINE_MAX 256

/* From libiberty, whose md5.h distributions do not install. */
int md5_stream(FILE *stream, void *digest);

/* 0, or the errno that exec would give. */
static int check_runnable(const char *path)
{
        struct stat status;

        if (stat(path, &status) != 0 || eaccess(path, X_OK) != 0)
                return errno;
        return S_ISREG(status.st_mode) ? 0 : EACCES;
}

static char *search_path(const char *name, int *code)
{
        const char *path = getenv("PATH");
        AUTO_FREE char *folders = alloc_string(path ? path : DEFAULT_PATH);
        char *rest = folders;

        *code = ENOENT;
        for (const char *folder; *name && (folder = strsep(&rest, ":"));) {
                char *candidate = alloc_printf("%s/%s", *folder ? folder : ".", name);

                if (check_runnable(candidate) == 0)
                        return candidate;
                if (access(candidate, F_OK) == 0)
                        *code = EACCES;
                free(candidate);
        }
        return NULL;
}

static bool has_loader(Elf *elf)
{
        GElf_Phdr segment;

        for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
                if (segment.p_type == PT_INTERP)
                        return true;
        return false;
}

static void note_name(struct executable *executable, const char *name)
{
        static const char *const sanitizers[] = {"__asan_init", "__hwasan_init", "__lsan_init",
                                                 "__msan_init", "__tsan_init"};

        if (!name)
                return;
        if (strcmp(name, "PAPI_library_init") == 0 || text_starts_with(name, "libpapi.so"))
                executable->uses_papi = true;
        if (strcmp(name, ".go.buildinfo") == 0)
                executable->agent_obstacle = "is a Go program";
        for (size_t i = 0; name[0] == '_' && i < ARRAY_COUNT(sanitizers); i++)
                if (strcmp(name, sanitizers[i]) == 0)
                        executable->agent_obstacle = "is built with a sanitizer";
}

/* Looks at the names of the section, and of the symbols or needed libraries that it lists. */
static void inspect_section(struct executable *executable, Elf *elf, Elf_Scn *section)
{
        GElf_Shdr header;
        size_t section_names;
        GElf_Sym symbol;
        GElf_Dyn entry;

        if (!gelf_getshdr(section, &header) || elf_getshdrstrndx(elf, &section_names) != 0)
                return;
        note_name(executable, elf_strptr(elf, section_names, header.sh_name));
        if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB) {
                Elf_Data *data = elf_getdata(section, NULL);

                /* The local symbols come first, and are of no interest. */
                for (int i = (int)header.sh_info; gelf_getsym(data, i, &symbol); i++)
                        note_name(executable, elf_strptr(elf, header.sh_link, symbol.st_name));
        } else if (header.sh_type == SHT_DYNAMIC) {
                Elf_Data *data = elf_getdata(section, NULL);

                for (int i = 0; gelf_getdyn(data, i, &entry); i++)
                        if (entry.d_tag == DT_NEEDED)
                                note_name(executable,
                                          elf_strptr(elf, header.sh_link, entry.d_un.d_val));
        }
}

static void inspect_elf(struct executable *executable, int fd)
{
        elf_version(EV_CURRENT);
        Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

        if (elf_kind(elf) == ELF_K_ELF) {
                if (gelf_getclass(elf) == ELFCLASS32)
                        executable->agent_obstacle = "is a 32-bit program";
                else if (!has_loader(elf))
                        executable->agent_obstacle = "is statically linked";
                for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
                        inspect_section(executable, elf, section);
        }
        elf_end(elf);
}

static bool gains_privileges(const char *path)
{
        struct stat file;
        struct statvfs mount;

        if (stat(path, &file) != 0 || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ||
            (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID)))
                return false;
        return ((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
               ((file.st_mode & S_ISGID) && (file.st_mode & S_IXGRP) && file.st_gid != getgid()) ||
               (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static void inspect(struct executable *executable, const char *path, int depth)
{
        struct error ignored;
        AUTO_CLOSE int fd = file_open_regular(path, &ignored);
        char line[INTERPRETER_LINE_MAX + 1] = "";

        if (fd >= 0 && read(fd, line, INTERPRETER_LINE_MAX) > 0 && text_starts_with(line, "#!")) {
                char *rest;
                const char *interpreter = strtok_r(line + 2, " \t\n", &rest);

                if (interpreter && depth < INTERPRETER_DEPTH_MAX)
                        inspect(executable, interpreter, depth + 1);
                return;
        }
        executable->gains_privileges = gains_privileges(path);
        if (fd >= 0)
                inspect_elf(executable, fd);
}

static bool refuse(const char *name, int code, struct error *err)
{
        bool searched = !strchr(name, '/');

        errno = code;
        error_errno(err, "cannot run %s", name);
        if (code == ENOENT && searched && check_runnable(name) == 0)
                return error_advise(err, "it is not in PATH, so write ./%s", name);
        return false;
}

bool executable_find(struct executable *executable, const char *name, struct error *err)
{
        int code = 0;

        *executable = (struct executable){0};
        if (!strchr(name, '/'))
                executable->path = search_path(name, &code);
        else if ((code = check_runnable(name)) == 0)
                executable->path = alloc_string(name);
        if (!executable->path)
                return refuse(name, code, err);
        executable->full_path = realpath(executable->path, NULL);
        if (!executable->full_path)
                executable->full_path = alloc_string(executable->path);
        inspect(executable, executable->path, 0);
        return true;
}

void executable_deinit(struct executable *executable)
{
        free(executable->path);
        free(executable->full_path);
        *executable = (struct executable){0};
}

bool executable_md5(const char *path, char text[MD5_TEXT_SIZE], struct error *err)
{
        _Alignas(uint32_t) unsigned char digest[MD5_TEXT_SIZE / 2];
        FILE *stream = fopen(path, "re");
        bool done = stream && md5_stream(stream, digest) == 0;

        if (!done)
                error_errno(err, "--md5: cannot read %s", path);
        if (stream)
                fclose(stream);
        for (size_t i = 0; done && i < sizeof(digest); i++)
                snprintf(text + 2 * i, 3, "%02x", digest[i]);
        return done;
}

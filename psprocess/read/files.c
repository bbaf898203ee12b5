/* From operands to files. */
#include "psprocess/read/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "psprof/text.h"

static bool is_standard_input(const char *file)
{
        return strcmp(file, "-") == 0;
}

static int compare_files(const void *left, const void *right)
{
        return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* Hidden files are unfinished documents, or the litter of other systems. */
static int has_document_name(const struct dirent *entry)
{
        const char *extension = strcasestr(entry->d_name, ".xml");

        while (extension && strcasecmp(extension, ".xml") != 0 &&
               strcasecmp(extension, ".xml.gz") != 0)
                extension = strcasestr(extension + 1, ".xml");
        return extension && entry->d_name[0] != '.';
}

static bool list_folder(const char *folder, struct names *names, string_vec *files,
                        struct error *err)
{
        struct dirent **entries;
        int count = scandir(folder, &entries, has_document_name, versionsort);
        size_t before = files->count;
        struct stat status;

        if (count < 0)
                return error_errno(err, "cannot list %s", folder);
        for (int i = 0; i < count; i++) {
                const char *path =
                        names_printf(names, "%s%s%s", folder,
                                     text_ends_with(folder, "/") ? "" : "/", entries[i]->d_name);

                /* A dangling link is a lost document, and gets its error when it is read. */
                if (entries[i]->d_type == DT_REG || stat(path, &status) != 0 ||
                    S_ISREG(status.st_mode))
                        *vec_push(files) = path;
                free(entries[i]);
        }
        free(entries);
        return files->count > before ||
               error_set(err, "the folder %s holds no .xml or .xml.gz file", folder);
}

static bool list_path(const char *path, struct names *names, string_vec *files, struct error *err)
{
        struct stat status;

        if (!is_standard_input(path) && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
                return list_folder(path, names, files, err);
        *vec_push(files) = names_intern(names, path);
        return true;
}

bool read_list_files(const char *operand, bool is_pattern, struct names *names, string_vec *files,
                     struct error *err)
{
        GUARD(globfree) glob_t found = {0};

        if (!is_pattern)
                return list_path(operand, names, files, err);
        if (glob(operand, GLOB_BRACE | GLOB_TILDE, NULL, &found) != 0)
                return error_set(err, "no file matches the pattern %s", operand);
        for (size_t i = 0; i < found.gl_pathc; i++)
                if (!list_path(found.gl_pathv[i], names, files, err))
                        return false;
        return true;
}

/* Every task must get the same without asking the file system about every file. The first file's
 * size and time tell apart jobs that had the same names. */
static uint64_t hash_list(const string_vec *files)
{
        struct stat status = {0};

        if (files->count)
                stat(files->items[0], &status);

        uint64_t parts[] = {(uint64_t)status.st_size, (uint64_t)status.st_mtim.tv_sec};

        vec_each(file, files) {
                parts[0] = hash_bytes(parts, sizeof(parts));
                parts[1] = hash_bytes(*file, strlen(*file));
        }
        return hash_bytes(parts, sizeof(parts));
}

void read_take_part(string_vec *files, struct packed_part *part)
{
        size_t kept = 0;

        vec_sort(files, compare_files);
        vec_each(file, files)
                if (!kept || strcmp(*file, files->items[kept - 1]) != 0)
                        files->items[kept++] = *file;
        files->count = part->list_files = kept;
        part->list = hash_list(files);
        part->first_file = kept * part->number / part->part_count;
        part->end_file = kept * (part->number + 1) / part->part_count;
        files->count = part->end_file - part->first_file;
        memmove(files->items, files->items + part->first_file, files->count * vec_item_size(files));
}

int files_open(const char *file, struct error *err)
{
        if (is_standard_input(file) && isatty(STDIN_FILENO)) {
                error_set(err, "it is a terminal; pipe a document in, or name its file");
                return -1;
        }
        int fd = is_standard_input(file) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : open(file, O_RDONLY | O_CLOEXEC | O_NOCTTY);
        if (fd < 0)
                error_errno(err, "cannot open");
        return fd;
}

const char *files_name(const char *file)
{
        return is_standard_input(file) ? "standard input" : file;
}

const char *files_distinct(const string_vec *files, string_vec *distinct)
{
        GUARD(table_deinit) struct table seen = table_of_keys(uint64_t[2]);
        const char *repeated = NULL;
        size_t kept = 0;

        vec_each(file, files)
                *vec_push(distinct) = *file;
        vec_sort(distinct, compare_files);
        vec_each(file, distinct) {
                struct stat status;
                bool is_new = true;

                if ((is_standard_input(*file) ? fstat(STDIN_FILENO, &status)
                                              : stat(*file, &status)) == 0)
                        table_insert(&seen, (uint64_t[]){status.st_dev, status.st_ino}, &is_new);
                if (is_new)
                        distinct->items[kept++] = *file;
                else if (!repeated)
                        repeated = *file;
        }
        distinct->count = kept;
        return repeated;
}

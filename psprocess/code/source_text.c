/* Finding a source file, and splitting it into lines. */
#include "psprocess/code/source_text.h"

#include <sys/stat.h>

#include "psprof/file.h"
#include "psprof/number.h"

#define SOURCE_BYTES_MAX ((size_t)256 << 20)

static bool is_regular(const char *path)
{
        struct stat status;

        return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The longest end of the path that lies under one of the folders; or else the path itself. */
static char *find_source(const char *file, const string_vec *folders)
{
        for (const char *end = file; end; end = strchr(end, '/')) {
                end += strspn(end, "/");
                vec_each(folder, folders) {
                        char *path = alloc_printf("%s/%s", *folder, end);

                        /* A bare name could be any file's, so the original goes before it. */
                        if (is_regular(path) && (strchr(end, '/') || !is_regular(file)))
                                return path;
                        free(path);
                }
        }
        return alloc_string(file);
}

static int64_t modified_ns(const char *path)
{
        struct stat status;

        if (!path || stat(path, &status) != 0)
                return 0;
        return (int64_t)((uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec);
}

static void split_lines(struct source_text *source)
{
        text_string(&source->contents);
        char *end = source->contents.items + source->contents.count;

        for (char *line = source->contents.items, *stop; line < end; line = stop + 1) {
                stop = memchr(line, '\n', (size_t)(end - line)) ?: end;
                *(stop > line && stop[-1] == '\r' ? stop - 1 : stop) = '\0';
                *vec_push(&source->lines) = line;
        }
}

const char *source_text_read(struct profile *profile, const struct module *module, const char *file,
                             const string_vec *folders, struct source_text *source)
{
        const struct packed_source *packed = table_find(
                &profile->packed.sources.table,
                &(struct packed_source){(uint64_t)(module - profile->modules.items), file});

        /* What was in doubt when it was packed gives way to the user's folders. */
        if (packed && !(packed->problem && folders->count)) {
                text_append(&source->contents, packed->text, strlen(packed->text));
                split_lines(source);
                return packed->problem;
        }

        AUTO_FREE char *path = find_source(file, folders);
        int64_t built_ns = module->modified_ns ?: modified_ns(module->binary);
        struct error err;

        if (!file_read(path, SOURCE_BYTES_MAX, &source->contents, &err))
                return names_printf(&profile->names,
                                    "The source was not found (%s). Give its folder with "
                                    "--source-path DIR.",
                                    err.message);
        split_lines(source);
        if (built_ns && modified_ns(path) > built_ns)
                return names_printf(&profile->names,
                                    "%s is newer than the binary, so its lines may have moved. "
                                    "Give the source that was built with --source-path DIR.",
                                    path);
        return NULL;
}

void source_text_deinit(struct source_text *source)
{
        vec_deinit(&source->contents);
        vec_deinit(&source->lines);
}

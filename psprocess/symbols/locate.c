/* The places where binaries and debug files are sought, and the checks that they must pass. */
#include "psprocess/symbols/locate.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "psprocess/symbols/debuginfod.h"
#include "psprocess/symbols/workers.h"
#include "psprof/file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

static bool has_build_id(const struct binary *binary, const char *build_id)
{
        return binary->build_id && strcasecmp(binary->build_id, build_id) == 0;
}

static const char *folder_of(struct names *names, const char *path)
{
        const char *slash = strrchr(path, '/');

        return slash ? names_intern_bytes(names, path, (size_t)(slash - path)) : ".";
}

#define ADD_PLACE(search, places, ...)                                                             \
        (*vec_push(places) = names_printf((search)->names, __VA_ARGS__))

/* Under each search path: the file by its name, and by its whole path as in a system's root. */
static void add_search_paths(const struct search *search, string_vec *places, const char *path)
{
        vec_each(folder, &search->options->search_paths) {
                ADD_PLACE(search, places, "%s/%s", *folder, text_base_name(path));
                ADD_PLACE(search, places, "%s/%s", *folder, path);
        }
}

static void add_places_by_build_id(const struct search *search, string_vec *places, const char *id)
{
        AUTO_FREE char *kept = file_kept_binaries_folder();

        if (!id || strlen(id) <= 2)
                return;
        if (kept) {
                ADD_PLACE(search, places, "%s/%s", kept, id);
                ADD_PLACE(search, places, "%s/%s.debug", kept, id);
        }
        vec_each(folder, &search->options->search_paths) {
                ADD_PLACE(search, places, "%s/%s", *folder, id);
                ADD_PLACE(search, places, "%s/.build-id/%.2s/%s", *folder, id, id + 2);
                ADD_PLACE(search, places, "%s/.build-id/%.2s/%s.debug", *folder, id, id + 2);
        }
        ADD_PLACE(search, places, SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
}

static struct binary *open_with_build_id(const char *path, const char *build_id)
{
        struct error err;
        struct binary *binary = binary_open(path, &err);

        if (binary && has_build_id(binary, build_id))
                return binary;
        binary_close(binary);
        return NULL;
}

static struct binary *download(const struct search *search, enum download kind, const char *id)
{
        int failure = 0;
        AUTO_FREE char *path =
                search->options->debuginfod && id ? download_file(kind, id, &failure) : NULL;

        if (failure)
                search->errors->details[SYMBOLS_DOWNLOAD_FAILED] =
                        names_intern(search->names, strerror(failure));
        return path ? open_with_build_id(path, id) : NULL;
}

/* PerfSuite's documents state nothing to check, and so match any file. */
static bool is_sampled_build(const struct module *module, const struct binary *binary)
{
        if (module->build_id)
                return has_build_id(binary, module->build_id);
        return (!module->size_bytes || module->size_bytes == binary->size_bytes) &&
               (!module->modified_ns || module->modified_ns == binary->modified_ns);
}

static struct binary *open_given_executable(const struct search *search)
{
        const struct module *module = search->module;
        struct error err;
        struct binary *binary = binary_open(search->options->executable, &err);

        if (binary && is_sampled_build(module, binary))
                return binary;
        /* Copying changes a file's time, and the user vouches for this one. */
        if (binary && !module->build_id && module->size_bytes == binary->size_bytes) {
                search->errors->details[SYMBOLS_UNVERIFIED] = "";
                return binary;
        }
        search->errors->details[SYMBOLS_OTHER_EXECUTABLE] =
                binary ? "" : names_intern(search->names, err.message);
        binary_close(binary);
        return NULL;
}

/* A library that was unpacked to a temporary file ran under another name than its own. */
static struct binary *open_by_any_name(const struct search *search)
{
        const char *build_id = search->module->build_id;
        struct binary *binary = NULL;

        vec_each(folder, &search->options->search_paths) {
                struct dirent **entries = NULL;
                int count = build_id && !binary ? scandir(*folder, &entries, NULL, alphasort) : 0;

                for (int i = 0; i < count; i++) {
                        AUTO_FREE char *path = alloc_printf("%s/%s", *folder, entries[i]->d_name);
                        AUTO_CLOSE int fd = binary ? -1 : elf_open_build(path, build_id);

                        if (fd >= 0)
                                binary = open_with_build_id(path, build_id);
                        worker_made_progress();
                        free(entries[i]);
                }
                free(entries);
        }
        return binary;
}

/* A copy's own time says when it was last used, so that of the original is in its name. */
static struct binary *open_kept_without_build_id(const struct module *module)
{
        AUTO_FREE char *folder = file_kept_binaries_folder();
        AUTO_FREE char *name = file_kept_name(module->size_bytes, module->modified_ns);
        AUTO_FREE char *path = alloc_printf("%s/%s", folder ?: "", name);

        return folder && !module->build_id ? binary_open(path, ERROR_IGNORED) : NULL;
}

static struct binary *open_listed(const struct search *search)
{
        const struct module *module = search->module;
        AUTO_VEC string_vec places = {0};

        add_search_paths(search, &places, module->path);
        add_places_by_build_id(search, &places, module->build_id);
        vec_each(place, &places) {
                struct binary *binary = binary_open(*place, ERROR_IGNORED);

                if (binary && is_sampled_build(module, binary))
                        return binary;
                binary_close(binary);
        }
        return open_kept_without_build_id(module);
}

static struct binary *open_elsewhere(const struct search *search)
{
        const char *build_id = search->module->build_id;
        struct binary *listed = open_listed(search);

        if (listed && !binary_has_section(listed, ELF_FROM_MEMORY_SECTION))
                return listed;

        struct binary *whole =
                open_by_any_name(search) ?: download(search, DOWNLOAD_EXECUTABLE, build_id);

        if (!whole)
                return listed ?: download(search, DOWNLOAD_DEBUG_FILE, build_id);
        binary_close(listed);
        return whole;
}

/* Why psrun could not open the file, or SYMBOLS_COUNT if it could. */
static enum symbol_error lost_as(const struct module *module)
{
        if (module->build_id || module->size_bytes)
                return SYMBOLS_COUNT;
        if (text_ends_with(module->path, MARK_DELETED) ||
            text_ends_with(module->path, MARK_UNREADABLE))
                return SYMBOLS_NOT_RECORDED;
        return text_ends_with(module->path, MARK_NOT_OPENED) ? SYMBOLS_NOT_OPENED : SYMBOLS_COUNT;
}

struct binary *locate_binary(const struct search *search)
{
        const struct module *module = search->module;
        const char **details = search->errors->details;
        struct binary *binary;
        struct error err;

        if (lost_as(module) != SYMBOLS_COUNT) {
                details[lost_as(module)] = "";
                return NULL;
        }
        if (module->is_executable && search->options->executable &&
            (binary = open_given_executable(search)))
                return binary;
        binary = binary_open(module->path, &err);
        if (binary && is_sampled_build(module, binary))
                return binary;
        bool changed = binary != NULL;

        binary_close(binary);
        if ((binary = open_elsewhere(search)))
                return binary;
        if (changed)
                details[SYMBOLS_CHANGED] = "";
        else if (err.code == ENOENT || err.code == ENOTDIR)
                details[SYMBOLS_MISSING] = "";
        else
                details[SYMBOLS_UNREADABLE] = names_intern(search->names, err.message);
        return NULL;
}

static void add_linked_places(const struct search *search, string_vec *places,
                              const char *binary_path, const char *link)
{
        const char *folder = folder_of(search->names, binary_path);

        ADD_PLACE(search, places, "%s/%s", folder, link);
        ADD_PLACE(search, places, "%s/.debug/%s", folder, link);
        ADD_PLACE(search, places, SYSTEM_DEBUG_FOLDER "/%s/%s", folder, link);
        add_search_paths(search, places, names_printf(search->names, "%s/%s", folder, link));
}

static void list_debug_places(const struct search *search, const struct binary *binary,
                              const char *link, string_vec *places)
{
        const char *path = search->module->path;

        add_places_by_build_id(search, places, binary->build_id);
        if (link) {
                add_linked_places(search, places, path, link);
                add_linked_places(search, places, binary->path, link);
        }
        if (binary->build_id) {
                add_search_paths(search, places, path);
                add_search_paths(search, places, names_printf(search->names, "%s.debug", path));
        }
}

static void add_once(string_vec *places, const char *place)
{
        vec_each(known, places)
                if (*known == place)
                        return;
        *vec_push(places) = place;
}

void locate_packages(const struct search *search, const struct binary *debug, string_vec *places)
{
        const char *beside = names_printf(search->names, "%s.dwp", search->module->path);
        AUTO_VEC string_vec all = {0};

        ADD_PLACE(search, &all, "%s.dwp", debug->path);
        add_linked_places(search, &all, beside, text_base_name(beside));
        vec_each(place, &all)
                add_once(places, *place);
}

void locate_split_unit(const struct search *search, const char *folder, const char *name,
                       string_vec *places)
{
        const char *built =
                *name == '/' || !folder ? name : names_printf(search->names, "%s/%s", folder, name);

        *vec_push(places) = built;
        ADD_PLACE(search, places, "%s/%s", folder_of(search->names, search->module->path),
                  text_base_name(name));
        add_search_paths(search, places, built);
        if (built != name)
                add_search_paths(search, places, name);
}

static int richness(const struct binary *binary)
{
        return binary_has_dwarf(binary) ? 2 : binary_has_symbol_table(binary);
}

struct binary *locate_debug_file(const struct search *search, const struct binary *binary)
{
        if (binary_has_dwarf(binary))
                return NULL;
        uint32_t checksum = 0;
        AUTO_FREE char *link = elf_file_debug_link(binary->elf, &checksum);
        AUTO_VEC string_vec places = {0};
        struct binary *best = NULL;
        const char *refused = NULL;

        list_debug_places(search, binary, link, &places);
        vec_each(place, &places) {
                struct error err;
                struct binary *found = binary_open(*place, &err);

                if (found ? (binary->build_id ? !has_build_id(found, binary->build_id)
                                              : binary_checksum(found) != checksum)
                          : err.code == 0) {
                        refused = refused ?: *place;
                } else if (found && richness(found) > richness(best ?: binary)) {
                        binary_close(best);
                        best = found;
                        if (binary_has_dwarf(best))
                                return best;
                        continue;
                }
                binary_close(found);
        }
        struct binary *downloaded = download(search, DOWNLOAD_DEBUG_FILE, binary->build_id);

        if (downloaded) {
                binary_close(best);
                return downloaded;
        }
        search->errors->details[SYMBOLS_OTHER_DEBUG_FILE] = refused;
        return best;
}

struct binary *locate_shared_dwarf(const struct search *search, const struct binary *debug)
{
        char build_id[BUILD_ID_TEXT_SIZE];
        AUTO_FREE char *link = elf_file_shared_dwarf_link(debug->elf, build_id);
        AUTO_FREE char *real_path = realpath(debug->path, NULL);
        AUTO_VEC string_vec places = {0};
        struct binary *shared;

        if (!link)
                return NULL;
        if (link[0] == '/') {
                *vec_push(&places) = link;
        } else {
                ADD_PLACE(search, &places, "%s/%s",
                          folder_of(search->names, real_path ?: debug->path), link);
                /* A kept copy no longer lies where the link began. */
                add_linked_places(search, &places, search->module->path, link);
        }
        add_search_paths(search, &places, link);
        add_places_by_build_id(search, &places, build_id);
        vec_each(place, &places) {
                if ((shared = open_with_build_id(*place, build_id)))
                        return shared;
        }
        shared = download(search, DOWNLOAD_DEBUG_FILE, build_id);
        if (!shared)
                search->errors->details[SYMBOLS_SHARED_DWARF_MISSING] =
                        names_intern(search->names, link);
        return shared;
}

/* Finding the very file that a process mapped. */
#include "psrun/space/mapped_file.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psprof/file.h"
#include "psrun/space/loaded_file.h"

#define DELETED_MARK " (deleted)"
#define ESCAPED_NEWLINE "\\012"

struct file_stamp file_stamp_of(const struct stat *status)
{
        return (struct file_stamp){
                .device = status->st_dev,
                .inode = status->st_ino,
                .bytes = (uint64_t)status->st_size,
                .modified_ns = (int64_t)((uint64_t)status->st_mtim.tv_sec * NS_PER_SECOND +
                                         (uint64_t)status->st_mtim.tv_nsec),
        };
}

bool file_stamp_holds(const struct file_stamp *stamp, int fd)
{
        struct stat status;

        if (fstat(fd, &status) != 0)
                return false;

        struct file_stamp now = file_stamp_of(&status);

        return memcmp(&now, stamp, sizeof(now)) == 0;
}

char *mapped_file_path(const struct mapping_record *mapping)
{
        char *path = alloc_string(mapping->path);

        if (text_ends_with(path, DELETED_MARK))
                path[strlen(path) - strlen(DELETED_MARK)] = '\0';
        for (char *at = path; (at = strstr(at, ESCAPED_NEWLINE));) {
                const char *rest = at + strlen(ESCAPED_NEWLINE);

                *at++ = '\n';
                memmove(at, rest, strlen(rest) + 1);
        }
        return path;
}

static bool has_mapped_inode(const struct mapped_file *file, const struct mapping_record *mapping)
{
        struct statfs system;

        if (file->stamp.device == mapping->device)
                return file->stamp.inode == mapping->inode;
        /* Through /proc the path is the process's own, so the file system is the right one. */
        if (text_starts_with(file->route, "/proc/") && file->stamp.inode == mapping->inode)
                return true;
        /* These give stat another device than the mapping has, and overlays mark the high bits. */
        return fstatfs(file->fd, &system) == 0 &&
               (system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == BTRFS_SUPER_MAGIC) &&
               (uint32_t)file->stamp.inode == (uint32_t)mapping->inode;
}

/* A new file often gets the inode of the one that it replaces. A time in the future is a file
 * server's clock, and says nothing. */
static bool written_since(const struct mapped_file *file, const struct mapping_record *mapping)
{
        uint64_t file_age_ns = clock_read_ns(CLOCK_REALTIME) - (uint64_t)file->stamp.modified_ns;
        uint64_t now_ns = clock_now_ns();

        return mapping->time_ns != 0 && mapping->time_ns < now_ns &&
               file_age_ns < now_ns - mapping->time_ns;
}

static bool agrees(const struct mapped_file *file, const struct mapping_record *mapping)
{
        char build_id[BUILD_ID_TEXT_SIZE];

        build_id_format(mapping->build_id, mapping->build_id_size, build_id);
        if (build_id[0])
                return strcmp(build_id, file->layout.build_id) == 0;
        return (mapping->inode == 0 || has_mapped_inode(file, mapping)) &&
               !written_since(file, mapping);
}

/* Takes over route. */
static bool try_route(struct mapped_file *file, char *route, const struct mapping_record *mapping,
                      struct error *err)
{
        struct stat status;

        *file = (struct mapped_file){.fd = file_open_regular(route, err), .route = route};
        if (file->fd >= 0 && fstat(file->fd, &status) == 0) {
                file->stamp = file_stamp_of(&status);
                file->is_elf = elf_layout_read(&file->layout, file->fd);
                if (agrees(file, mapping))
                        return true;
                error_set(err, "%s is not the file that was mapped", route);
        }
        mapped_file_deinit(file);
        return false;
}

static bool try_kept_copy(struct mapped_file *file, const struct mapping_record *mapping,
                          struct error *err)
{
        AUTO_FREE char *folder = file_kept_binaries_folder();
        char build_id[BUILD_ID_TEXT_SIZE];

        build_id_format(mapping->build_id, mapping->build_id_size, build_id);
        return folder && build_id[0] &&
               try_route(file, alloc_printf("%s/%s", folder, build_id), mapping, err);
}

/* Only root may follow map_files, but a process often still holds a memfd or a deleted file open.
 */
static bool try_descriptors(struct mapped_file *file, int32_t pid, const char *path,
                            const struct mapping_record *mapping, struct error *err)
{
        AUTO_FREE char *folder = alloc_printf("/proc/%d/fd", pid);
        AUTO_FREE char *wanted = alloc_printf("%s" DELETED_MARK, path);
        DIR *listing = opendir(folder);
        bool found = false;

        if (!listing)
                return false;
        for (struct dirent *entry; !found && (entry = readdir(listing));) {
                char target[PATH_MAX];
                ssize_t size = readlinkat(dirfd(listing), entry->d_name, target, sizeof(target));

                found = size == (ssize_t)strlen(wanted) &&
                        memcmp(target, wanted, (size_t)size) == 0 &&
                        try_route(file, alloc_printf("%s/%s", folder, entry->d_name), mapping, err);
        }
        closedir(listing);
        return found;
}

static bool try_memory(struct mapped_file *file, int32_t pid, const struct mapping_record *mapping)
{
        struct stat status;

        *file = (struct mapped_file){loaded_file_copy(pid, mapping), alloc_string("")};
        if (file->fd >= 0 && fstat(file->fd, &status) == 0) {
                file->stamp = file_stamp_of(&status);
                file->is_elf = elf_layout_read(&file->layout, file->fd);
                if (file->is_elf && (mapping->build_id_size == 0 || agrees(file, mapping)))
                        return true;
        }
        mapped_file_deinit(file);
        return false;
}

bool mapped_file_open(struct mapped_file *file, int32_t pid, const struct mapping_record *mapping,
                      struct error *err)
{
        AUTO_FREE char *path = mapped_file_path(mapping);
        bool can_check = mapping->inode != 0 || mapping->build_id_size != 0;
        struct error later;

        /* With nothing to check it by, what now has a deleted file's name must be ignored. */
        if (try_route(file, alloc_string(can_check ? path : mapping->path), mapping, err))
                return true;
        if (can_check &&
            (try_route(file, alloc_printf("/proc/%d/root%s", pid, path), mapping, &later) ||
             try_route(file, alloc_string(mapping->path), mapping, &later) ||
             try_route(file, alloc_printf("/proc/%d/exe", pid), mapping, &later) ||
             try_route(file,
                       alloc_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
                                    mapping->start + mapping->size),
                       mapping, &later) ||
             try_descriptors(file, pid, path, mapping, &later)))
                return true;
        return try_kept_copy(file, mapping, &later) ||
               (can_check && !file_lacked_descriptor(err) && try_memory(file, pid, mapping));
}

void mapped_file_deinit(struct mapped_file *file)
{
        release_descriptor(&file->fd);
        free(file->route);
        file->route = NULL;
        elf_layout_deinit(&file->layout);
}

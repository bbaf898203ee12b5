/* The set of images, and the descriptors that it holds. */
#include "psrun/space/image.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "psprof/file.h"
#include "psrun/space/jit.h"
#include "psrun/space/vdso.h"

#define OPEN_FILES_MAX 512

static struct image *add_image(struct images *images, enum image_kind kind, const char *path)
{
        struct image *image = alloc_zeroed(1, sizeof(*image));

        image->set = images;
        image->kind = kind;
        image->path = alloc_string(path);
        image->file.fd = -1;
        *vec_push(&images->all) = image;
        return image;
}

static void close_file(struct image *image)
{
        if (image->kind != IMAGE_FILE || image->file.fd < 0)
                return;
        release_descriptor(&image->file.fd);
        image->set->open_count--;
}

static void destroy_image(struct image *image)
{
        close_file(image);
        mapped_file_deinit(&image->file);
        jit_destroy(image->jit);
        if (image->unwinding)
                image->destroy_unwinding(image->unwinding);
        free(image->path);
        free(image);
}

void images_init(struct images *images)
{
        struct rlimit limit;

        *images = (struct images){.open_limit = OPEN_FILES_MAX};
        if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur / 4 < OPEN_FILES_MAX)
                images->open_limit = limit.rlim_cur / 4;
        images->kernel = add_image(images, IMAGE_KERNEL, "[kernel]");
        images->unmapped = add_image(images, IMAGE_UNMAPPED, "[unmapped]");
        images->outside = add_image(images, IMAGE_OUTSIDE, "[outside]");
        images->kernel->uses = images->unmapped->uses = images->outside->uses = 1;
}

void images_deinit(struct images *images)
{
        vec_each(image, &images->all)
                destroy_image(*image);
        vec_deinit(&images->all);
}

/* A file that has had its first sample has been kept if it is to be, so it is the least missed.
 * A copy of memory has no route by which to open it again. */
static void close_another_file(struct images *images)
{
        struct image *victim = NULL;

        vec_each(each, &images->all) {
                struct image *image = *each;

                if (image->kind == IMAGE_FILE && image->file.fd >= 0 && *image->file.route &&
                    (!victim || (image->number && !victim->number)))
                        victim = image;
        }
        if (victim)
                close_file(victim);
}

/* After a failure to open a file: whether it is worth another try. */
static bool make_room(struct images *images, const struct error *err)
{
        size_t before = images->open_count;

        if (file_lacked_descriptor(err))
                close_another_file(images);
        return images->open_count < before;
}

static void hold_file(struct image *image, int fd)
{
        if (image->set->open_count >= image->set->open_limit)
                close_another_file(image->set);
        image->file.fd = fd;
        image->set->open_count++;
}

int image_descriptor(struct image *image)
{
        if (image->kind != IMAGE_FILE)
                return image->file.fd;
        if (image->file.fd < 0) {
                struct error err;
                int fd = file_open_regular(image->file.route, &err);

                if (fd < 0 && make_room(image->set, &err))
                        fd = file_open_regular(image->file.route, &err);
                if (fd < 0)
                        return -1;
                hold_file(image, fd);
        }
        if (!file_stamp_holds(&image->file.stamp, image->file.fd))
                close_file(image);
        return image->file.fd;
}

/* Holding a file that nothing maps would keep its file system busy, and on NFS its folder. */
void image_count_use(void *image, int change)
{
        struct image *used = image;

        used->uses += (size_t)change;
        if (used->uses == 0)
                close_file(used);
}

/* While we hold a file, no other can have its inode. */
static struct image *find_open(struct images *images, const char *path,
                               const struct mapping_record *mapping, const char *build_id)
{
        vec_each(each, &images->all) {
                struct image *image = *each;

                if (image->kind != IMAGE_FILE || image->file.fd < 0)
                        continue;
                if ((build_id[0] ? strcmp(image->file.layout.build_id, build_id) == 0
                                 : mapping->inode != 0 && image->mapped_inode == mapping->inode &&
                                           image->mapped_device == mapping->device) &&
                    strcmp(image->path, path) == 0 && image_descriptor(image) >= 0)
                        return image;
        }
        return NULL;
}

static struct image *find_named(struct images *images, enum image_kind kind, const char *path,
                                const char *build_id, const struct file_stamp *stamp)
{
        vec_each(each, &images->all) {
                struct image *image = *each;

                if (image->kind == kind && strcmp(image->file.layout.build_id, build_id) == 0 &&
                    strcmp(image->path, path) == 0 &&
                    (!stamp || memcmp(&image->file.stamp, stamp, sizeof(*stamp)) == 0))
                        return image;
        }
        return NULL;
}

/* Takes over file. */
static struct image *adopt_file(struct images *images, const char *path, struct mapped_file *file)
{
        const char *build_id = file->layout.build_id;
        struct image *image =
                find_named(images, IMAGE_FILE, path, build_id, build_id[0] ? NULL : &file->stamp);

        if (!image)
                image = add_image(images, IMAGE_FILE, path);
        close_file(image);
        mapped_file_deinit(&image->file);
        hold_file(image, file->fd);
        image->file = *file;
        return image;
}

/* The mark keeps whatever has the name now from being taken for it. */
static struct image *get_lost_file(struct images *images, const char *path, const struct error *err)
{
        bool is_gone =
                !err->code || err->code == ENOENT || err->code == ENOTDIR || err->code == ESTALE;
        AUTO_FREE char *marked = alloc_printf("%s%s", path,
                                              is_gone                       ? MARK_DELETED
                                              : file_lacked_descriptor(err) ? MARK_NOT_OPENED
                                                                            : MARK_UNREADABLE);
        struct image *image = find_named(images, IMAGE_LOST_FILE, marked, "", NULL);

        return image ? image : add_image(images, IMAGE_LOST_FILE, marked);
}

/* The kernel's names for anonymous memory that is shared, or on huge pages. */
static bool is_shared_memory(const char *path)
{
        return text_starts_with(path, "/SYSV") || strcmp(path, "/dev/zero") == 0 ||
               strcmp(path, "/anon_hugepage") == 0;
}

static struct image *get_file(struct images *images, int32_t pid,
                              const struct mapping_record *mapping)
{
        AUTO_FREE char *path = mapped_file_path(mapping);
        char build_id[BUILD_ID_TEXT_SIZE];
        struct mapped_file file;
        struct error err;

        if (is_shared_memory(path))
                return NULL;
        build_id_format(mapping->build_id, mapping->build_id_size, build_id);

        struct image *image = find_open(images, path, mapping, build_id);

        if (image)
                return image;
        if (!mapped_file_open(&file, pid, mapping, &err) &&
            !(make_room(images, &err) && mapped_file_open(&file, pid, mapping, &err))) {
                if (build_id[0])
                        image = find_named(images, IMAGE_FILE, path, build_id, NULL);
                if (image || text_starts_with(path, "/memfd:"))
                        return image;
                return get_lost_file(images, path, &err);
        }
        if (!file.is_elf) {
                mapped_file_deinit(&file);
                return NULL;
        }
        /* The name may really end as a deleted file's does. */
        image = adopt_file(images, strcmp(file.route, mapping->path) == 0 ? mapping->path : path,
                           &file);
        image->mapped_device = mapping->device;
        image->mapped_inode = mapping->inode;
        return image;
}

/* Processes of one word size all have the same vDSO. mapped_inode tells the two apart. */
static struct image *get_vdso(struct images *images, int32_t pid,
                              const struct mapping_record *mapping)
{
        bool is_32_bit = mapping->start <= UINT32_MAX;
        struct mapped_file file = {.is_elf = true};

        vec_each(image, &images->all) {
                if ((*image)->kind == IMAGE_VDSO && (*image)->mapped_inode == is_32_bit)
                        return *image;
        }
        file.fd = is_32_bit ? vdso_copy_from(pid, mapping) : vdso_copy_own();
        if (file.fd < 0 || !elf_layout_read(&file.layout, file.fd)) {
                mapped_file_deinit(&file);
                return NULL;
        }

        struct image *image = add_image(images, IMAGE_VDSO, mapping->path);

        image->file = file;
        image->mapped_inode = is_32_bit;
        image->uses = 1;
        return image;
}

struct image *images_get(struct images *images, int32_t pid, const struct mapping_record *mapping)
{
        if (!mapping->path)
                return NULL;
        if (strcmp(mapping->path, "[vdso]") == 0)
                return get_vdso(images, pid, mapping);
        if (mapping->path[0] != '/' || text_starts_with(mapping->path, "//"))
                return NULL;
        return get_file(images, pid, mapping);
}

struct image *images_add_anonymous(struct images *images, struct jit *jit)
{
        struct image *image = add_image(images, IMAGE_ANONYMOUS, "[anonymous]");

        image->jit = jit;
        return image;
}

void images_prune(struct images *images)
{
        size_t count = 0;

        vec_each(each, &images->all) {
                struct image *image = *each;

                if (image->uses == 0) {
                        destroy_image(image);
                        continue;
                }
                image->number = 0;
                if (image->jit)
                        jit_forget_samples(image->jit);
                images->all.items[count++] = image;
        }
        images->all.count = count;
}

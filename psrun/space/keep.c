/* Keeping copies of sampled binaries. */
#include "psrun/space/keep.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "psprof/file.h"

#define JOBS_MAX 16
#define COPY_STEP_BYTES (8 << 20)
/* Where there are no locks, an unfinished copy that has not grown for this long was left by a psrun
 * that died. */
#define ABANDONED_SECONDS 60
#define UNFINISHED_MARK ".part"
#define DEBUG_MARK ".debug"

struct keep_job {
        pthread_t thread;
        char *folder;
        char *path;
        char *name; /* of the copy */
        int fd;
        struct file_stamp stamp;
        bool succeeded;
        struct error err;
};

struct kept_file {
        char name[BUILD_ID_TEXT_SIZE + sizeof(DEBUG_MARK UNFINISHED_MARK)];
        uint64_t bytes;
        int64_t used_ns;
};

static bool is_abandoned(const struct stat *status)
{
        return status->st_mtime < time(NULL) - ABANDONED_SECONDS;
}

static bool is_kept_name(const char *name)
{
        const char *mark = name + strspn(name, "0123456789abcdef");

        return mark > name && mark < name + BUILD_ID_TEXT_SIZE &&
               (!*mark || strcmp(mark, DEBUG_MARK) == 0 || strcmp(mark, UNFINISHED_MARK) == 0 ||
                strcmp(mark, DEBUG_MARK UNFINISHED_MARK) == 0);
}

static int compare_newest_first(const void *left, const void *right)
{
        const struct kept_file *a = left;
        const struct kept_file *b = right;

        return a->used_ns != b->used_ns ? COMPARE(b->used_ns, a->used_ns)
                                        : strcmp(a->name, b->name);
}

void keep_prune(const char *folder, uint64_t limit_bytes)
{
        AUTO_VEC VEC(struct kept_file) files = {0};
        DIR *listing = opendir(folder);
        uint64_t bytes = 0;

        if (!listing)
                return;
        for (struct dirent *entry; (entry = readdir(listing));) {
                struct stat status;

                if (!is_kept_name(entry->d_name) ||
                    fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
                        continue;
                if (!text_ends_with(entry->d_name, UNFINISHED_MARK)) {
                        struct kept_file *file = vec_push(&files);

                        memcpy(file->name, entry->d_name, strlen(entry->d_name));
                        file->bytes = (uint64_t)status.st_size;
                        file->used_ns = file_stamp_of(&status).modified_ns;
                } else if (is_abandoned(&status)) {
                        unlinkat(dirfd(listing), entry->d_name, 0);
                }
        }
        vec_sort(&files, compare_newest_first);
        vec_each(file, &files) {
                bytes += file->bytes;
                if (bytes > limit_bytes)
                        unlinkat(dirfd(listing), file->name, 0);
        }
        closedir(listing);
}

static bool copy_bytes(int from, int to, const struct file_stamp *stamp, struct error *err)
{
        off_t offset = 0;
        ssize_t copied = 0;

        if (ioctl(to, FICLONE, from) != 0) {
                while ((copied = sendfile(to, from, &offset, COPY_STEP_BYTES)) > 0)
                        continue;
        }
        if (copied < 0)
                return error_errno(err, "copying");
        return file_stamp_holds(stamp, from) || error_set(err, "it was overwritten meanwhile");
}

/* Whoever holds the unfinished file's lock makes the copy, and the others go on without it. Gives
 * the empty file; else -1, with errno EEXIST if another has it. */
static int claim(const char *unfinished)
{
        int fd = open(unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        bool is_new = fd >= 0;
        struct stat held;
        struct stat named;

        if (!is_new && errno != EEXIST)
                return -1;
        if (!is_new)
                fd = open(unfinished, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

        int refusal = flock(fd, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;

        /* The lock's last holder may have finished, and renamed this very file. */
        if (refusal != EWOULDBLOCK && fstat(fd, &held) == 0 && stat(unfinished, &named) == 0 &&
            held.st_ino == named.st_ino && (!refusal || is_new || is_abandoned(&held)) &&
            ftruncate(fd, 0) == 0)
                return fd;
        release_descriptor(&fd);
        errno = EEXIST;
        return -1;
}

static bool store(const struct keep_job *job, int fd, const struct file_stamp *stamp,
                  const char *name, const char *mark, struct error *err)
{
        AUTO_FREE char *path = alloc_printf("%s/%s%s", job->folder, name, mark);
        AUTO_FREE char *unfinished = alloc_printf("%s" UNFINISHED_MARK, path);
        struct stat status;

        /* Stripping leaves the build ID as it was, so the larger file is the better. */
        if (stat(path, &status) == 0 && (uint64_t)status.st_size >= stamp->bytes) {
                utimensat(AT_FDCWD, path, NULL, 0);
                return true;
        }
        if (stamp->bytes > KEPT_BYTES_MAX)
                return error_set(err, "it is larger than the limit of all kept binaries");
        if (!file_make_folders(job->folder, 0700, err))
                return false;

        AUTO_CLOSE int copy = claim(unfinished);

        if (copy < 0)
                return errno == EEXIST || error_errno(err, "cannot write in %s", job->folder);

        bool whole = copy_bytes(fd, copy, stamp, err);
        /* Closing reports a file server's errors, and closing a duplicate keeps the lock. */
        int duplicate = fcntl(copy, F_DUPFD_CLOEXEC, 0);

        if ((duplicate < 0 ? fsync(copy) : close(duplicate)) != 0 && whole)
                whole = error_errno(err, "copying");
        if (whole && rename(unfinished, path) != 0)
                whole = error_errno(err, "cannot write in %s", job->folder);
        if (!whole)
                unlink(unfinished);
        keep_prune(job->folder, KEPT_BYTES_MAX);
        return whole;
}

static bool store_debug_file(const struct keep_job *job, int fd, const char *build_id,
                             struct error *err)
{
        struct stat status;

        if (fstat(fd, &status) != 0)
                return error_errno(err, "reading its debug file");

        struct file_stamp stamp = file_stamp_of(&status);

        return store(job, fd, &stamp, build_id, DEBUG_MARK, err);
}

static char *path_beside(const char *path, const char *folder, const char *name)
{
        return alloc_printf("%.*s%s%s", (int)(text_base_name(path) - path), path, folder, name);
}

/* The link to what dwz moved out is often relative, and so leads nowhere from a copy. */
static bool store_shared_dwarf(const struct keep_job *job, int debug_fd, const char *debug_path,
                               struct error *err)
{
        char build_id[BUILD_ID_TEXT_SIZE];
        Elf *elf = elf_file_open(debug_fd, ELF_C_READ);
        AUTO_FREE char *link = elf_file_shared_dwarf_link(elf, build_id);

        elf_end(elf);
        if (!link || file_is_from_a_package(link))
                return true;

        AUTO_FREE char *path = path_beside(*link == '/' ? "" : debug_path, "", link);
        AUTO_CLOSE int fd = elf_open_build(path, build_id);

        return fd < 0 || store_debug_file(job, fd, build_id, err);
}

static bool store_debug_files(const struct keep_job *job, struct error *err)
{
        static const char *const places[] = {"", ".debug/"};
        Elf *elf = elf_file_open(job->fd, ELF_C_READ);
        AUTO_FREE char *name = elf_file_debug_link(elf, &(uint32_t){0});

        elf_end(elf);
        for (size_t i = 0; name && i < ARRAY_COUNT(places); i++) {
                AUTO_FREE char *path = path_beside(job->path, places[i], name);
                AUTO_CLOSE int fd =
                        strcmp(path, job->path) == 0 ? -1 : elf_open_build(path, job->name);

                if (fd >= 0)
                        return store_debug_file(job, fd, job->name, err) &&
                               store_shared_dwarf(job, fd, path, err);
        }
        return store_shared_dwarf(job, job->fd, job->path, err);
}

static void *run_job(void *argument)
{
        struct keep_job *job = argument;

        /* A thread that runs out of memory ends on the spot. */
        error_set(&job->err, "out of memory");
        job->succeeded = store(job, job->fd, &job->stamp, job->name, "", &job->err) &&
                         store_debug_files(job, &job->err);
        release_descriptor(&job->fd);
        return NULL;
}

static void end_job(struct keeper *keeper, struct keep_job *job)
{
        if (!job->succeeded && !keeper->failed) {
                keeper->failed = true;
                keeper->failure = job->err;
                error_wrap(&keeper->failure, "%s", job->path);
        }
        free(job->folder);
        free(job->path);
        free(job->name);
        free(job);
}

/* Ends the jobs that are done, and waits for the oldest until at most limit are left. */
static void reap_jobs(struct keeper *keeper, size_t limit)
{
        size_t left = keeper->jobs.count;
        size_t count = 0;

        vec_each(job, &keeper->jobs) {
                if ((left > limit ? pthread_join : pthread_tryjoin_np)((*job)->thread, NULL) == 0) {
                        end_job(keeper, *job);
                        left--;
                } else {
                        keeper->jobs.items[count++] = *job;
                }
        }
        keeper->jobs.count = count;
}

static bool is_gone(const struct image *image)
{
        struct stat status;

        return stat(image->path, &status) != 0 || status.st_ino != image->file.stamp.inode ||
               status.st_dev != image->file.stamp.device;
}

/* Root could write packaged files, but does not build there, and their copies would crowd out its
 * own. */
static bool may_be_replaced(const struct image *image)
{
        AUTO_FREE char *folder = path_beside(image->path, "", "");

        return !file_is_from_a_package(image->path) &&
               (access(image->path, W_OK) == 0 || access(folder, W_OK) == 0);
}

static bool duplicate_descriptor(struct keep_job *job, struct image *image)
{
        if (!job->folder) {
                error_set(&job->err, "the user has no home folder");
                job->err.code = ENOENT;
                return false;
        }
        errno = 0;

        int fd = image_descriptor(image);

        if (fd < 0 && errno != EMFILE && errno != ENFILE)
                return error_set(&job->err, "it was replaced before its first sample");
        return (fd >= 0 && (job->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) >= 0) ||
               error_errno(&job->err, "opening it");
}

void keeper_add(struct keeper *keeper, struct image *image)
{
        const char *build_id = image->file.layout.build_id;
        sigset_t all;
        sigset_t before;

        if (!is_gone(image) && !(*build_id && may_be_replaced(image)))
                return;
        reap_jobs(keeper, JOBS_MAX - 1);

        struct keep_job *job = alloc_zeroed(1, sizeof(*job));

        job->folder = file_kept_binaries_folder();
        job->path = alloc_string(image->path);
        job->stamp = image->file.stamp;
        job->name = *build_id ? alloc_string(build_id)
                              : file_kept_name(job->stamp.bytes, job->stamp.modified_ns);
        if (!duplicate_descriptor(job, image)) {
                end_job(keeper, job);
                return;
        }
        /* Signals are for the main thread, and SIGXFSZ must not end psrun. */
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        errno = pthread_create(&job->thread, NULL, run_job, job);
        if (errno == 0) {
                *vec_push(&keeper->jobs) = job;
        } else {
                error_errno(&job->err, "cannot start a thread");
                release_descriptor(&job->fd);
                end_job(keeper, job);
        }
        pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool keeper_is_busy(struct keeper *keeper)
{
        reap_jobs(keeper, SIZE_MAX);
        return keeper->jobs.count > 0;
}

const char *keeper_remedy(const struct error *err)
{
        if (file_lacked_descriptor(err))
                return CLAUSE_KEEP_DESCRIPTORS;
        if (err->code == EFBIG)
                return CLAUSE_KEEP_FILE_SIZE;
        return err->code == 0 || err->code == EAGAIN ? "" : CLAUSE_KEEP_ELSEWHERE;
}

bool keeper_finish(struct keeper *keeper, struct error *err)
{
        reap_jobs(keeper, 0);
        vec_deinit(&keeper->jobs);
        if (!keeper->failed)
                return true;
        keeper->failed = false;
        *err = keeper->failure;
        return false;
}

// The main thread takes locks of every kind and sleeps, while one thread waits for each, and others
// idle. With an argument it then stays as it is, for a profiler to attach.
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER, timed = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t recursive, robust, inheriting;
pthread_rwlock_t written = PTHREAD_RWLOCK_INITIALIZER, being_read = PTHREAD_RWLOCK_INITIALIZER;
struct {
        long size;
        struct {
                char name[24];
                pthread_mutex_t guard;
        } buckets[2][4];
} table;
namespace store
{
std::array<std::mutex, 3> shards;
}

static std::mutex quiet;
static std::condition_variable ended;
static bool has_ended;
static sem_t semaphore;
static pthread_barrier_t barrier;
static std::atomic<size_t> started;
static std::vector<std::thread> threads;

template <class Work> static void start(Work work)
{
        threads.emplace_back([work] {
                started++;
                work();
        });
}

static void pass_through(pthread_mutex_t *mutex)
{
        pthread_mutex_lock(mutex); // the wait
        pthread_mutex_unlock(mutex);
}

static void make_mutexes()
{
        pthread_mutexattr_t kinds[3];

        for (auto &kind : kinds)
                pthread_mutexattr_init(&kind);
        pthread_mutexattr_settype(&kinds[0], PTHREAD_MUTEX_RECURSIVE);
        pthread_mutexattr_setrobust(&kinds[1], PTHREAD_MUTEX_ROBUST);
        pthread_mutexattr_setprotocol(&kinds[2], PTHREAD_PRIO_INHERIT);
        pthread_mutex_init(&recursive, &kinds[0]);
        pthread_mutex_init(&robust, &kinds[1]);
        pthread_mutex_init(&inheriting, &kinds[2]);
}

static void enter_critical()
{
#pragma omp critical(tally)
        started += 0;
}

static void start_waiters(pthread_mutex_t *const (&mutexes)[7])
{
        for (auto mutex : mutexes)
                start([mutex] {
                        timespec later = {time(nullptr) + 1000, 0};

                        if (mutex != &timed)
                                pass_through(mutex);
                        else if (pthread_mutex_timedlock(mutex, &later) == 0)
                                pthread_mutex_unlock(mutex);
                });
        start([] { std::lock_guard<std::mutex> guard(store::shards[2]); });
        start([] { pthread_rwlock_rdlock(&written), pthread_rwlock_unlock(&written); });
        start([] { pthread_rwlock_wrlock(&written), pthread_rwlock_unlock(&written); });
        start([] { pthread_rwlock_wrlock(&being_read), pthread_rwlock_unlock(&being_read); });
        start([] { fputs("", stderr), fflush(stderr); });
        start(enter_critical);
        start([] { flock(open("whole", O_RDWR), LOCK_EX); });
        start([] {
                struct flock all = {F_WRLCK};

                fcntl(open("range", O_RDWR), F_OFD_SETLKW, &all);
        });
}

static void start_idlers()
{
        sem_init(&semaphore, 0, 0);
        pthread_barrier_init(&barrier, nullptr, 2);
        start([] {
                std::unique_lock<std::mutex> guard(quiet);

                ended.wait(guard, [] { return has_ended; });
        });
        start([] { sem_wait(&semaphore); });
        // Its second round waits for the value that a mutex does.
        start([] { pthread_barrier_wait(&barrier), pthread_barrier_wait(&barrier); });
        pthread_barrier_wait(&barrier);
        start([] { std::thread([] { pass_through(&plain); }).join(); });
}

static void release_idlers()
{
        quiet.lock();
        has_ended = true;
        quiet.unlock();
        ended.notify_all();
        sem_post(&semaphore);
        pthread_barrier_wait(&barrier);
}

static void hold(bool stays)
{
        while (started < threads.size())
                usleep(1000);
        usleep(300000); // the hold
        if (stays && puts("stuck") > 0 && fflush(stdout) == 0)
                pause();
}

int main(int count, char **)
{
        pthread_mutex_t *const mutexes[] = {&plain,
                                            &timed,
                                            &recursive,
                                            &robust,
                                            &inheriting,
                                            &table.buckets[1][2].guard,
                                            new pthread_mutex_t()};
        int whole = open("whole", O_RDWR | O_CREAT, 0666),
            range = open("range", O_RDWR | O_CREAT, 0666);
        struct flock all = {F_WRLCK};

        make_mutexes();
        for (auto mutex : mutexes)
                pthread_mutex_lock(mutex);
        store::shards[2].lock();
        pthread_rwlock_wrlock(&written);
        pthread_rwlock_rdlock(&being_read);
        flockfile(stderr);
        flock(whole, LOCK_EX);
        fcntl(range, F_OFD_SETLK, &all);
#pragma omp critical(tally)
        {
                start_waiters(mutexes);
                start_idlers();
                hold(count > 1);
        }
        for (auto mutex : mutexes)
                pthread_mutex_unlock(mutex);
        store::shards[2].unlock();
        pthread_rwlock_unlock(&written);
        pthread_rwlock_unlock(&being_read);
        funlockfile(stderr);
        close(whole);
        close(range);
        release_idlers();
        for (auto &thread : threads)
                thread.join();
        printf("%p\n", static_cast<void *>(mutexes[6]));
}
